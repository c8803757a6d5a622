package org.zkfc.faults.history;

import java.time.Duration;
import java.util.Optional;
import org.zkfc.faults.history.Look.Role;

/**
 * An active that the run did not stop may be demoted or killed only for a successor that was up by
 * then. If it was only demoted, it may be its own.
 */
final class StoppedForNobody {
  /** Two leases, in which a failed handover is taken back, and time for a busy machine. */
  static final Duration REPLACED_WITHIN = Duration.ofSeconds(8);

  private StoppedForNobody() {}

  static Optional<String> find(History history) {
    Episode episode = history.episode();
    for (String member : history.promises().members()) {
      if (episode.had(member, Outage.Kind.STOPPED)
          || episode.had(member, Outage.Kind.DEMOTED)
          || episode.had(member, Outage.Kind.PROMOTED)) {
        continue;
      }
      Look active = null;
      for (Look look : history.looksAt(member)) {
        if (look.is(Role.ACTIVE)) {
          boolean goesOn = active != null && active.state().term().equals(look.state().term());
          active = goesOn ? active : look;
        } else if (active != null && !look.is(Role.SILENT)) {
          if (!replaced(history, active, look)) {
            return Optional.of(
                "stopped for nobody: %s was %s at %s, and no member that was up took over within %d s"
                    .formatted(
                        member,
                        look.is(Role.DOWN) ? "killed" : "demoted",
                        history.time(look.at()),
                        limit(history).toSeconds()));
          }
          active = null;
        }
      }
    }
    return Optional.empty();
  }

  private static boolean replaced(History history, Look active, Look stopped) {
    long free =
        Math.max(
            stopped.at(),
            history.episode().extendedUntil().getOrDefault(active.member(), stopped.at()));
    return history.promotions().stream()
        .filter(next -> !next.began(active))
        .filter(next -> next.at() > active.askedAt() || outlasts(history, next, stopped))
        .filter(next -> next.at() - free <= limit(history).toNanos())
        .anyMatch(next -> wasUp(history, next.member(), Math.min(stopped.at(), next.at())));
  }

  /** A host that was frozen in its promotion may finish that after it has been replaced. */
  private static boolean outlasts(History history, Promotion earlier, Look stopped) {
    return history.actives().anyMatch(look -> look.askedAt() > stopped.at() && earlier.began(look));
  }

  private static Duration limit(History history) {
    return REPLACED_WITHIN.multipliedBy(history.promises().slack());
  }

  private static boolean wasUp(History history, String member, long instant) {
    return history.looksAt(member).stream()
        .filter(look -> look.at() <= instant)
        .reduce((earlier, later) -> later)
        .filter(last -> !last.is(Role.DOWN))
        .isPresent();
  }
}
