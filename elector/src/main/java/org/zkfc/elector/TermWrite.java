package org.zkfc.elector;

import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.Term;

/**
 * One conditional write of the term. It takes or keeps the lock if the term has a holder, and drops
 * it if not.
 *
 * @param founding set if this starts a new lineage of terms in place of a lost one
 */
public record TermWrite(Term term, Snapshot seen, @Nullable Founding founding) {
  /**
   * What a new term starts with.
   *
   * @param token names the child that tells this term from every earlier one
   */
  public record Founding(String token, boolean paused) {}
}
