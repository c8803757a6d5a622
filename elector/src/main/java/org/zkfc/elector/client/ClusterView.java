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

  /** 0 if there is no term. */
  public long epoch() {
    return term == null ? 0 : term.epoch();
  }
}
