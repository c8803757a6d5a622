package org.zkfc.core.phase;

import org.jspecify.annotations.Nullable;
import org.zkfc.core.candidate.Eligibility;
import org.zkfc.core.lease.HeldTerm;
import org.zkfc.core.lease.HolderWatch;
import org.zkfc.core.lease.Interregnum;
import org.zkfc.core.local.Facts;
import org.zkfc.core.local.ServiceStopper;
import org.zkfc.core.local.UpstreamFollower;
import org.zkfc.core.turn.Turn;
import org.zkfc.health.Position;

/** Makes the phases, so that each gets the parts that it steers and no others. */
public final class Phases {
  // Every phase needs these three.
  final Facts facts;
  final ServiceStopper stopper;
  final Eligibility eligibility;

  private final UpstreamFollower follower;
  private final HolderWatch holderWatch;
  private final Interregnum interregnum;

  public Phases(
      Facts facts,
      ServiceStopper stopper,
      Eligibility eligibility,
      UpstreamFollower follower,
      HolderWatch holderWatch,
      Interregnum interregnum) {
    this.facts = facts;
    this.stopper = stopper;
    this.eligibility = eligibility;
    this.follower = follower;
    this.holderWatch = holderWatch;
    this.interregnum = interregnum;
  }

  /** Where a sidecar starts, and where every tenure of the role ends. */
  public Phase standby() {
    return standby(Turn.LONG_AGO);
  }

  /** One that writes nothing before this instant. */
  Phase standby(long notBefore) {
    return new Standby(this, holderWatch, notBefore);
  }

  /** For an active whose term is gone. */
  Phase standbyWithNoTerm(HeldTerm lost) {
    interregnum.begin(lost);
    return standby();
  }

  boolean holdsLostTerm() {
    return interregnum.holds();
  }

  Phase proving(WonClaim claim, @Nullable Headstart headstart, @Nullable Warrant warrant) {
    return new Proving(claim, holderWatch, headstart, warrant);
  }

  Phase copying(WonClaim claim, String source, Position goal) {
    return new Copying(claim, follower, source, goal);
  }
}
