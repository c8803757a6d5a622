package org.zkfc.status;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The one judgement of a cluster, for {@code -status} and the page.
 *
 * @param headline may begin with a member's id, so its case must be kept
 * @param details whole sentences
 * @param steps what to do, the first choice first; never empty unless the level is OK
 */
public record Verdict(Level level, String headline, List<String> details, List<Step> steps) {
  /** As monitoring systems grade a check. */
  public enum Level {
    /** There is a healthy active, and it would be replaced if it failed. */
    OK,
    /** A service is serving, but a failover is not assured. */
    WARNING,
    /** Not exactly one healthy service is known to be serving as the elected active. */
    CRITICAL
  }

  /** Something for an operator to do. The command is null if only the service's own will do. */
  public record Step(String text, @Nullable String command) {}
}
