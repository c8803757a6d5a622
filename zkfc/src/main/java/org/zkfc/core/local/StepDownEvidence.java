package org.zkfc.core.local;

import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.Suspect;
import org.zkfc.health.Role;
import org.zkfc.health.Traits;

/**
 * Whether an acknowledged step-down proves that a suspect has stopped. Its own sidecar and a
 * successor judge by this one rule, and differ only in what they can see.
 *
 * @param answer the role that the service reported after the step-down
 * @param sameProcess the answer is known to come from the process that was activated
 */
public record StepDownEvidence(Role answer, boolean sameProcess, Fate fate) {
  /** What is known of the process that was activated. */
  public enum Fate {
    EXITED,
    /** It ran on another boot or in another PID namespace. */
    OUT_OF_SIGHT,
    /** It was identified, and has not been seen to exit. */
    MAY_RUN,
    /** Nothing is, so one address is taken to be one process. */
    UNWATCHED
  }

  /** Why it proves nothing; null if it is proof. */
  public @Nullable String flaw(Suspect suspect, Traits traits) {
    if (answer.mayAct()) {
      return "it is still " + answer.label();
    }
    if (fate == Fate.EXITED) {
      return null;
    }
    if (suspect.unanswered() && traits.onlyAnExitEndsActivation() && fate != Fate.OUT_OF_SIGHT) {
      return "an activation may still be in flight";
    }
    // Another process may have taken the port. A lease settles the old one, wherever it may be.
    boolean doubt = fate == Fate.MAY_RUN || suspect.bound() == Suspect.Bound.SERVICE;
    return doubt && !sameProcess
        ? "it may have been restarted, with the old process still running"
        : null;
  }
}
