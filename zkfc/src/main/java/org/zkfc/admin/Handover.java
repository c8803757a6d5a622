package org.zkfc.admin;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.function.Predicate;
import org.apache.commons.cli.Option;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.config.Values;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.core.turn.Timing;
import org.zkfc.elector.client.ClusterClient;
import org.zkfc.elector.client.ClusterView;
import org.zkfc.elector.state.FailoverOrder;
import org.zkfc.elector.state.Term;
import org.zkfc.elector.zookeeper.NoZooKeeperException;
import org.zkfc.health.Position;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;
import org.zkfc.status.PeerClient;

/** Orders the controllers to make a member active, and waits for the outcome. */
public final class Handover {
  public static final Option FORCE_ACTIVE =
      Usage.flag("forceactive", "accept a target that is stale or not ready; asks first");

  /** How often the sidecars are asked whether they are stuck, and how long they must say so. */
  private static final Duration LOOK_EVERY = Duration.ofMillis(500);

  private final Setup setup;
  private final ClusterClient cluster;
  private final Member to;
  private final Terminal terminal;
  private String lastPhase = "";
  private long orderedAt;
  private long lookedAt;
  private boolean wasBlocked;
  private OptionalLong gaveUpAt = OptionalLong.empty();

  private Handover(Setup setup, ClusterClient cluster, Member to, Terminal terminal) {
    this.setup = setup;
    this.cluster = cluster;
    this.to = to;
    this.terminal = terminal;
  }

  /** What to ask before {@link #run} with {@code force}. */
  public static String forceQuestion(Member to) {
    return "Make %s active even if it is stale or not ready? Writes that it lacks will be lost."
        .formatted(to.id());
  }

  /**
   * Returns once {@code to} is active. It asks nothing, and prints only progress.
   *
   * @param from if set, no other member may be the active
   * @throws IOException saying why {@code to} is not active
   */
  public static void run(
      Setup setup, @Nullable Member from, Member to, boolean force, Terminal terminal)
      throws IOException {
    try (ClusterClient cluster = ClusterClient.open(setup.zookeeper())) {
      new Handover(setup, cluster, to, terminal).perform(from, force);
    }
  }

  private void perform(@Nullable Member from, boolean force) throws IOException {
    ClusterView view = cluster.view();
    if (to.id().equals(view.active())) {
      checkStillServing(view);
      return;
    }
    check(view, from, force);
    FailoverOrder order =
        new FailoverOrder(UUID.randomUUID().toString(), to.id(), view.epoch(), force);
    // Else the order of an interrupted command would stand until its session expires.
    Thread onInterrupt = new Thread(cluster::close);
    Runtime.getRuntime().addShutdownHook(onInterrupt);
    try {
      orderedAt = System.nanoTime();
      lookedAt = orderedAt;
      cluster.place(order);
      progress("ordered a failover to " + to.id());
      String failure = awaitOutcome(order);
      withdraw(order);
      if (failure != null) {
        throw new IOException(failure);
      }
    } catch (NoZooKeeperException e) {
      throw new IOException(e.getMessage() + ". The failover may still happen: see -status.", e);
    } finally {
      unregister(onInterrupt);
    }
  }

  /** While paused, the term goes on naming an active whose service has stopped. */
  private void checkStillServing(ClusterView view) throws IOException {
    if (view.control().paused()) {
      StatusReport report = Members.report(to, setup.timing().healthTimeout());
      if (!report.serving()) {
        throw new IOException(
            "%s has the role but is not serving: %s".formatted(to.id(), report.reason()));
      }
    }
  }

  private void check(ClusterView view, @Nullable Member from, boolean force) throws IOException {
    String active = view.active();
    if (from != null && active != null && !active.equals(from.id())) {
      throw new IOException("the active is %s, not %s".formatted(active, from.id()));
    }
    if (view.control().drains(to.id())) {
      throw new IOException("%s is drained. Run haadmin -undrain %1$s first.".formatted(to.id()));
    }
    if (!view.members().containsKey(to.id())) {
      throw new IOException(
          "the sidecar of %s is not registered in ZooKeeper. Start it first.".formatted(to.id()));
    }
    Term term = view.term();
    if (term == null && !force) {
      throw new IOException("there has been no election yet" + reasons(view));
    }
    StatusReport report = Members.report(to, setup.timing().healthTimeout());
    // With no term, the member that is chosen may be active already.
    boolean toBeAdopted = term == null && report.state().equals(Role.ACTIVE.label());
    if (report.unfit() != null && !toBeAdopted) {
      throw new IOException(to.id() + " cannot become active: " + report.unfit());
    }
    if (active == null && !force && term != null && term.needs() != null) {
      Position needed = new Position(term.needs().dataEpoch(), term.needs().offset());
      Position has = report.service() == null ? null : report.service().position();
      if ((has == null || has.compareTo(needed) < 0) && !anotherHas(needed)) {
        throw new IOException(
            "%s is stale: it has %s, and a successor needs %s. --forceactive accepts the loss."
                .formatted(to.id(), has == null ? "no position" : has, needed));
      }
    }
  }

