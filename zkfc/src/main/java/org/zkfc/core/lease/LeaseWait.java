package org.zkfc.core.lease;

import java.util.HashMap;
import java.util.Map;
import org.zkfc.core.cluster.ClusterFacts;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.state.Suspect;
import org.zkfc.elector.state.Term;

/**
 * This member's promise not to take the holder's lease for expired. The holder may be counting on
 * whatever remains of it, so nothing ever shortens it. A member that was granted more than the
 * term's lease is owed that too, but only while the term names it.
 */
public final class LeaseWait {
  private final Turn turn;
  private final ClusterFacts cluster;
  private final Map<String, Long> grantsEndAt = new HashMap<>();
  private long leaseEndsAt = Turn.LONG_AGO;

  LeaseWait(Turn turn, ClusterFacts cluster) {
    this.turn = turn;
    this.cluster = cluster;
  }

  /** The term has been written, and with it each suspect may have been granted its own lease. */
  void restart(Term term) {
    restart(term.leaseMillis());
    grantsEndAt.values().removeIf(end -> end <= leaseEndsAt);
    for (Suspect suspect : term.suspects()) {
      grantsEndAt.merge(suspect.member(), after(suspect.leaseMillis()), Math::max);
    }
  }

  void restart(long leaseMillis) {
    leaseEndsAt = Math.max(leaseEndsAt, after(leaseMillis));
  }

  private long after(long millis) {
    return turn.now() + Turn.nanos(millis);
  }

  public boolean ranOut() {
    return turn.reached(endsAt());
  }

  public long endsAt() {
    Term term = cluster.lastTerm();
    long end = leaseEndsAt;
    for (Map.Entry<String, Long> grant : grantsEndAt.entrySet()) {
      String member = grant.getKey();
      // A term that was restored from a backup may predate its holder's activation.
      boolean holds = term != null && term.heldBy(member) && !member.equals(turn.config().self());
      if (term == null || holds || term.suspect(member) != null) {
        end = Math.max(end, grant.getValue());
      }
    }
    return end;
  }
}
