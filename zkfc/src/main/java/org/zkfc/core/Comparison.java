package org.zkfc.core;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.FailoverOrder;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.elector.state.Term;
import org.zkfc.health.ServiceStatus;

/**
 * Finds the best candidate, and who has the most data. Positions are final only once the old active
 * has stopped.
 */
final class Comparison {
  private final Context context;
  private final Comparator<Ranking.Candidate> ranking;
  private final boolean replicates;
  private final List<PositionQuery> queries = new ArrayList<>();
  private final long startedAt;

  /**
   * Starts asking.
   *
   * @param passedOver members whose sidecars are not worth waiting for
   */
  Comparison(Context context, Term term, Mandate mandate, List<String> passedOver) {
    this.context = context;
    startedAt = context.agenda.now();
    ranking = Ranking.of(context.plan, favourites(term, mandate));
    // A handover's target has been seen to have the old active's last write.
    boolean decided =
        mandate.forced() || (mandate.preferred() && term.succession().returnTo() != null);
    replicates = !decided && context.service.position() != null;
    if (replicates) {
      context.service.pollSince(startedAt);
    }
    Ranking.Candidate self = new Ranking.Candidate(context.self(), null);
    for (String peer : context.plan.peers()) {
      MemberRecord said = context.cluster.snapshot().members().get(peer);
      boolean mayCompete =
          said != null
              && said.healthy()
              && context.plan.priority(peer) > 0
              && !passedOver.contains(peer);
      if (replicates) {
        // Whoever chose this member has waited for the silent already.
        long patience =
            Math.min(
                context.peers.patienceWith(peer),
                context.timing.eighths(mandate.preferred() ? 2 : 8));
        queries.add(new PositionQuery(context, peer, !mayCompete, patience));
      } else if (!decided
          && mayCompete
          && ranking.compare(new Ranking.Candidate(peer, null), self) > 0) {
        queries.add(new PositionQuery(context, peer, false, context.timing.eighths(2)));
      }
    }
  }

  private List<String> favourites(Term term, Mandate mandate) {
    if (mandate.preferred()) {
      return List.of(context.self());
    }
    String returnTo = term.succession().returnTo();
    FailoverOrder order = context.cluster.snapshot().order();
    return returnTo != null ? List.of(returnTo) : order != null ? List.of(order.to()) : List.of();
  }

  /** Whether all have answered that will. */
  boolean step() {
    boolean done = !replicates || context.service.pollSince(startedAt);
    for (PositionQuery query : queries) {
      done &= query.step();
    }
    return done;
  }

  /** The best of those that could take over now, this member included. */
  Ranking.Candidate best() {
    List<Ranking.Candidate> candidates = new ArrayList<>();
    candidates.add(new Ranking.Candidate(context.self(), context.service.position()));
    for (PositionQuery query : queries) {
      if (query.candidate()) {
        candidates.add(new Ranking.Candidate(query.member, query.position()));
      }
    }
    return Collections.max(candidates, ranking);
  }

  /** The peer with the most data, candidate or not; null if none tells. */
  Ranking.@Nullable Candidate freshest(@Nullable String favourite) {
    List<Ranking.Candidate> holders = new ArrayList<>();
    for (PositionQuery query : queries) {
      if (replicates && query.position() != null) {
        holders.add(new Ranking.Candidate(query.member, query.position()));
      }
    }
    List<String> favourites = favourite == null ? List.of() : List.of(favourite);
    return holders.isEmpty()
        ? null
        : Collections.max(holders, Ranking.of(context.plan, favourites));
  }

  @Nullable Reason divergence() {
    Map<String, ServiceStatus> answers = new TreeMap<>();
    if (context.service.status() != null) {
      answers.put(context.self(), context.service.status());
    }
    for (PositionQuery query : queries) {
      ServiceStatus status = query.service();
      if (status != null) {
        answers.put(query.member, status);
      }
    }
    return Divergence.among(answers);
  }
}
