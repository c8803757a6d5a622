package org.zkfc.core.phase;

import org.zkfc.core.candidate.ClaimGrounds;
import org.zkfc.core.lease.HeldTerm;

/** What each phase of a holder passes to the next, from the claim to the resignation. */
record WonClaim(
    Phases phases, HeldTerm held, ClaimGrounds grounds, Timeline timeline, long wonAt) {}
