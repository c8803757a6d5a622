package org.zkfc.status;

import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;
import static java.util.Comparator.nullsFirst;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Position;
import org.zkfc.health.ServiceStatus;
import org.zkfc.status.Verdict.Step;

/** What an operator can do about a cluster that is not well, from what each member says. */
final class NextSteps {
  private static final String CHECK = "zkfc -check";
  private static final String RELOAD = "haadmin -reload";
  private static final String SAME_FILE =
      "Give every host the same file, and reload. A sidecar that refuses says why, or that it needs a restart.";
  private static final String WATCH = "haadmin -watch";

  /** The order in which steps are offered. */
  private enum Rank {
    /** Nothing else helps until this is done. */
    FIRST,
    UNDER_WAY,
    REPAIR,
    /** It loses writes, or rests on the operator's word. */
    LAST_RESORT
  }

  private final Observation cluster;
  private final Map<Rank, List<Step>> steps = new EnumMap<>(Rank.class);

  NextSteps(Observation cluster) {
    this.cluster = cluster;
  }

  List<Step> list() {
    if (cluster.paused()) {
      resume();
    }
    for (Sighting seen : cluster.sightings()) {
      StatusReport report = seen.report();
      if (cluster.setAside(seen)) {
        undrain(seen.id());
      } else if (report == null) {
        startSidecar(seen);
      } else {
        if (report.serving() && seen.hindrance() != null) {
          add(
              Rank.REPAIR,
              "Mend what hinders the service of " + seen.id() + ". To test it, on its host:",
              CHECK);
        }
        Arrays.stream(ReasonCode.values())
            .filter(seen::says)
            .forEach(code -> advise(code, seen, report));
      }
    }
    reload().forEach(step -> add(Rank.REPAIR, step.text(), step.command()));
    if (steps.isEmpty()) {
      add(Rank.UNDER_WAY, "This should pass by itself. Follow it.", WATCH);
    }
    return steps.values().stream().flatMap(List::stream).distinct().toList();
  }

  /** The one step that a cluster may need though it is well. */
  List<Step> reload() {
    return cluster.disagreements().sentences().isEmpty()
        ? List.of()
        : List.of(new Step(SAME_FILE, RELOAD));
  }

  private void advise(ReasonCode code, Sighting seen, StatusReport report) {
    String id = seen.id();
    switch (code) {
      case PAUSED, PAUSED_DESPITE -> resume();
      case DRAINED -> undrain(id);
      case SOURCE_UNLISTED ->
          add(
              Rank.FIRST,
              "Give every host the same members and addresses, and reload.",
              "haadmin -reload");
      case ACTIVE_UNLISTED -> {
        String unlisted = cluster.unlistedActive();
        if (unlisted != null) {
          add(
              Rank.FIRST,
              "To finish removing %s, hand over, and then stop its sidecar and its service. To keep it, put it back in every file."
                  .formatted(unlisted),
              "haadmin -failover " + id);
        } else {
          add(Rank.REPAIR, SAME_FILE, RELOAD);
        }
      }
      case NO_ZOOKEEPER, ACTIVE_WITHOUT_ZOOKEEPER -> restoreZooKeeper(id);
      case ID_IN_USE ->
          add(Rank.FIRST, "Two sidecars run as " + id + ". Stop one, or correct its --id.", CHECK);
      case STOCK_LOCK ->
          add(
              Rank.FIRST,
              "A stock Hadoop controller decides. Read its log.",
              "haadmin -getAllServiceState");
      case FENCE_FAILED, SUSPECT_UNKNOWN, AWAITING_RELEASE -> confirmFenced(suspectsBeside(id));
      case SURVEYING -> hearFromEveryone(id);
      case FENCING, ASKING_TO_STEP_DOWN, AWAITING_LEASE, AWAITING_ADDRESS ->
          add(
              Rank.UNDER_WAY,
              "Wait: " + id + " is making sure that the old active has stopped.",
              WATCH);
      case CLAIMING, FOUNDING, REGISTERING ->
          add(
              Rank.UNDER_WAY,
              "Wait. If it lasts, ZooKeeper is not taking writes from " + id + ".",
              CHECK);
      case ASKING_EVERYONE ->
          add(Rank.UNDER_WAY, "Wait: the members are finding out which should be active.", WATCH);
      case CHECKING_TERM, DETACHING, COMPARING, ACTIVATING, RECOVERING ->
          add(Rank.UNDER_WAY, "Wait: " + id + " is on its way to becoming active.", WATCH);
      case HANDING_OVER, DRAINING, SEEKING_SUCCESSOR, RESIGNING -> {
        if (report.zookeeper()) {
          add(Rank.UNDER_WAY, "Wait: " + id + " is passing the role on.", WATCH);
        } else {
          restoreZooKeeper(id);
        }
      }
      case STANDING_BY, RELEASING, KILLING ->
          add(
              Rank.UNDER_WAY,
              "Wait for " + id + " to stand by. If it lasts, stop that service.",
              WATCH);
      case BACKING_OFF ->
          add(
              Rank.UNDER_WAY,
              "Wait: " + id + " will try again. See why it failed.",
              "haadmin -history");
      case COPYING -> {
        add(Rank.UNDER_WAY, "Wait: " + id + " is copying the writes that it lacks.", WATCH);
        acceptLoss(id);
      }
      case STALE -> {
        add(Rank.REPAIR, whereTheWritesAre(), null);
        acceptLossOnTheFreshest();
      }
      case AWAITING_SUCCESSOR -> {
        mendService(seen);
        acceptLossOnTheFreshest();
      }
      case TOO_FEW_COPIES, TOO_FEW_MEMBERS -> {
        add(
            Rank.REPAIR,
            "Bring back the members that "
                + id
                + " waits for, with their sidecars. Then follow it.",
            WATCH);
        if (code == ReasonCode.TOO_FEW_COPIES) {
          acceptLossOnTheFreshest();
        }
      }
      case HOLDER_SPARED -> acceptLoss(id);
      case DIVERGED -> offerToKeep(seen);
      case OBSERVING ->
          add(
              Rank.REPAIR,
              "An observer is never elected. To make " + id + " a standby:",
              "haadmin -transitionToStandby " + id + " --forcemanual");
      case STARTING, AILING, ACTIVE_DESPITE, LOCKED_OUT -> mendService(seen);
      case UNFIT, NOT_REPLICATING, NOT_ADOPTED -> mend(seen);
      case STOPPING, STOPPED, LEFT_ACTIVE, CONTROL_FAILED, MONITOR_FAILED -> startSidecar(seen);
      case FOLLOWING -> {
        if (!report.zookeeper()) {
          restoreZooKeeper(id);
        } else if (report.version() == null) {
          add(Rank.REPAIR, "Upgrade the sidecar of " + id + ".", null);
        } else if (!report.candidate() && !lacksOnlyBackers(seen)) {
          mend(seen);
        }
      }
      // The rest wait for another member, whose own reason has the step, or are only history.
      default -> {}
    }
  }

