package org.zkfc.reload;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.zkfc.admin.Inquiry;
import org.zkfc.config.ConfigException;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.health.ServiceStatus;
import org.zkfc.status.PeerClient;
import org.zkfc.status.Words;

/**
 * Tries new secrets, certificates and commands before they replace those that work. Only a call can
 * show that they are wrong, and a service that its sidecar cannot ask may lose its lease.
 */
final class Trial {
  private static final Duration LONGEST = Duration.ofSeconds(5);

  /** The answer is what must stay the same, in words. */
  private interface Question {
    String ask(Member member) throws IOException;
  }

  private final Setup running;
  private final Setup fresh;
  private final Duration timeout;

  Trial(Setup running, Setup fresh) {
    this.running = running;
    this.fresh = fresh;
    timeout = Collections.min(List.of(running.timing().healthTimeout(), LONGEST));
  }

  /**
   * @throws ConfigException if something works with the running settings, and not with the new
   */
  void run(String self) throws InterruptedIOException {
    List<String> service = fresh.fingerprint().serviceKeysChangedSince(running.fingerprint());
    if (!service.isEmpty()) {
      // A sidecar that is locked out needs the new secret, though other services lack it yet.
      Member own = running.member(self).orElseThrow();
      boolean works = new Inquiry<>(() -> askService(own)).answer() != null;
      Predicate<Member> asked =
          member ->
              member.id().equals(self) || (works && member.service().traits().reachableByPeers());
      compare(service, "service", asked, this::askService);
    }
    List<String> tls =
        fresh.fingerprint().changedSince(running.fingerprint()).stream()
            .filter(key -> key.contains("status.tls."))
            .toList();
    if (!tls.isEmpty()) {
      compare(tls, "sidecar", any -> true, member -> askSidecar(member, self));
    }
  }

  /** Its own server still presents the old key. */
  private String askSidecar(Member member, String self) throws IOException {
    if (member.id().equals(self)) {
      OwnCertificate.verify(member, timeout);
    } else {
      PeerClient.ask(member, false, timeout);
    }
    return "trusted";
  }

  private String askService(Member member) throws IOException {
    ServiceStatus status = member.service().status(timeout);
    return status.role().label() + (status.healthy() ? "" : " and unhealthy");
  }

  private void compare(List<String> keys, String what, Predicate<Member> asked, Question question)
      throws InterruptedIOException {
    Map<String, Inquiry<String>> before = askEach(running, asked, question);
    Map<String, Inquiry<String>> after = askEach(fresh, asked, question);
    for (var entry : after.entrySet()) {
      Inquiry<String> old = before.get(entry.getKey());
      String was = old == null ? null : old.answer();
      String is = entry.getValue().answer();
      if (was != null && !was.equals(is) && !was.endsWith("unhealthy")) {
        throw new ConfigException(
            "with the new %s, the %s of %s %s. Correct that, or follow the order in docs/rotation.md."
                .formatted(
                    Words.list(keys, "and"),
                    what,
                    entry.getKey(),
                    is == null
                        ? "cannot be asked (" + entry.getValue().failure() + ")"
                        : "is " + is + ", and no longer " + was));
      }
    }
  }

  /** A member that moves may not be there yet. */
  private Map<String, Inquiry<String>> askEach(
      Setup setup, Predicate<Member> asked, Question question) {
    Map<String, Inquiry<String>> inquiries = new LinkedHashMap<>();
    for (Member member : setup.members()) {
      if (asked.test(member) && stays(member.id())) {
        inquiries.put(member.id(), new Inquiry<>(() -> question.ask(member)));
      }
    }
    return inquiries;
  }

  private boolean stays(String id) {
    Function<Member, List<Object>> place = member -> List.of(member.uri(), member.controller());
    return running.member(id).map(place).equals(fresh.member(id).map(place));
  }
}
