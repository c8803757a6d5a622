package org.zkfc.status;

import static org.zkfc.core.turn.ReasonCode.DIVERGED;
import static org.zkfc.core.turn.ReasonCode.DRAINING;
import static org.zkfc.core.turn.ReasonCode.FOLLOWING;
import static org.zkfc.core.turn.ReasonCode.PAUSED_DESPITE;
import static org.zkfc.core.turn.ReasonCode.RELEASING;
import static org.zkfc.core.turn.ReasonCode.RESIGNING;
import static org.zkfc.core.turn.ReasonCode.STANDING_BY;
import static org.zkfc.core.turn.ReasonCode.STOCK_LOCK;
import static org.zkfc.status.Verdict.Level.CRITICAL;
import static org.zkfc.status.Verdict.Level.OK;
import static org.zkfc.status.Verdict.Level.WARNING;

import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.elector.state.HistoryEntry;
import org.zkfc.gate.GatedStatus;
import org.zkfc.gate.Netfence;
import org.zkfc.health.ServiceStatus;
import org.zkfc.status.Verdict.Level;
import org.zkfc.status.Verdict.Step;

/** Reaches the {@link Verdict}. The worst thing that is true makes the headline. */
final class Diagnosis {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss z", Locale.ROOT);

  private final Observation cluster;
  private final List<String> details = new ArrayList<>();

  Diagnosis(Observation cluster) {
    this.cluster = cluster;
  }

  Verdict verdict() {
    if (cluster.paused()) {
      details.add(pause());
    }
    cluster.sightings().stream()
        .filter(cluster::drained)
        .forEach(seen -> details.add(seen.id() + " is drained, so it is not elected."));
    details.addAll(cluster.disagreements().sentences());
    List<Sighting> acting = cluster.acting();
    if (acting.size() > 1) {
      return twoActives(acting);
    }
    Sighting active = cluster.sighting(cluster.active());
    if (active != null && !active.silent()) {
      return withActive(active);
    }
    if (!acting.isEmpty() && servesUnelected(acting.get(0))) {
      return withUnelected(acting.get(0));
    }
    // A standby says so only while that member's lease is being renewed.
    if (cluster.unlistedActive() != null && anyoneSays(ReasonCode.ACTIVE_UNLISTED)) {
      return conclude(
          WARNING, cluster.unlistedActive() + " is active, but this host's file lacks it");
    }
    Sighting named = cluster.named();
    if (named != null && named.silent()) {
      return withSilentActive(named);
    }
    // Those that cannot be reached may have ZooKeeper, and may have elected one of themselves.
    List<Sighting> silent = cluster.sightings().stream().filter(Sighting::silent).toList();
    boolean cutOff =
        !cluster.reports().isEmpty()
            && cluster.reports().stream().noneMatch(StatusReport::zookeeper);
    return cutOff && !silent.isEmpty()
        ? conclude(CRITICAL, "no member is known to be active: no answer from " + ids(silent, "or"))
        : conclude(CRITICAL, "no member is active");
  }

  /** As after a restart of its sidecar while ZooKeeper is down, or before its adoption. */
  private static boolean servesUnelected(Sighting seen) {
    return Boolean.TRUE.equals(seen.healthy())
        && !seen.says(RELEASING, DRAINING, RESIGNING, STANDING_BY, PAUSED_DESPITE);
  }

  private Verdict withUnelected(Sighting seen) {
    details.add(
        "No sidecar answers /active with 200, so a load balancer may have no server. Clients that"
            + " connect straight to %s are served.".formatted(seen.id()));
    explain(seen);
    return conclude(CRITICAL, seen.id() + " acts as the active, but no sidecar is in charge of it");
  }

  private Verdict twoActives(List<Sighting> acting) {
    Sighting elected = cluster.named();
    List<Step> steps = new ArrayList<>();
    if (anyoneSays(DIVERGED)) {
      details.add("The members hold unrelated data. None is elected until you choose one.");
      steps.addAll(new NextSteps(cluster).list());
    }
    if (elected != null) {
      details.add(elected.id() + " is the elected one. Writes to another will be lost.");
    }
    for (Sighting stray : acting) {
      if (!stray.equals(elected)) {
        if (stray.member().service().traits().quorum()) {
          String unless =
              elected == null ? "Unless " + stray.id() + " is the one to keep, stop" : "Stop";
          steps.add(
              new Step(unless + " the service of " + stray.id() + ", or start its sidecar.", null));
          continue;
        }
        steps.add(
            new Step(
                elected == null
                    ? "Unless " + stray.id() + " is the one to keep, make it a standby."
                    : "Make " + stray.id() + " a standby, or stop its service.",
                "haadmin -transitionToStandby " + stray.id() + " --forcemanual"));
      }
    }
    return new Verdict(CRITICAL, ids(acting, "and") + " are active at once", details, steps);
  }

