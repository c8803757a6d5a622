package org.zkfc.fencing;

/**
 * What a harmless trial of a fence method found.
 *
 * @param finding what was tried, in one line with no secret
 * @param foundOff the device says that the target's host is off
 */
public record FenceCheck(Reach reach, String finding, boolean foundOff) {
  public FenceCheck(Reach reach, String finding) {
    this(reach, finding, false);
  }

  /** What the method can stop. */
  public enum Reach {
    /** The service, while its host is up and can be reached. */
    PROCESS,
    /** The whole host, dead or alive, through a device that has answered. */
    HOST,
    /** Whatever its author made it for, which may be a host that is dead or cut off. */
    TRUSTED,
    /** It reports success, and stops nothing. */
    NOTHING
  }
}
