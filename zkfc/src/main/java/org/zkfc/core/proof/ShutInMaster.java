package org.zkfc.core.proof;

import org.jspecify.annotations.Nullable;
import org.zkfc.core.lease.HeldTerm;
import org.zkfc.core.local.Facts;
import org.zkfc.core.turn.Call;
import org.zkfc.core.turn.Request;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.health.ServiceStatus;

/**
 * Makes the last active a standby, if its own sidecar is not there to. Until then only its gate
 * stops it, and a reload of that host's firewall would take the gate away.
 */
public final class ShutInMaster {
  private final Facts facts;
  private final Turn turn;
  private final HeldTerm held;

  /** Null once there is nothing to do. */
  private @Nullable String member;

  private @Nullable Call<ServiceStatus> call;
  private boolean probing;
  private long askAt;

  public ShutInMaster(Facts facts, HeldTerm held) {
    this.facts = facts;
    this.held = held;
    turn = facts.turn();
    member = held.term().succession().previous();
    askAt = turn.now() + facts.timing().retryInterval();
  }

  public void step() {
    String last = member;
    if (last == null || !facts.service().gated() || (call != null && call.pending())) {
      return;
    }
    ServiceStatus said = call == null ? null : call.value();
    boolean acts = said != null && said.role().mayAct();
    if (!unattended(last) || (said != null && !acts)) {
      member = null;
      return;
    }
    // As in StepDownAttempts, a holder whose lease has run out must disturb nobody.
    boolean may = held.lease.valid() && !facts.cluster().paused();
    if (acts && probing && may) {
      probing = false;
      call = turn.start(new Request.StepDown(last, held.epoch(), null, facts.timing().stepDown()));
    } else if (call != null) {
      call = null;
      askAt = turn.now() + facts.timing().leaseNanos();
    } else if (may && turn.reached(askAt)) {
      probing = true;
      call = turn.start(new Request.Probe(last, facts.timing().healthTimeout()));
    }
  }

  /** A sidecar that has heard of our epoch sees to its own service. */
  private boolean unattended(String last) {
    MemberRecord said = facts.cluster().snapshot().members().get(last);
    return facts.config().traits().reachableByPeers()
        && facts.config().peers().contains(last)
        && (said == null || said.epoch() < held.epoch());
  }
}
