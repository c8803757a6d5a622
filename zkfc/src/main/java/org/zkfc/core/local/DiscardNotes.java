package org.zkfc.core.local;

import org.jspecify.annotations.Nullable;
import org.zkfc.core.cluster.Forks;
import org.zkfc.core.turn.Effect;
import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.elector.state.HistoryEntry;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Position;
import org.zkfc.health.QuorumStatus;
import org.zkfc.health.ServiceStatus;

/** Says how many writes our standby loses by copying a history that went on without them. */
final class DiscardNotes {
  private final Facts facts;
  private @Nullable ServiceStatus lastSeen;
  private @Nullable Position notedFor;
  private @Nullable Reason lastLoss;
  private @Nullable Reason unsent;
  private String lastSetAside = "";

  DiscardNotes(Facts facts) {
    this.facts = facts;
  }

  /** The standby is told to copy data of this epoch. */
  void foresee(ServiceStatus standby, long upstreamEpoch) {
    Term term = facts.cluster().lastTerm();
    Reason loss = term == null ? null : Forks.loss(term, standby, upstreamEpoch);
    if (loss != null && !loss.equals(lastLoss)) {
      lastLoss = loss;
      unsent = loss;
      notedFor = standby.position();
    }
  }

  /** The new history may also come unasked, through an upstream that has itself copied it. */
  void lookBack() {
    ServiceStatus status = facts.service().status();
    QuorumStatus quorum = status == null ? null : status.quorum();
    if (quorum != null && !quorum.setAside().isEmpty() && !quorum.setAside().equals(lastSetAside)) {
      lastSetAside = quorum.setAside();
      unsent = ReasonCode.SET_ASIDE.with(lastSetAside);
    }
    Position has = facts.service().position();
    if (status == null || has == null) {
      return;
    }
    Position had = lastSeen == null ? null : lastSeen.position();
    if (lastSeen != null
        && had != null
        && had.dataEpoch() < has.dataEpoch()
        && !status.role().mayAct()) {
      if (!noted(had)) {
        foresee(lastSeen, has.dataEpoch());
      }
      send();
    }
    lastSeen = status;
  }

  private boolean noted(Position had) {
    return notedFor != null
        && notedFor.dataEpoch() == had.dataEpoch()
        && notedFor.offset() >= had.offset();
  }

  void send() {
    if (unsent != null) {
      facts.turn().emit(new Effect.Explain(unsent));
      facts.remember(HistoryEntry.Kind.OPERATOR, facts.nextEpoch() - 1, unsent);
      unsent = null;
    }
  }
}
