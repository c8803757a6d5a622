package org.zkfc.core;

import java.util.ArrayList;
import java.util.List;
import org.zkfc.elector.state.Term;
import org.zkfc.health.ServiceStatus;

/** For a member that is too stale: is there one to copy from, which cannot take over itself? */
final class SourceSearch {
  private final Context context;
  private final Agenda agenda;
  private final List<PositionQuery> round = new ArrayList<>();
  private long nextRoundAt = Agenda.LONG_AGO;
  private boolean found;
  private boolean inVain;

  SourceSearch(Context context) {
    this.context = context;
    this.agenda = context.agenda;
  }

  /** Whether one has just been found. */
  boolean step(Term term) {
    if (round.isEmpty() && agenda.reached(nextRoundAt)) {
      found = false;
      for (String peer : context.plan.peers()) {
        round.add(new PositionQuery(context, peer, false, context.peers.patienceWith(peer)));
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
      nextRoundAt = agenda.now() + context.timing.eighths(2);
      agenda.reached(nextRoundAt);
    }
    return found;
  }

  /** One that is still active is not to be deposed by a member that has yet to catch up. */
  private static boolean hasWhatIsNeeded(PositionQuery query, Term term) {
    ServiceStatus status = query.service();
    return status != null
        && !status.role().mayAct()
        && Eligibility.suffices(status.position(), term);
  }

  /** Whether the last round that ended found none. */
  boolean inVain() {
    return inVain;
  }
}
