package org.zkfc.core.local;

import org.zkfc.core.cluster.ClusterFacts;
import org.zkfc.core.cluster.PeerWatch;
import org.zkfc.core.cluster.Quorums;
import org.zkfc.core.turn.ControllerConfig;
import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.Timing;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.state.HistoryEntry;
import org.zkfc.elector.state.Succession;
import org.zkfc.health.QuorumStatus;
import org.zkfc.health.ServiceStatus;

/**
 * What every decision reads: the settings, the time, and what is known of the cluster and our
 * service.
 */
public record Facts(Turn turn, ClusterFacts cluster, PeerWatch peers, LocalService service) {
  public ControllerConfig config() {
    return turn.config();
  }

  public Timing timing() {
    return turn.timing();
  }

  public String self() {
    return config().self();
  }

  /** One above every epoch that anybody is known to have seen. */
  public long nextEpoch() {
    return Math.max(cluster.highestEpoch(), service.floor()) + 1;
  }

  /** Also above those that nobody remembers, as epochs never outrun the wall clock. */
  public long freshEpoch() {
    return Math.max(nextEpoch(), turn.wallMillis() + 1);
  }

  /** With quorum replication, how many members a write needs at the least. */
  public int leastCopies() {
    ServiceStatus status = service.status();
    QuorumStatus quorum = status == null ? null : status.quorum();
    return Quorums.least(config().members(), quorum == null ? 0 : quorum.minCopies());
  }

  public Succession.Outage outageSince(long instant) {
    return new Succession.Outage(turn.wallMillis(), Turn.millis(turn.now() - instant));
  }

  /** Leaves a line about this member for the history. */
  public void remember(HistoryEntry.Kind kind, long epoch, Reason cause) {
    turn.notes().add(HistoryEntry.note(turn.wallMillis(), epoch, kind, self(), cause.text()));
  }
}
