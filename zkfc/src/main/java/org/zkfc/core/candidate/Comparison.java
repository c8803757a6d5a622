package org.zkfc.core.candidate;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.cluster.Divergence;
import org.zkfc.core.local.Facts;
import org.zkfc.core.turn.Reason;
import org.zkfc.elector.state.FailoverOrder;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.elector.state.Term;
import org.zkfc.health.ServiceStatus;

/**
 * Finds the best candidate, and who has the most data. Positions are final only once the old active
 * has stopped.
 */
public final class Comparison {
  private final Facts facts;
  private final Comparator<Ranking.Candidate> ranking;
  private final boolean decided;
  private final boolean replicates;
  private final List<PositionQuery> queries = new ArrayList<>();
  private final long startedAt;

  private Comparison(Facts facts, Term term, ClaimGrounds grounds) {
    this.facts = facts;
    startedAt = facts.turn().now();
    ranking = Ranking.of(facts.config(), favourites(facts, term, grounds));
    decided = grounds.forced() || grounds.handedOver();
    replicates = !decided && facts.service().position() != null;
  }

  /** The sidecars of {@code passedOver} are not worth waiting for. */
  public static Comparison start(
      Facts facts, Term term, ClaimGrounds grounds, List<String> passedOver) {
    Comparison comparison = new Comparison(facts, term, grounds);
    comparison.ask(grounds, passedOver);
    return comparison;
  }

  private void ask(ClaimGrounds grounds, List<String> passedOver) {
    if (replicates) {
      facts.service().awaitPoll(startedAt);
    }
    Ranking.Candidate self = new Ranking.Candidate(facts.self());
    for (String peer : facts.config().peers()) {
      MemberRecord said = facts.cluster().snapshot().members().get(peer);
      boolean mayCompete =
          said != null
              && said.healthy()
              && facts.config().priority(peer) > 0
              && !passedOver.contains(peer);
      if (replicates) {
        // Whoever chose this member has waited for the silent already.
        long patience =
            Math.min(
                facts.peers().patienceWith(peer),
                grounds.preferred()
                    ? facts.timing().renewalInterval()
                    : facts.timing().leaseNanos());
        queries.add(PositionQuery.start(facts, peer, !mayCompete, patience));
      } else if (!decided && mayCompete && ranking.compare(new Ranking.Candidate(peer), self) > 0) {
        queries.add(PositionQuery.start(facts, peer, false, facts.timing().renewalInterval()));
      }
    }
  }

  /** Who wins a tie, in order. */
  public static List<String> favourites(Facts facts, Term term, ClaimGrounds grounds) {
    if (grounds.preferred()) {
      return List.of(facts.self());
    }
    String returnTo = term.succession().returnTo();
    FailoverOrder order = facts.cluster().snapshot().order();
    return returnTo != null ? List.of(returnTo) : order != null ? List.of(order.to()) : List.of();
  }

  /** Whether all have answered that will. */
  public boolean step() {
    boolean done = !replicates || facts.service().awaitPoll(startedAt);
    for (PositionQuery query : queries) {
      done &= query.step();
    }
    return done;
  }

  /** The best of those that could take over now, this member included. */
  public Ranking.Candidate best() {
    List<Ranking.Candidate> candidates = new ArrayList<>();
    candidates.add(new Ranking.Candidate(facts.self(), facts.service().status()));
    for (PositionQuery query : queries) {
      if (query.candidate()) {
        candidates.add(new Ranking.Candidate(query.member, query.service()));
      }
    }
    return Collections.max(candidates, ranking);
  }

  /** The peer with the most data, candidate or not; null if none tells. */
  public Ranking.@Nullable Candidate freshest(@Nullable String favourite) {
    List<Ranking.Candidate> holders = new ArrayList<>();
    for (PositionQuery query : queries) {
      if (replicates && query.position() != null) {
        holders.add(new Ranking.Candidate(query.member, query.service()));
      }
    }
    List<String> favourites = favourite == null ? List.of() : List.of(favourite);
    return holders.isEmpty()
        ? null
        : Collections.max(holders, Ranking.of(facts.config(), favourites));
  }

  public @Nullable Reason divergence() {
    Map<String, ServiceStatus> answers = new TreeMap<>();
    if (facts.service().status() != null) {
      answers.put(facts.self(), facts.service().status());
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
