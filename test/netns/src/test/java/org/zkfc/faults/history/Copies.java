package org.zkfc.faults.history;

import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import org.zkfc.faults.history.Look.Role;

/** With a quorum, a write is on a second server before it is acknowledged, and ends up on all. */
final class Copies {
  /** A standby shows a write before the active does, which waits for its word. */
  private static final Duration SHOWN_WITHIN = Duration.ofMillis(500);

  private Copies() {}

  /** The first active works alone until a standby has been made. */
  static Optional<String> findSingle(History history) {
    if (!history.promises().quorum() || history.episode().fault().equals(Episode.START)) {
      return Optional.empty();
    }
    List<List<Look>> servers = history.promises().members().stream().map(history::looksAt).toList();
    return history.acks().stream()
        .filter(ack -> ack.sentAt() >= history.episode().from())
        .filter(ack -> servers.stream().allMatch(looks -> isNoCopy(looks, ack)))
        .findFirst()
        .map(
            ack ->
                "single copy: %s acknowledged a write at %s that no other server had"
                    .formatted(ack.member(), history.time(ack.ackedAt())));
  }

  /** It is the writer, was down throughout, or still lacked the write afterwards. */
  private static boolean isNoCopy(List<Look> looks, Ack ack) {
    boolean down = false;
    boolean after = false;
    for (Look look : looks) {
      if (!after) {
        down = look.is(Role.DOWN) && (down || look.at() < ack.sentAt());
        after = look.askedAt() > ack.ackedAt();
      }
      if (look.member().equals(ack.member()) || (after && (down || look.lacks(ack)))) {
        return true;
      }
    }
    return false;
  }

  /** Compares the last active with the servers that copy from it, as after a bad rewind. */
  static Optional<String> findDiverged(History history) {
    Look active = history.actives().reduce((earlier, later) -> later).orElse(null);
    if (!history.promises().quorum() || active == null) {
      return Optional.empty();
    }
    return history.promises().members().stream()
        .flatMap(
            member ->
                history.looksAt(member).stream()
                    .filter(look -> look.at() < active.askedAt() - SHOWN_WITHIN.toNanos())
                    .reduce((earlier, later) -> later)
                    .stream())
        .filter(look -> look.state().upstream().equals(active.member()))
        .filter(look -> hasMore(history, look, active) || hasGap(history, look))
        .findFirst()
        .map(
            look ->
                "diverged: at %s, %s replicated from %s, but held other writes"
                    .formatted(history.time(look.at()), look.member(), active.member()));
  }

  private static boolean hasMore(History history, Look standby, Look active) {
    BitSet more = (BitSet) standby.state().holds().clone();
    more.andNot(active.state().holds());
    history.acks().forEach(ack -> more.clear(ack.value()));
    return !more.isEmpty();
  }

  private static boolean hasGap(History history, Look standby) {
    long reached =
        history.acks().stream()
            .filter(standby::holds)
            .mapToLong(Ack::sentAt)
            .max()
            .orElse(Long.MIN_VALUE);
    return history.acks().stream().anyMatch(ack -> ack.ackedAt() < reached && !standby.holds(ack));
  }
}
