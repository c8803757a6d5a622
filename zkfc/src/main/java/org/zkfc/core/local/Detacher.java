package org.zkfc.core.local;

import org.jspecify.annotations.Nullable;
import org.zkfc.core.turn.Call;
import org.zkfc.core.turn.Request;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.state.Detached;
import org.zkfc.elector.state.RecordedQuorum;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Role;

/**
 * With quorum replication, has our standby leave the last active's epoch as soon as that has lost
 * the term. It waits for no claim, and no call to follow holds it up.
 */
final class Detacher {
  private final Facts facts;
  private final Turn turn;
  private @Nullable Call<Request.Done> call;

  Detacher(Facts facts) {
    this.facts = facts;
    turn = facts.turn();
  }

  /** Returns whether it has just asked the service to follow nobody. */
  boolean step() {
    Term term = facts.cluster().term();
    LocalService service = facts.service();
    RecordedQuorum quorum = term == null ? null : term.quorum();
    if (term == null || quorum == null || !electing(term) || !idle()) {
      return false;
    }
    Detached done = service.detached();
    if ((done != null && done.epoch() >= quorum.epoch())
        || (call != null && !service.awaitPoll(call.endedAt()))
        || service.role() != Role.STANDBY
        || !service.current()
        || (call != null
            && !turn.reached(
                call.startedAt
                    + (call.failed() ? turn.timing().retryInterval() : turn.timing().moment())))) {
      return false;
    }
    call = turn.start(new Request.Detach(quorum.epoch(), turn.timing().stepDown()));
    return true;
  }

  private boolean electing(Term term) {
    return term.stage() == Term.Stage.PROVING
        || (term.stage() == Term.Stage.VACANT && !facts.cluster().paused());
  }

  boolean idle() {
    return call == null || !call.pending();
  }
}
