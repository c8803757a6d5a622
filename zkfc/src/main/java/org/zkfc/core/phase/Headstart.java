package org.zkfc.core.phase;

import org.jspecify.annotations.Nullable;
import org.zkfc.core.candidate.ClaimGrounds;
import org.zkfc.core.candidate.Comparison;
import org.zkfc.core.local.Facts;
import org.zkfc.core.local.ServiceStopper;
import org.zkfc.core.turn.Call;
import org.zkfc.core.turn.Request;
import org.zkfc.elector.state.Term;

/**
 * The questions that follow a claim, asked while the claim is on its way to save a round trip. They
 * change nothing, and are asked only if the term has no suspect, so that their answers come after
 * every proof.
 */
final class Headstart {
  final Comparison comparison;
  private final Facts facts;
  private final ServiceStopper stopper;
  private final long startedAt;
  private final @Nullable Call<Request.Identity> identify;

  private Headstart(
      Phases phases, @Nullable Call<Request.Identity> identify, Comparison comparison) {
    facts = phases.facts;
    stopper = phases.stopper;
    startedAt = facts.turn().now();
    this.identify = identify;
    this.comparison = comparison;
  }

  static Headstart start(Phases phases, Term claim, ClaimGrounds grounds) {
    Facts facts = phases.facts;
    // To identify a scripted service is to end its scripts, which a lost claim must not do.
    boolean harmless = !facts.config().traits().scripted();
    Call<Request.Identity> identify =
        harmless && phases.stopper.idle()
            ? facts.turn().start(new Request.Identify(facts.timing().healthTimeout()))
            : null;
    return new Headstart(
        phases, identify, Comparison.start(facts, claim, grounds, grounds.passedOver()));
  }

  /** Whether the answers still describe the members. After a slow claim they may not. */
  boolean fresh() {
    return facts.turn().now() - startedAt < facts.timing().retryInterval();
  }

  /** Null if there is none, or the service may have been touched since it began. */
  @Nullable Call<Request.Identity> identify() {
    return identify != null
            && (identify.pending() || fresh())
            && stopper.idle()
            && facts.service().unchangedSince(startedAt)
        ? identify
        : null;
  }
}
