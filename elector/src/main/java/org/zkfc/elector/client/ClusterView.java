package org.zkfc.elector.client;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.Control;
import org.zkfc.elector.state.FailoverOrder;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.elector.state.Term;

/**
 * A cluster's znodes, as a command sees them.
 *
 * @param term null if it is missing or damaged
 * @param members the registered sidecars, in the order of their ids
 * @param control {@link Control#NONE} if it is missing or damaged
 */
public record ClusterView(
    @Nullable Term term,
    Map<String, MemberRecord> members,
    Control control,
    @Nullable FailoverOrder order) {

  public @Nullable String active() {
    return term == null ? null : term.active();
  }

  /** The highest that the term or any sidecar knows of. */
  public long highestEpoch() {
    return members.values().stream().mapToLong(MemberRecord::epoch).reduce(epoch(), Math::max);
  }

  /** Null also if a sidecar knows a later epoch, and so takes the term for a restored one. */
  public @Nullable Term credibleTerm() {
    return highestEpoch() > epoch() ? null : term;
  }

  /** 0 if there is no term. */
  public long epoch() {
    return term == null ? 0 : term.epoch();
  }
}
