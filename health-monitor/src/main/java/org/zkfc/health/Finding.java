package org.zkfc.health;

/**
 * Something that {@code zkfc -check} says about a service.
 *
 * @param text what was found and, unless all is well, what to do about it
 */
public record Finding(Kind kind, String text) {
  /** What it means for a failover. */
  public enum Kind {
    OK,
    /** Worth knowing, or could not be tried. */
    WARNING,
    /** Writes can be lost even with no failover. */
    UNSAFE,
    /** The service could not take over, or could not be demoted. */
    OBSTACLE,
    /** After a restart the service would act unasked. */
    STARTS_ACTIVE
  }
}