  /** With a quorum, one standby's trouble keeps the others from taking over too. */
  private boolean lacksOnlyBackers(Sighting seen) {
    ServiceStatus service = seen.service();
    return service != null
        && service.quorum() != null
        && service.ready()
        && cluster.sightings().stream()
            .anyMatch(
                other -> !other.id().equals(cluster.active()) && !other.says(ReasonCode.FOLLOWING));
  }

  private void undrain(String id) {
    add(
        Rank.REPAIR,
        "Once the work on " + id + " is done, let it be elected again.",
        "haadmin -undrain " + id);
  }

  private void resume() {
    add(
        Rank.FIRST,
        cluster.acting().isEmpty()
            ? "No member is elected during the pause. End it, unless the service is to stay down."
            : "End the pause, once the work that it was for is done.",
        "haadmin -resume");
  }

  private void restoreZooKeeper(String id) {
    add(
        Rank.FIRST,
        cluster.reports().stream().anyMatch(StatusReport::zookeeper)
            ? "Restore the way from " + id + " to ZooKeeper. To test it, on that host:"
            : "Restore ZooKeeper, or the way to it. Restart no sidecar: the active may need them all. To test it:",
        CHECK);
  }

  private void mendService(Sighting seen) {
    String id = seen.id();
    StatusReport report = seen.report();
    // It may be the cause within another reason.
    if (report != null
        && report.reason().contains(ReasonCode.LOCKED_OUT.with(id, "").text().strip())) {
      add(
          Rank.REPAIR,
          "The service of %s runs. Give its sidecar the right credentials, or room to connect. For the cause, on its host:"
              .formatted(id),
          CHECK);
    } else if (rejoins(seen)) {
      add(Rank.UNDER_WAY, "Wait: " + id + " is rejoining. Its reason says how far it is.", WATCH);
    } else if (seen.reason().contains("floating IP")) {
      // Only there does trouble with the address show.
      add(Rank.REPAIR, "Start or mend the service of " + id + ". To test it, on its host:", CHECK);
    } else {
      add(
          Rank.REPAIR,
          "Start or mend the service of " + id + ". To test it:",
          "haadmin -checkHealth " + id);
    }
  }

  /** Its sidecar has its service down, to clone or rewind it from that upstream. */
  private static boolean rejoins(Sighting seen) {
    ServiceStatus service = seen.service();
    return service != null
        && service.quorum() != null
        && service.link() != null
        && !service.link().upstream().isEmpty()
        && service.instance().isEmpty();
  }