  private Verdict withActive(Sighting active) {
    String id = active.id();
    StatusReport report = active.report();
    if (report == null) {
      return underStock(active);
    }
    if (!report.healthy()) {
      explain(active);
      return conclude(CRITICAL, id + " is kept active, but is not healthy");
    }
    if (active.says(ReasonCode.WRITES_WAIT)) {
      explain(active);
      return conclude(CRITICAL, id + " is active, but its writes wait for a standby");
    }
    if (active.says(ReasonCode.FEW_COPIES)) {
      explain(active);
    }
    String hindrance = active.hindrance();
    if (hindrance != null) {
      details.add(Words.sentence("The service of " + id + " is hindered: " + hindrance));
    }
    if (cluster.reports().stream().noneMatch(StatusReport::zookeeper)) {
      details.add("No sidecar that answers can use ZooKeeper.");
      return conclude(WARNING, id + " is serving, but nothing can fail over");
    }
    List<Sighting> candidates = new ArrayList<>();
    for (Sighting other : cluster.sightings()) {
      String whyNot = other.whyNotCandidateIn(cluster.epoch());
      if (cluster.candidate(other)) {
        candidates.add(other);
      } else if (whyNot != null && !other.equals(active) && !cluster.drained(other)) {
        details.add(Words.sentence(other.id() + " could not take over: " + whyNot));
      }
    }
    if (cluster.paused()) {
      return conclude(WARNING, id + " is active, but automatic failover is paused");
    }
    if (candidates.isEmpty()) {
      return conclude(WARNING, id + " is active, but nobody could take over");
    }
    if (!report.zookeeper()) {
      return conclude(WARNING, id + " is active, but its sidecar cannot use ZooKeeper");
    }
    if (hindrance != null) {
      boolean stuck = report.service() != null && report.service().obstacle() != null;
      return conclude(
          WARNING,
          id + " is active, but " + (stuck ? "a handover would be refused" : "is not ready"));
    }
    ServiceStatus service = report.service();
    if (service != null && GatedStatus.isOff(service)) {
      details.add(Words.sentence("On " + id + ", " + service.detail()));
      return new Verdict(
          WARNING,
          id + " is active, but netfence is off",
          details,
          List.of(new Step("Close that way in on every member. To test it:", "zkfc -check")));
    }
    String headline = id + " is active, and " + ids(candidates, "or") + " could take over";
    return new Verdict(OK, headline, details, new NextSteps(cluster).reload());
  }

  private Verdict withSilentActive(Sighting named) {
    if (anyoneSays(STOCK_LOCK)) {
      return underStock(named);
    }
    if (named.member().service().ability(Netfence.class).isPresent()) {
      details.add(
          "With no sidecar, netfence shuts the port of %s within %s. zkfc -check says whether it has."
              .formatted(named.id(), cluster.paused() ? "30 s" : "a lease"));
    }
    // A standby that still follows has lately seen the lease renewed.
    return anyoneSays(FOLLOWING)
        ? conclude(WARNING, named.id() + " is active, but its sidecar does not answer")
        : conclude(
            CRITICAL,
            "no member is known to be active: the sidecar of " + named.id() + " does not answer");
  }

  private Verdict underStock(Sighting active) {
    return conclude(WARNING, active.id() + " is active, but no zkfc sidecar answers for it");
  }

  private boolean anyoneSays(ReasonCode code) {
    return cluster.sightings().stream().anyMatch(seen -> seen.says(code));
  }

  private void explain(Sighting seen) {
    details.add(Words.sentence(seen.id() + " says: " + seen.reason()));
  }

  private Verdict conclude(Level level, String headline) {
    return new Verdict(level, headline, details, new NextSteps(cluster).list());
  }

  private String pause() {
    HistoryEntry note = lastPause();
    return note == null
        ? "Automatic failover is paused."
        : "Automatic failover was %s at %s."
            .formatted(
                note.cause(),
                TIME.format(Instant.ofEpochMilli(note.at()).atZone(ZoneId.systemDefault())));
  }

  private @Nullable HistoryEntry lastPause() {
    return cluster.history().stream()
        .filter(entry -> entry.kind() == HistoryEntry.Kind.OPERATOR)
        .filter(entry -> entry.cause().startsWith("paused by "))
        .reduce((earlier, later) -> later)
        .orElse(null);
  }

  private static String ids(List<Sighting> members, String conjunction) {
    return Words.list(members.stream().map(Sighting::id).toList(), conjunction);
  }
}
