package org.zkfc.core.phase;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.candidate.Comparison;
import org.zkfc.core.candidate.Ranking;
import org.zkfc.core.cluster.Freshness;
import org.zkfc.core.proof.QuorumProof;
import org.zkfc.core.turn.Effect;
import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.elector.state.Detached;
import org.zkfc.elector.state.HistoryEntry;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.elector.state.RecordedQuorum;
import org.zkfc.health.Position;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;

/**
 * With quorum replication, in place of {@link Comparing}, and before {@link Proving}. Waits until
 * enough members have detached, and lets the furthest of them go on.
 */
final class Gathering extends Holding {
  private Reason reason = ReasonCode.COMPARING.with();

  Gathering(WonClaim claim) {
    super(claim);
  }

  @Override
  Phase proceed() {
    Resignation setback = setback();
    if (setback == null) {
      setback = overruled();
    }
    RecordedQuorum quorum = requireNonNull(held.term().quorum());
    Map<String, Detached> reports = reports(quorum);
    Detached own = reports.get(self);
    boolean late = turn.reached(startedAt + turn.timing().leaseNanos());
    if (setback == null && own == null && late) {
      setback = hindrance();
    }
    if (setback != null) {
      return new Resigning(claim, setback);
    }
    QuorumProof proof = QuorumProof.of(quorum, reports);
    if (own != null && claim.grounds().forced()) {
      boolean waited =
          proof.needed() != null || turn.reached(startedAt + turn.timing().renewalInterval());
      return waited ? force(quorum, proof, new Position(own.dataEpoch(), own.offset())) : this;
    }
    Position needed = proof.needed();
    if (needed == null) {
      String whom = awaited(proof, reports.keySet());
      reason = late ? ReasonCode.TOO_FEW_COPIES.with(whom, self) : ReasonCode.DETACHING.with(whom);
    } else if (own == null) {
      reason = ReasonCode.DETACHING.with(self);
    } else if (present(reports, late).size() < facts.leastCopies()) {
      // A promotion now would serve nobody, and whoever returns with more would have to discard it.
      String absent =
          String.join(
              ", ",
              turn.config().members().stream()
                  .filter(id -> !present(reports, late).contains(id))
                  .toList());
      reason =
          late
              ? ReasonCode.TOO_FEW_MEMBERS.with(facts.leastCopies(), absent)
              : ReasonCode.DETACHING.with(absent);
    } else {
      return choose(quorum, reports, proof, needed);
    }
    return this;
  }

  /** One that has reported and is missing all the same would otherwise seem to be down. */
  private static String awaited(QuorumProof proof, Set<String> reported) {
    List<String> names =
        proof.missing().stream()
            .map(id -> reported.contains(id) ? id + " (up, but its data has never caught up)" : id)
            .toList();
    return (proof.lacking() < names.size() ? proof.lacking() + " of " : "")
        + String.join(", ", names);
  }

  /** Why a claimant that has yet to detach should make way; null while it may still do so. */
  private @Nullable Resignation hindrance() {
    ServiceStatus status = service.status();
    String obstacle = status == null ? null : status.obstacle();
    if (obstacle != null) {
      return Resignation.blameless(ReasonCode.UNFIT.with(obstacle));
    }
    return overdue() ? Resignation.blameless(timedOut("detaching")) : null;
  }

  private Map<String, Detached> reports(RecordedQuorum quorum) {
    Map<String, Detached> reports = new TreeMap<>();
    cluster
        .snapshot()
        .members()
        .forEach(
            (id, said) -> {
              if (said.detached() != null && !id.equals(self)) {
                reports.put(id, said.detached());
              }
            });
    Detached own = service.detached();
    if (own != null) {
      reports.put(self, own);
    }
    reports.values().removeIf(report -> report.epoch() < quorum.epoch());
    return reports;
  }

