package org.zkfc.core.turn;

import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.HistoryEntry;
import org.zkfc.elector.state.MemberRecord;

/** Something that the controller wants done. Effects are started in the order given. */
public sealed interface Effect {
  /** Make this call, and report its end under this id. */
  record Start(long id, Request<?> request) implements Effect {}

  /** Stop this call, with any process that it started. Its outcome no longer matters. */
  record Cancel(long id) implements Effect {}

  /** Poll the local service now, or again as soon as the poll in flight has ended. */
  record PollNow() implements Effect {}

  /** Keep this member's znode saying this. */
  record Publish(MemberRecord member) implements Effect {}

  /**
   * Add this to the history. Of a promotion, {@code causeCode} names the cause's {@link
   * ReasonCode}.
   */
  record Remember(HistoryEntry entry, @Nullable String causeCode) implements Effect {}

  /** The reason has changed, or a stuck controller repeats it. */
  record Explain(Reason reason) implements Effect {}

  /** End the process. */
  record Exit(boolean failure, Reason reason) implements Effect {}
}
