package org.zkfc.core.lease;

import org.jspecify.annotations.Nullable;
import org.zkfc.core.local.Facts;
import org.zkfc.core.local.ServiceStopper;
import org.zkfc.elector.state.Suspect;
import org.zkfc.elector.state.Term;

/**
 * Keeps an active's lease between the loss of the term and its adoption into the next. The peers'
 * waits do not depend on ZooKeeper, so they still renew it, and under selffence it still binds.
 */
public final class Interregnum {
  private final Facts facts;
  private final ServiceStopper stopper;
  private @Nullable HeldTerm lost;

  public Interregnum(Facts facts, ServiceStopper stopper) {
    this.facts = facts;
    this.stopper = stopper;
  }

  public void begin(HeldTerm held) {
    lost = held;
  }

  /** For each turn in which this member holds no term. */
  public void step() {
    Suspect own = facts.service().ownSuspect();
    if (lost == null || own == null || own.epoch() != lost.epoch()) {
      lost = null;
      return;
    }
    if (holds()) {
      lost.renewThroughPeers();
      lost.lease.keepGranting(own);
    }
    if (lost.mustSelfFence(own)) {
      stopper.stopServiceInTime();
    }
  }

  /** Whether the service works on in the lost epoch, so that the peers should keep waiting. */
  public boolean holds() {
    Suspect own = facts.service().ownSuspect();
    Term last = facts.cluster().lastTerm();
    return lost != null
        && own != null
        && last != null
        && last.epoch() == lost.epoch()
        && !lost.lease.superseded()
        && !stopper.stopping()
        && facts.service().failure(own) == null;
  }
}