  private void mend(Sighting seen) {
    String id = seen.id();
    if (seen.member().priority() > 0) {
      add(
          Rank.REPAIR,
          "Mend what keeps " + id + " from taking over. For the cause, on its host:",
          CHECK);
    } else if (!hasElectableStandby()) {
      add(
          Rank.LAST_RESORT,
          "To let %s be elected, raise member.%1$s.priority on every host. Then:".formatted(id),
          RELOAD);
    }
  }

  private boolean hasElectableStandby() {
    return cluster.active() != null
        && cluster.sightings().stream().filter(seen -> seen.member().priority() > 0).count() > 1;
  }

  private void offerToKeep(Sighting seen) {
    ServiceStatus service = seen.service();
    String holds =
        service == null || service.lineage() == null
            ? ""
            : " (" + service.lineage().contents() + ")";
    add(
        Rank.FIRST,
        "To keep the data of "
            + seen.id()
            + holds
            + (service != null && service.quorum() != null
                ? ", and leave the others out:"
                : ", and erase the others':"),
        force(seen.id()));
  }

  private void startSidecar(Sighting seen) {
    String id = seen.id();
    if (seen.timedOut()) {
      add(
          Rank.REPAIR,
          "Restore the way to the sidecar of "
              + id
              + ". If it is frozen, on its host, under systemd:",
          "systemctl restart zkfc");
      return;
    }
    add(
        Rank.REPAIR,
        "Start the sidecar of " + id + ", or restore the way to it. On its host, under systemd:",
        "systemctl start zkfc");
  }

  private void hearFromEveryone(String asker) {
    List<Sighting> ailing =
        cluster.sightings().stream()
            .filter(seen -> !seen.silent() && !Boolean.TRUE.equals(seen.healthy()))
            .toList();
    ailing.forEach(this::mendService);
    List<String> gone = unheard().stream().filter(id -> !id.equals(asker)).toList();
    gone.forEach(this::confirmFenced);
    if (ailing.isEmpty() && gone.stream().allMatch(cluster::confirmedDown)) {
      add(Rank.REPAIR, asker + " must hear from every member. To test that, on its host:", CHECK);
    }
  }

  private void confirmFenced(List<String> ids) {
    (ids.isEmpty() ? List.of("ID") : ids).forEach(this::confirmFenced);
  }

  private void confirmFenced(String id) {
    if (!cluster.confirmedDown(id)) {
      String loss = cluster.mayReplicate() ? " Writes that only it has may be lost." : "";
      add(
          Rank.LAST_RESORT,
          "Make sure that the service of %s is down, and then say so. If it runs, there will be two actives.%s"
              .formatted(id, loss),
          "haadmin -confirmFenced " + id);
    }
  }

  private void acceptLoss(String id) {
    add(
        Rank.LAST_RESORT,
        "As a last resort, make " + id + " active, and lose the writes that it lacks.",
        force(id));
  }

  private void acceptLossOnTheFreshest() {
    cluster.sightings().stream()
        .filter(Sighting::fit)
        .max(comparing(Sighting::position, nullsFirst(naturalOrder())))
        .ifPresent(freshest -> acceptLoss(freshest.id()));
  }

  private static String force(String id) {
    return "haadmin -failover " + id + " --forceactive";
  }

  private List<String> suspectsBeside(String claimant) {
    return cluster.term() == null
        ? unheard()
        : cluster.suspects().stream().filter(id -> !id.equals(claimant)).toList();
  }

  private List<String> unheard() {
    return cluster.sightings().stream()
        .filter(seen -> seen.service() == null)
        .map(Sighting::id)
        .toList();
  }

  private String whereTheWritesAre() {
    String id = lastActive();
    Sighting last = cluster.sighting(id);
    if (last == null || !cameBackWithLess(last)) {
      return "Bring back " + id + ", which has the latest writes.";
    }
    Sighting freshest =
        cluster.sightings().stream()
            .max(comparing(Sighting::position, nullsFirst(naturalOrder())))
            .orElse(last);
    return ("%s came back without its latest writes. Of the members that answer, %s has the most"
            + " (%s). If a newer copy of the data exists, restore it.")
        .formatted(id, freshest.id(), freshest.position());
  }

  private boolean cameBackWithLess(Sighting seen) {
    Position has = seen.position();
    Term.Needs needs = cluster.term() == null ? null : cluster.term().needs();
    return has != null
        && (seen.says(ReasonCode.STALE)
            || (needs != null
                && has.compareTo(new Position(needs.dataEpoch(), needs.offset())) < 0));
  }

  private String lastActive() {
    Term term = cluster.term();
    Sighting named = cluster.named();
    if (named != null) {
      return named.id();
    }
    String last = term == null ? null : term.succession().previous();
    return last == null ? "the last active" : last;
  }

  private void add(Rank rank, String text, @Nullable String command) {
    steps.computeIfAbsent(rank, key -> new ArrayList<>()).add(new Step(text, command));
  }
}
