package org.zkfc.admin;

import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.health.ServiceStatus;
import org.zkfc.status.PeerClient;

/** Finds the configured members, and asks about their services. */
public final class Members {
  /** For a question whose answer a command can do without. */
  static final Duration GLANCE = Duration.ofSeconds(2);

  private Members() {}

  /**
   * The member with this id.
   *
   * @throws IllegalArgumentException if there is none
   */
  public static Member named(Setup setup, String id) {
    return setup
        .member(id)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "'%s' is not a member of %s. Its members are %s."
                        .formatted(id, setup.cluster(), String.join(", ", ids(setup)))));
  }

  public static List<String> ids(Setup setup) {
    return setup.members().stream().map(Member::id).toList();
  }

  interface Question<T> {
    T ask(Member member) throws IOException;
  }

  /** Asks the chosen members at once. The inquiries are by id, in the configuration's order. */
  static <T> Map<String, Inquiry<T>> askEach(
      Setup setup, Predicate<Member> chosen, Question<T> question) {
    Map<String, Inquiry<T>> inquiries = new LinkedHashMap<>();
    for (Member member : setup.members()) {
      if (chosen.test(member)) {
        inquiries.put(member.id(), new Inquiry<>(() -> question.ask(member)));
      }
    }
    return inquiries;
  }

  /** From the service itself, or from its sidecar if only that can reach it. */
  static ServiceStatus status(Member member, Duration timeout) throws IOException {
    if (!member.service().traits().reachableByPeers()) {
      return statusFromSidecar(member, timeout);
    }
    try {
      return member.service().status(timeout);
    } catch (IOException e) {
      throw new IOException(
          "cannot ask the service of " + member.id() + ": " + Inquiry.describe(e), e);
    }
  }

  static ServiceStatus statusFromSidecar(Member member, Duration timeout) throws IOException {
    StatusReport report = report(member, timeout);
    if (report.service() == null) {
      throw new IOException(
          "the service of " + member.id() + " does not answer its sidecar: " + report.reason());
    }
    return report.service();
  }

  /**
   * After a new poll of the service; or after the last one, if the service is too slow for that.
   */
  static StatusReport report(Member member, Duration timeout) throws IOException {
    Inquiry<StatusReport> fresh = new Inquiry<>(() -> PeerClient.ask(member, true, timeout));
    Inquiry<StatusReport> last = new Inquiry<>(() -> PeerClient.ask(member, false, timeout));
    StatusReport report = fresh.answer() == null ? last.answer() : fresh.answer();
    if (report == null) {
      throw new IOException("cannot ask the sidecar of " + member.id() + " at " + last.failure());
    }
    return report;
  }
}
