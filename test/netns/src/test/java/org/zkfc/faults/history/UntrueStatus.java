package org.zkfc.faults.history;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.zkfc.faults.history.Look.Role;

/** What a sidecar says may contradict its server only while it catches up with a change. */
public final class UntrueStatus {
  public static final Duration SETTLING = Duration.ofSeconds(3);

  /** A sidecar that was silent for this long, as in a restart, gets the settling time again. */
  private static final Duration BREAK = Duration.ofSeconds(1);

  private record Run(long from, long to) {}

  private final History history;
  private final Map<String, Look> latest = new HashMap<>();

  private UntrueStatus(History history) {
    this.history = history;
  }

  static Optional<String> find(History history) {
    return new UntrueStatus(history).walk();
  }

  private Optional<String> walk() {
    Map<String, Map<String, Run>> runsOf = new HashMap<>();
    int next = 0;
    for (Claim claim : history.claims()) {
      for (;
          next < history.looks().size() && history.looks().get(next).at() <= claim.at();
          next++) {
        latest.put(history.looks().get(next).member(), history.looks().get(next));
      }
      Map<String, Run> before = runsOf.getOrDefault(claim.member(), Map.of());
      Map<String, Run> runs = new HashMap<>();
      for (String untruth : untruths(claim)) {
        Run run = before.get(untruth);
        long from =
            run == null || claim.at() - run.to() > BREAK.toNanos() ? claim.at() : run.from();
        if (claim.at() - from > SETTLING.toNanos() * history.promises().slack()) {
          return Optional.of(
              "untrue status: from %s to %s, %s said %s, but its server was %s"
                  .formatted(
                      history.time(from),
                      history.time(claim.at()),
                      claim.member(),
                      untruth,
                      latest.get(claim.member()).state()));
        }
        runs.put(untruth, new Run(from, claim.at()));
      }
      runsOf.put(claim.member(), runs);
    }
    return Optional.empty();
  }

  private List<String> untruths(Claim claim) {
    Look look = latest.get(claim.member());
    if (look == null || look.is(Role.SILENT)) {
      return List.of();
    }
    boolean standby = look.is(Role.STANDBY) && !astray(look);
    boolean candidate =
        standby && look.state().fit() && history.promises().electable().contains(claim.member());
    return Stream.of(
            claim.active() && !look.is(Role.ACTIVE) ? "/active 200" : "",
            !claim.active() && works(look) ? "/active 503" : "",
            claim.standby() && !standby ? "/standby 200" : "",
            claim.candidate() && !claim.active() && !candidate ? "candidate" : "")
        .filter(untruth -> !untruth.isEmpty())
        .toList();
  }

  /** There is an active within its reach, and it copies from none. */
  private boolean astray(Look standby) {
    List<String> actives = latest.values().stream().filter(this::works).map(Look::member).toList();
    return inTouch(standby.member())
        && !actives.isEmpty()
        && !actives.contains(standby.state().upstream());
  }

  /**
   * With a quorum, an active that no standby has joined may be one whose promotion was cut short.
   */
  private boolean works(Look look) {
    return look.is(Role.ACTIVE)
        && inTouch(look.member())
        && (look.state().fit() || !history.promises().quorum());
  }

  private boolean inTouch(String member) {
    return !history.episode().had(member, Outage.Kind.CUT_OFF)
        && !history.episode().had(member, Outage.Kind.PROMOTED);
  }
}
