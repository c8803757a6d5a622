package org.zkfc.core.turn;

import org.zkfc.elector.state.Succession;

/** Why the controller waits or acts: the same line in the log, the status and the history. */
public record Reason(ReasonCode code, String text) {
  public Succession.Cause asCause() {
    return new Succession.Cause(text, code.name());
  }
}