  /** If so, the target copies from that one. */
  private boolean anotherHas(Position needed) throws IOException {
    var others = Members.askEach(setup, m -> !m.equals(to), m -> Members.status(m, Members.GLANCE));
    for (Inquiry<ServiceStatus> inquiry : others.values()) {
      ServiceStatus status = inquiry.answer();
      if (status != null && status.position() != null && status.position().compareTo(needed) >= 0) {
        return true;
      }
    }
    return false;
  }

  /** Null on success, else what went wrong. */
  private @Nullable String awaitOutcome(FailoverOrder order) throws IOException {
    Duration limit = limit();
    long deadline = System.nanoTime() + limit.toNanos();
    while (true) {
      Term term = cluster.currentTerm();
      if (term != null) {
        showPhase(term, order);
        if (to.id().equals(term.active())) {
          return null;
        }
        if (term.refusal() != null && term.refusal().order().equals(order.id())) {
          return term.refusal().reason();
        }
        if (term.epoch() > order.epoch() && term.active() != null) {
          return "%s is active instead of %s: %s"
              .formatted(term.active(), to.id(), term.succession().cause());
        }
        if (abandoned(term, order)) {
          return "no member is active: " + term.succession().cause() + reasons(cluster.view());
        }
      }
      String block = block(term);
      if (block != null) {
        return to.id() + " is not active: " + block;
      }
      long left = deadline - System.nanoTime();
      if (left <= 0) {
        return "%s is not active after %s%s"
            .formatted(to.id(), Values.text(limit), reasons(cluster.view()));
      }
      if (term != null && term.epoch() == order.epoch()) {
        cluster.place(order); // in case it went with an expired session
      }
      cluster.awaitChange(Duration.ofNanos(Math.min(left, LOOK_EVERY.toNanos())));
    }
  }

  /** The attempt has failed, and the old active has had a lease to come back. */
  private boolean abandoned(Term term, FailoverOrder order) {
    if (term.epoch() <= order.epoch()
        || term.holder() != null
        || term.succession().prefer() != null) {
      return false;
    }
    gaveUpAt = OptionalLong.of(gaveUpAt.orElse(System.nanoTime()));
    return System.nanoTime() - gaveUpAt.getAsLong()
        >= Duration.ofMillis(term.leaseMillis()).toNanos();
  }

  /** What the target or the holder is stuck on, if twice running only an operator can end it. */
  private @Nullable String block(@Nullable Term term) throws IOException {
    if (System.nanoTime() - lookedAt < LOOK_EVERY.toNanos()) {
      return null;
    }
    Predicate<Member> involved = m -> m.equals(to) || (term != null && term.heldBy(m.id()));
    var inquiries = Members.askEach(setup, involved, m -> PeerClient.ask(m, false, LOOK_EVERY));
    String block = null;
    for (Inquiry<StatusReport> inquiry : inquiries.values()) {
      StatusReport report = inquiry.answer();
      if (report != null && ReasonCode.blocks(report.code())) {
        block = report.reason();
      }
    }
    lookedAt = System.nanoTime();
    boolean again = wasBlocked;
    wasBlocked = block != null;
    return again ? block : null;
  }

  /** Time to catch up, step down, try every fence, activate, and go back to the old active. */
  private Duration limit() {
    Timing timing = setup.timing();
    int methods =
        setup.members().stream().mapToInt(m -> m.fencer().methodNames().size()).max().orElse(0);
    return timing
        .lease()
        .multipliedBy(2)
        .plus(timing.stepDown())
        .plus(timing.fenceGrace())
        .plus(timing.fenceTimeout().multipliedBy(methods))
        .plus(timing.transition().multipliedBy(3));
  }

  private void showPhase(Term term, FailoverOrder order) {
    String holder = term.holder() == null ? "" : term.holder().member();
    String phase =
        switch (term.stage()) {
          case VACANT -> "nobody holds the role: " + term.succession().cause();
          case ADOPTING -> holder + " is adopting its active service";
          case PROVING -> holder + " is making sure that the old active has stopped";
          case ACTIVATING -> holder + " is becoming active";
          case ACTIVE ->
              term.epoch() == order.epoch()
                  ? "%s steps down once %s is ready".formatted(holder, to.id())
                  : holder + " is active in epoch " + term.epoch();
        };
    if (!phase.equals(lastPhase)) {
      lastPhase = phase;
      progress(phase);
    }
  }

  private void progress(String phase) {
    long millis = Duration.ofNanos(System.nanoTime() - orderedAt).toMillis();
    terminal.progress("%5d ms  %s".formatted(millis, phase));
  }

  /** The outcome is known by now, and must not be hidden by a failure to tidy up. */
  private void withdraw(FailoverOrder order) {
    try {
      cluster.withdraw(order);
    } catch (IOException e) {
      terminal.progress("the order stays until its session expires: " + e.getMessage());
    }
  }

  private static void unregister(Thread hook) {
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException e) {
      // The process is ending, and the hook is already running.
    }
  }

  private static String reasons(ClusterView view) {
    List<String> reasons = new ArrayList<>();
    view.members().forEach((id, member) -> reasons.add(id + ": " + member.reason()));
    return reasons.isEmpty() ? "" : " (" + String.join("; ", reasons) + ")";
  }
}
