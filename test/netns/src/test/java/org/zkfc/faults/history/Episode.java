package org.zkfc.faults.history;

import java.util.List;

/**
 * One fault, from when the cluster last settled until it settled again.
 *
 * @param allowed how many promotions it may cause
 */
public record Episode(String fault, long from, long to, int allowed, List<Outage> outages) {
  /** What stands for the fault in a cluster's first episode. */
  public static final String START = "the start";

  boolean had(String member, Outage.Kind kind) {
    return outages.stream()
        .anyMatch(outage -> outage.member().equals(member) && outage.kind() == kind);
  }
}
