package org.zkfc.status;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.Setup;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.elector.state.Control;
import org.zkfc.elector.state.HistoryEntry;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.elector.state.Suspect;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Role;

/**
 * One look at the whole cluster. {@code haadmin} and the status server each gather one in their own
 * way, and all that they conclude is concluded from it.
 *
 * @param sightings in the order of the configuration
 * @param term null if there is none, or ZooKeeper could not be read
 * @param control likewise
 * @param history needed only during a pause, to tell whose it is
 */
public record Observation(
    Setup setup,
    List<Sighting> sightings,
    @Nullable Term term,
    @Nullable Control control,
    List<HistoryEntry> history,
    Disagreements disagreements) {

  public Observation {
    long newest = newestEpoch(term, sightings);
    sightings = sightings.stream().map(seen -> withoutDeposedZnode(seen, newest)).toList();
  }

  /** A dead host's znode outlives its lease, and would show a second active until it expires. */
  private static Sighting withoutDeposedZnode(Sighting seen, long epoch) {
    MemberRecord znode = seen.znode();
    boolean deposed =
        znode != null && znode.state().equals(Role.ACTIVE.label()) && znode.epoch() < epoch;
    return deposed && seen.error() != null
        ? Sighting.byZnode(seen.member(), null, seen.error())
        : seen;
  }

  private static long newestEpoch(@Nullable Term term, List<Sighting> sightings) {
    return sightings.stream()
        .filter(seen -> !seen.silent())
        .mapToLong(Sighting::epoch)
        .reduce(term == null ? 0 : term.epoch(), Math::max);
  }

  /** The newest that anybody knows of; 0 if there is none. */
  public long epoch() {
    return newestEpoch(term, sightings);
  }

  /** Without ZooKeeper, by the sidecars: first those that can still read it. */
  public boolean paused() {
    if (control != null) {
      return control.paused();
    }
    return reports().stream()
        .filter(StatusReport::zookeeper)
        .findFirst()
        .map(StatusReport::paused)
        .orElseGet(() -> reports().stream().anyMatch(StatusReport::paused));
  }

  /** Without ZooKeeper, by its own sidecar. */
  boolean drained(Sighting seen) {
    return control != null ? control.drains(seen.id()) : seen.says(ReasonCode.DRAINED);
  }

  /** Its sidecar may not have heard of its drain yet. */
  boolean candidate(Sighting seen) {
    return seen.candidateIn(epoch()) && !drained(seen);
  }

  @Nullable String whyNotCandidate(Sighting seen) {
    return drained(seen) ? "it is drained" : seen.whyNotCandidateIn(epoch());
  }

  /** Drained, and out of the way, so that whatever ails it is no news. */
  boolean setAside(Sighting seen) {
    StatusReport report = seen.report();
    return drained(seen)
        && !seen.acts()
        && (report == null || !report.holding())
        && (term == null || term.suspect(seen.id()) == null);
  }

  /** Who is serving. A sidecar's own word counts before ZooKeeper's, unless it is deposed. */
  public @Nullable String active() {
    long epoch = epoch();
    for (Sighting seen : sightings) {
      StatusReport report = seen.report();
      if (report != null && report.serving() && report.epoch() == epoch) {
        return seen.id();
      }
    }
    for (Sighting seen : acting()) {
      if (seen.report() == null) {
        return seen.id();
      }
    }
    Sighting named = named();
    MemberRecord znode = named == null ? null : named.znode();
    return named != null
            && znode != null
            && znode.healthy()
            && znode.state().equals(Role.ACTIVE.label())
        ? named.id()
        : null;
  }

  /** The members that are not proved to have stopped, but for the active, which is no news. */
  public List<String> suspects() {
    String active = active() == null ? unlistedActive() : active();
    return term == null
        ? List.of()
        : term.suspects().stream().map(Suspect::member).filter(id -> !id.equals(active)).toList();
  }

  public List<MemberStatus> members() {
    return sightings.stream().map(seen -> MemberStatus.of(seen, this)).toList();
  }

  public Verdict verdict() {
    return new Diagnosis(this).verdict();
  }

  /** The active, by ZooKeeper or else by a sidecar that knows the newest epoch. */
  @Nullable Sighting named() {
    if (term != null && term.epoch() == epoch() && term.active() != null) {
      return sighting(term.active());
    }
    return reports().stream()
        .filter(report -> report.active() != null && report.epoch() == epoch())
        .filter(report -> term == null || report.zookeeper())
        .findFirst()
        .map(report -> sighting(report.active()))
        .orElse(null);
  }

  /** The active, if this configuration lacks it. */
  @Nullable String unlistedActive() {
    String id = term == null ? null : term.active();
    return id != null && sighting(id) == null ? id : null;
  }

  /** Whether an operator's word that this member is down is on record, and still counts. */
  boolean confirmedDown(String id) {
    Suspect suspect = term == null ? null : term.suspect(id);
    return control != null
        && control.confirms(id, suspect == null ? Control.NO_TERM : suspect.epoch(), epoch());
  }

  boolean mayReplicate() {
    return sightings.stream()
        .noneMatch(seen -> seen.service() != null && seen.service().keepsNoPosition());
  }

  List<Sighting> acting() {
    return sightings.stream().filter(Sighting::acts).toList();
  }

  List<StatusReport> reports() {
    return sightings.stream().map(Sighting::report).filter(Objects::nonNull).toList();
  }

  @Nullable Sighting sighting(@Nullable String id) {
    return sightings.stream().filter(seen -> seen.id().equals(id)).findFirst().orElse(null);
  }
}
