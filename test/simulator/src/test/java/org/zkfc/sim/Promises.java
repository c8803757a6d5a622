package org.zkfc.sim;

/** What a member with quorum replication keeps on its disk, beside its data. */
final class Promises {
  /** In which it last led or followed. */
  long epoch;

  long left;
  long owes = Long.MAX_VALUE;

  /** Null if it follows nobody. */
  String upstream;

  boolean confirms;

  boolean over(long wanted) {
    return wanted <= left || wanted < epoch;
  }
}
