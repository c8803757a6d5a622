package org.zkfc.faults.history;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * An acknowledged write may be lost only in a failover, and only if the run had put out every
 * server that held it. A server that a sidecar killed or overwrote counts as still holding it.
 */
final class LostWrites {
  /** A server that came back later than this before a promotion may have missed the comparison. */
  static final Duration NOTICED_WITHIN = Duration.ofSeconds(3);

  private final History history;
  private final List<Promotion> promotions;

  private LostWrites(History history) {
    this.history = history;
    promotions = history.promotions();
  }

  static Optional<String> find(History history) {
    LostWrites check = new LostWrites(history);
    List<String> needless =
        history.lost().stream().map(check::whyNeedless).flatMap(Optional::stream).toList();
    return needless.stream()
        .findFirst()
        .map(first -> "lost writes: " + needless.size() + ", the first of which " + first);
  }

  private Optional<String> whyNeedless(Ack ack) {
    String write = "%s acknowledged at %s".formatted(ack.member(), history.time(ack.ackedAt()));
    if (history.promises().synchronous()) {
      return Optional.of(write);
    }
    Promotion loser = promotions.stream().filter(one -> loses(one, ack)).findFirst().orElse(null);
    if (loser == null) {
      return Optional.of(write + ", and no failover explains");
    }
    return history.promises().members().stream()
        .filter(member -> couldGive(member, ack, loser.at()))
        .findFirst()
        .map(
            member ->
                "%s, and %s still had when %s was promoted at %s"
                    .formatted(write, member, loser.member(), history.time(loser.at())));
  }

  private boolean loses(Promotion promotion, Ack ack) {
    return promotion.at() > ack.sentAt()
        && history.actives().filter(promotion::began).limit(1).anyMatch(look -> !look.holds(ack));
  }

  private boolean couldGive(String member, Ack ack, long promotedAt) {
    LongStream wrote =
        member.equals(ack.member()) ? LongStream.of(ack.sentAt()) : LongStream.empty();
    LongStream seen =
        history.looksAt(member).stream()
            .filter(look -> look.askedAt() <= promotedAt && look.holds(ack))
            .mapToLong(Look::askedAt);
    return LongStream.concat(wrote, seen).max().stream()
        .map(hadAt -> Math.min(hadAt, promotedAt - NOTICED_WITHIN.toNanos()))
        .anyMatch(
            since ->
                history.episode().outages().stream()
                    .noneMatch(out -> out.member().equals(member) && out.hides(since, promotedAt)));
  }
}
