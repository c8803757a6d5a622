package org.zkfc.core.candidate;

import java.util.ArrayList;
import java.util.List;
import org.zkfc.core.cluster.Freshness;
import org.zkfc.core.local.Facts;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.state.Suspect;
import org.zkfc.elector.state.Term;
import org.zkfc.health.ServiceStatus;

/** For a member that is too stale: is there one to copy from, which cannot take over itself? */
public final class SourceSearch {
  private final Facts facts;
  private final Turn turn;
  private final List<PositionQuery> round = new ArrayList<>();
  private long nextRoundAt = Turn.LONG_AGO;
  private boolean found;
  private boolean inVain;

  public SourceSearch(Facts facts) {
    this.facts = facts;
    this.turn = facts.turn();
  }

  /** Whether one has just been found. */
  public boolean step(Term term) {
    if (round.isEmpty() && turn.reached(nextRoundAt)) {
      found = false;
      for (String peer : facts.config().peers()) {
        round.add(PositionQuery.start(facts, peer, false, facts.peers().patienceWith(peer)));
      }
      inVain |= round.isEmpty();
    }
    boolean done = !round.isEmpty();
    for (PositionQuery query : round) {
      done &= query.step();
    }
    if (done) {
      found =
          round.stream().noneMatch(PositionQuery::candidate)
              && round.stream().anyMatch(query -> hasWhatIsNeeded(query, term));
      inVain = !found;
      round.clear();
      nextRoundAt = turn.now() + facts.timing().renewalInterval();
      turn.wakeBy(nextRoundAt);
    }
    return found;
  }

  /**
   * One that still serves is not to be deposed by a member that has yet to catch up. One behind a
   * shut gate serves nobody, though it may take itself for the active.
   */
  private boolean hasWhatIsNeeded(PositionQuery query, Term term) {
    ServiceStatus status = query.service();
    Suspect suspect = term.suspect(query.member);
    boolean gated =
        facts.service().gated() && (suspect == null || suspect.bound() == Suspect.Bound.SERVICE);
    return status != null
        && (!status.role().mayAct() || (gated && !status.healthy()))
        && Freshness.suffices(status.position(), term);
  }

  /** Whether the last round that ended found none. */
  public boolean inVain() {
    return inVain;
  }
}
