package org.zkfc.faults.history;

/** What the run itself did to a server. Nothing else excuses what follows. */
public record Outage(String member, Kind kind, long from, long to) {
  /** How the server was put out. */
  public enum Kind {
    /** Its process was ended. */
    STOPPED,
    /** Its host could not reach the other members. */
    CUT_OFF,
    /** It was frozen or busy, or let no sidecar in. */
    BLOCKED,
    /** It was made a standby by hand. */
    DEMOTED,
    /**
     * It was made an active by hand, so its writes are the operator's to answer for, unless they
     * need a quorum.
     */
    PROMOTED
  }

  public Outage endedAt(long instant) {
    return new Outage(member, kind, from, instant);
  }

  /** Whether the other members could not have copied from it at some time in this span. */
  boolean hides(long start, long end) {
    return kind != Kind.DEMOTED && from <= end && start <= to;
  }
}
