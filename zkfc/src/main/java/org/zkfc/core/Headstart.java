package org.zkfc.core;

import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Traits;

/**
 * The questions that follow a claim, asked while the claim is on its way. They change nothing, and
 * are asked only if the term has no suspect, so that their answers come after every proof.
 */
final class Headstart {
  final Comparison comparison;
  private final Context context;
  private final long startedAt;
  private final @Nullable Call<Request.Identity> identify;

  Headstart(Context context, Term claim, Mandate mandate) {
    this.context = context;
    startedAt = context.agenda.now();
    // To identify a scripted service is to end its scripts, which a lost claim must not go on to
    // do.
    boolean harmless = context.plan.traits().binding() != Traits.Binding.SENDER;
    identify =
        harmless && context.steering.idle()
            ? context.agenda.start(new Request.Identify(context.timing.healthTimeout()))
            : null;
    comparison = new Comparison(context, claim, mandate, mandate.passedOver());
  }

  /** Whether the answers still describe the members. After a slow claim they may not. */
  boolean fresh() {
    return context.agenda.now() - startedAt < context.timing.eighths(1);
  }

  /** Null if there is none, or the service may have been touched since it began. */
  @Nullable Call<Request.Identity> identify() {
    return identify != null
            && (identify.pending() || fresh())
            && context.steering.idle()
            && context.service.unchangedSince(startedAt)
        ? identify
        : null;
  }
}
