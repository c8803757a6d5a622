package org.zkfc.faults.history;

import java.util.List;
import java.util.Map;

/**
 * One fault, from when the cluster last settled until it settled again.
 *
 * @param allowed how many promotions it may cause
 * @param extendedUntil when the lease ends that a member got as its sidecar stopped during a pause
 */
public record Episode(
    String fault,
    long from,
    long to,
    int allowed,
    List<Outage> outages,
    Map<String, Long> extendedUntil) {
  /** What stands for the fault in a cluster's first episode. */
  public static final String START = "the start";

  boolean had(String member, Outage.Kind kind) {
    return outages.stream()
        .anyMatch(outage -> outage.member().equals(member) && outage.kind() == kind);
  }
}
