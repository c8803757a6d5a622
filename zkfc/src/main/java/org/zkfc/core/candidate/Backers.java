package org.zkfc.core.candidate;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.cluster.Quorums;
import org.zkfc.core.local.Facts;
import org.zkfc.core.turn.Call;
import org.zkfc.core.turn.Request;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.state.Term;
import org.zkfc.health.QuorumStatus;
import org.zkfc.health.ServiceStatus;

/**
 * With quorum replication no standby can replace an active by itself. So each keeps asking whether
 * enough others are there. Their znodes would outlast them by a session.
 */
public final class Backers {
  private final Facts facts;
  private final Turn turn;
  private final Map<String, Call<StatusReport>> questions = new TreeMap<>();

  /** When each was asked, if its last answer was that it could take part. */
  private final Map<String, Long> ableAt = new TreeMap<>();

  Backers(Facts facts) {
    this.facts = facts;
    turn = facts.turn();
  }

  /** For each turn. */
  public void step() {
    Term term = led();
    if (term == null) {
      return;
    }
    for (String peer : facts.config().peers()) {
      Call<StatusReport> last = questions.get(peer);
      if (last != null && last.pending()) {
        continue;
      }
      if (last != null) {
        ableAt.compute(
            peer, (id, before) -> able(last.value()) ? Long.valueOf(last.startedAt) : null);
      }
      if (!term.heldBy(peer)
          && (last == null || turn.reached(last.startedAt + turn.timing().retryInterval()))) {
        questions.put(
            peer, turn.start(new Request.AskPeer(peer, false, turn.timing().peerTimeout())));
      }
    }
  }

  private static boolean able(@Nullable StatusReport report) {
    ServiceStatus service = report == null ? null : report.service();
    QuorumStatus quorum = service == null ? null : service.quorum();
    return report != null
        && report.zookeeper()
        && report.healthy()
        && service != null
        && service.obstacle() == null
        && quorum != null
        && quorum.whole();
  }

  /** Why the active could not be replaced; null if it could, or that needs no others. */
  public @Nullable String shortage() {
    Term term = led();
    if (term == null) {
      return null;
    }
    List<String> up = new ArrayList<>(List.of(facts.self()));
    ableAt.forEach(
        (peer, askedAt) -> {
          if (!term.heldBy(peer) && turn.now() - askedAt < turn.timing().leaseNanos()) {
            up.add(peer);
          }
        });
    return Quorums.shortage(requireNonNull(term.quorum()), facts.leastCopies(), up);
  }

  /** The term, if it has a quorum whose active is another member. */
  private @Nullable Term led() {
    Term term = facts.cluster().term();
    return term != null
            && term.quorum() != null
            && (term.stage() == Term.Stage.ACTIVE || term.stage() == Term.Stage.ACTIVATING)
            && !term.heldBy(facts.self())
        ? term
        : null;
  }
}
