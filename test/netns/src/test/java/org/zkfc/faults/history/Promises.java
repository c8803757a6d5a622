package org.zkfc.faults.history;

import java.util.Map;
import java.util.Set;

/**
 * What a cluster was set up to do.
 *
 * @param electable the members whose priority is not 0
 * @param synchronous no acknowledged write may be lost, whatever happens
 * @param quorum each write is on two servers before it is acknowledged
 * @param slack multiplies the times within which sidecars must act, for a busy machine
 * @param settings each member's, before any sidecar ran
 */
public record Promises(
    Set<String> electable,
    boolean synchronous,
    boolean quorum,
    long slack,
    Map<String, Map<String, String>> settings) {
  Set<String> members() {
    return settings.keySet();
  }
}
