package org.zkfc.faults.history;

/** The first sign of a term. */
public record Promotion(long at, String member, String term) {
  boolean began(Look look) {
    return member.equals(look.member()) && term.equals(look.state().term());
  }
}
