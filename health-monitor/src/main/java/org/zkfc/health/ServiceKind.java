package org.zkfc.health;

import java.net.URI;
import java.util.Map;
import java.util.Set;

/** A kind of service, found by {@link java.util.ServiceLoader} and picked by URI scheme. */
public interface ServiceKind {
  Set<String> schemes();

  /**
   * The configuration keys that this kind reads, such as {@code service.token}. One that begins
   * with {@code member.ID.} is set for each member, under its id.
   */
  Set<String> keys();

  /** Those of {@link #keys} that hold secrets: {@code @file} works, and no message shows them. */
  default Set<String> secretKeys() {
    return Set.of();
  }

  /**
   * Does no I/O.
   *
   * @param settings the values of those {@link #keys} that are set
   * @throws IllegalArgumentException naming the value and the fix, if the URI or a setting is wrong
   */
  HAService open(String cluster, String member, URI service, Map<String, String> settings);
}
