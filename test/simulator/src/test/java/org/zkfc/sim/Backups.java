package org.zkfc.sim;

import java.util.ArrayList;
import java.util.List;
import org.zkfc.core.turn.Request;
import org.zkfc.elector.TermWrite;
import org.zkfc.elector.state.Control;
import org.zkfc.elector.state.Suspect;
import org.zkfc.elector.state.Term;
import org.zkfc.elector.zookeeper.ZnodeTree;

/**
 * Copies of ZooKeeper's data, and what is promised once one is restored: everything, as long as
 * whoever acts on the old term could have learned better from some member that answers.
 */
final class Backups {
  /** Somebody has acted on a restored term, with nobody there to tell it better. */
  boolean unwitnessed;

  private final SimCluster cluster;
  private final World world;
  private final List<ZnodeTree> copies = new ArrayList<>();
  private long restoredAt;
  private long restoredEpoch;

  /** That this member acts contradicts nothing. */
  private String restoredActive;

  /** The highest epoch that a restore took away; 0 once the cluster has got past it. */
  private long forgotten;

  Backups(SimCluster cluster) {
    this.cluster = cluster;
    world = cluster.world;
  }

  void take() {
    copies.add(cluster.zookeeper.tree());
  }

  /** To any of the copies. */
  void restore() {
    if (copies.isEmpty()) {
      return;
    }
    Term before = cluster.term();
    restoredAt = world.now();
    cluster.forgetTerm();
    cluster.zookeeper.restore(world.oneOf(copies));
    cluster.zookeeper.delete(SimSidecar.LAYOUT.order());
    Term after = cluster.term();
    restoredEpoch = after == null ? 0 : after.epoch();
    restoredActive = after == null ? null : after.active();
    if (after == null) {
      // With no term, only an operator's word on a member can be out of date.
      Control control = cluster.operator.control();
      restoredEpoch = control.epochFloor();
      forgotten =
          control.confirmed().containsValue(Control.NO_TERM) ? cluster.exclusion.highestTerm : 0;
    } else if (before == null || !before.withNeeds(null).equals(after.withNeeds(null))) {
      forgotten = cluster.exclusion.highestTerm;
    }
  }

  void activated(SimService service) {
    if (service.epoch > forgotten) {
      overcome();
    }
  }

  /** A term that starts afresh rests on a survey, and no longer on the restored one. */
  void written(Term term) {
    if (term != null
        && term.epoch() > forgotten
        && term.suspects().size() == term.members().size()
        && term.suspects().stream().allMatch(Suspect::presumed)) {
      overcome();
    }
  }

  private void overcome() {
    if (forgotten != 0 && !unwitnessed) {
      world.coverage.count(Coverage.Check.RESTORE_WITNESSED);
    }
    forgotten = 0;
  }

  void aboutTo(Host host, Request<?> request) {
    boolean acts =
        request instanceof Request.Activate
            || (request instanceof Request.HoldAddress && !host.kernel.answersForAddress())
            || (request instanceof Request.StepDown stepDown
                && cluster.acting().contains(stepDown.member()))
            || (request instanceof Request.WriteTerm write
                && (write.write().term().stage() == Term.Stage.PROVING
                    || passesOver(write.write())));
    if (forgotten == 0 || !acts || unwitnessed) {
      return;
    }
    long since = Math.max(restoredAt, host.sidecar.startedAt);
    if (cluster.hosts().stream().noneMatch(other -> knowsBetter(other, host, since))) {
      world.log("backups", "nobody can tell " + host + " of the restore");
      unwitnessed = true;
    }
  }

  private static boolean passesOver(TermWrite write) {
    return write.founding() != null
        && write.term().suspects().size() < write.term().members().size();
  }

  private boolean knowsBetter(Host witness, Host asker, long since) {
    boolean bySidecar = witness == asker || witness.vitals.sidecarAnswered(asker, since);
    return (bySidecar && witness.sidecar.seenEpoch > restoredEpoch)
        || (witness != asker
            && witness.vitals.answered(asker, since)
            && witness.service.acting()
            && !witness.id.equals(restoredActive)
            && witness.service.actingSince <= since);
  }
}