  /** After a while a standby counts with no report too: it may need an active in order to start. */
  private Set<String> present(Map<String, Detached> reports, boolean late) {
    Set<String> present = new TreeSet<>(reports.keySet());
    cluster
        .snapshot()
        .members()
        .forEach(
            (id, said) -> {
              if (late && said.state().equals(Role.STANDBY.label())) {
                present.add(id);
              }
            });
    return present;
  }

  private Phase choose(
      RecordedQuorum quorum, Map<String, Detached> reports, QuorumProof proof, Position needed) {
    boolean justClaimed = turn.now() - claim.wonAt() < turn.timing().leaseNanos();
    List<Ranking.Candidate> sources = new ArrayList<>();
    List<Ranking.Candidate> candidates = new ArrayList<>();
    reports.forEach(
        (id, report) -> {
          Position has = QuorumProof.finalPosition(quorum, report);
          if (has == null || !cluster.roster().knows(id)) {
            return;
          }
          boolean passedOver =
              !id.equals(self) && justClaimed && claim.grounds().passedOver().contains(id);
          MemberRecord said = cluster.snapshot().members().get(id);
          if (id.equals(self) || (!passedOver && said != null && said.candidate())) {
            candidates.add(new Ranking.Candidate(id, has, true));
          }
          // One that has just failed to do its part is asked for no more than is needed.
          sources.add(
              new Ranking.Candidate(
                  id, passedOver ? Collections.min(List.of(has, needed)) : has, !passedOver));
        });
    Comparator<Ranking.Candidate> ranking =
        Ranking.of(turn.config(), Comparison.favourites(facts, held.term(), claim.grounds()));
    Ranking.Candidate best = candidates.stream().max(ranking).orElse(null);
    Ranking.Candidate furthest = sources.stream().max(ranking).orElse(null);
    if (best == null || furthest == null || !Freshness.reaches(furthest.position(), needed)) {
      return waitForAnother();
    }
    Position most = requireNonNull(furthest.position());
    boolean ownCounts = QuorumProof.finalPosition(quorum, reports.get(self)) != null;
    if (!Freshness.reaches(best.position(), most) && ownCounts) {
      claim.timeline().ended("detach");
      return phases.copying(claim, furthest.id(), most);
    }
    if (!best.id().equals(self)) {
      return new Resigning(
          claim,
          new Resignation(
              ReasonCode.OUTRANKED.with(best.id()), Resignation.Kind.OUTRANKED, best.id()));
    }
    return prove(new Warrant(requireNonNull(best.position()), stopped(proof), !quorum.presumed()));
  }

  /** Only a member that cannot be elected, or is not in our file, has the data. */
  private Phase waitForAnother() {
    reason =
        ReasonCode.UNFIT.with(
            "it is not known to have every acknowledged write, and neither is any member that could take over");
    return turn.reached(startedAt + turn.timing().leaseNanos())
        ? new Resigning(claim, Resignation.blameless(reason))
        : this;
  }

  private Phase force(RecordedQuorum quorum, QuorumProof proof, Position has) {
    Position needed = proof.needed();
    boolean proven =
        needed != null
            && !quorum.presumed()
            && proof.witnesses().containsKey(self)
            && Freshness.reaches(has, needed);
    if (!proven) {
      Reason risk =
          ReasonCode.FORCED.with(
              self,
              needed == null
                  ? "it has not heard from " + String.join(", ", proof.missing())
                  : "it is not known to have as much as the others");
      turn.emit(new Effect.Explain(risk));
      facts.remember(HistoryEntry.Kind.OPERATOR, held.epoch(), risk);
    }
    return prove(new Warrant(has, needed == null ? null : stopped(proof), proven));
  }

  private static Reason stopped(QuorumProof proof) {
    return ReasonCode.DETACHED.with(String.join(" and ", proof.witnesses().keySet()));
  }

  private Phase prove(Warrant warrant) {
    claim.timeline().ended("detach");
    return phases.proving(claim, null, warrant);
  }

  @Override
  public Reason reason() {
    return reason;
  }
}
