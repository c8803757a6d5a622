package org.zkfc.core;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.candidate.Eligibility;
import org.zkfc.core.cluster.ClusterFacts;
import org.zkfc.core.cluster.PeerWatch;
import org.zkfc.core.lease.HolderWatch;
import org.zkfc.core.lease.Interregnum;
import org.zkfc.core.local.Facts;
import org.zkfc.core.local.LocalService;
import org.zkfc.core.local.ServiceStopper;
import org.zkfc.core.local.UpstreamFollower;
import org.zkfc.core.phase.Holding;
import org.zkfc.core.phase.Phase;
import org.zkfc.core.phase.Phases;
import org.zkfc.core.report.ControllerStatus;
import org.zkfc.core.report.Reporter;
import org.zkfc.core.turn.ControllerConfig;
import org.zkfc.core.turn.Effect;
import org.zkfc.core.turn.Event;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.state.Term;

/**
 * The decisions of one sidecar. One thread gives it each event, starts the effects that come back,
 * and gives it a {@link Event.Tick} at {@link #wakeAt} if nothing else has happened by then.
 */
public final class Controller {
  /** More changes of phase than one event can cause, unless there is a bug. */
  private static final int MAX_PHASES_PER_TURN = 16;

  private final Turn turn;
  private final ClusterFacts cluster;
  private final PeerWatch peers;
  private final LocalService service;
  private final UpstreamFollower follower;
  private final ServiceStopper stopper;
  private final HolderWatch holderWatch;
  private final Eligibility eligibility;
  private final Interregnum interregnum;
  private final Reporter reporter;
  private final Lifespan lifespan;
  private Phase phase;
  private @Nullable ControllerStatus status;

  public Controller(ControllerConfig config) {
    turn = new Turn(config);
    cluster = new ClusterFacts(turn);
    peers = new PeerWatch(turn, cluster);
    service = new LocalService(turn);
    Facts facts = new Facts(turn, cluster, peers, service);
    follower = new UpstreamFollower(facts);
    stopper = new ServiceStopper(facts, follower);
    holderWatch = new HolderWatch(facts);
    eligibility = new Eligibility(facts, stopper, follower, holderWatch);
    interregnum = new Interregnum(facts, stopper);
    reporter = new Reporter(facts, eligibility, holderWatch.leaseWait());
    lifespan = new Lifespan(facts, eligibility, stopper);
    phase = new Phases(facts, stopper, eligibility, follower, holderWatch, interregnum).standby();
  }

  /**
   * Takes one event.
   *
   * @param now the monotonic clock in nanoseconds, read after the event came about
   */
  public List<Effect> on(Event event, long now, long wallMillis) {
    turn.begin(now, wallMillis, now + turn.timing().renewalInterval());
    absorb(event);
    turn.keepTimeBy(leaseInForce());
    peers.step(service.status(), service.floor());
    holderWatch.step();
    eligibility.backers.step();
    follower.inspect(holderWatch.activeWorks());
    advance();
    turn.keepTimeBy(leaseInForce());
    if (phase instanceof Holding holder) {
      holder.flush();
    }
    status = reporter.report(phase);
    Effect.Exit exit = lifespan.exit(phase);
    if (exit != null) {
      turn.emit(exit);
    }
    return turn.effects();
  }

  /**
   * Takes a reading of a {@link org.zkfc.health.HAService.KeepsClock}, between turns. Grants are
   * counted from the last one, so give one before each turn that is not right after another.
   *
   * @param now read after the clock
   */
  public void gateClock(OptionalLong clock, long now) {
    service.gateClock(clock, now);
  }

  public ControllerConfig config() {
    return turn.config();
  }

  public long wakeAt() {
    return turn.wakeAt();
  }

  /** Available from the first event on. */
  public ControllerStatus status() {
    return requireNonNull(status);
  }

  /** A standby goes by the holder's lease. A holder's own grows only once ZooKeeper has it. */
  private long leaseInForce() {
    long configured = turn.config().timing().lease().toMillis();
    if (phase instanceof Holding holder) {
      return Math.min(configured, holder.shortestLeaseMillis());
    }
    Term term = cluster.lastTerm();
    if (term == null || term.holder() == null) {
      return configured;
    }
    return term.heldBy(turn.config().self())
        ? Math.min(configured, term.leaseMillis())
        : term.leaseMillis();
  }

  private void absorb(Event event) {
    if (event instanceof Event.Completed completed) {
      turn.complete(completed.id(), completed.outcome());
    } else if (event instanceof Event.Polled polled) {
      service.polled(polled.report());
    } else if (event instanceof Event.Observed observed) {
      holderWatch.observe(observed.snapshot());
    } else if (event instanceof Event.Cede cede) {
      eligibility.cede(cede.time());
    } else if (event instanceof Event.Configured configured) {
      turn.configure(configured.config());
      follower.reconfigured();
    } else if (event instanceof Event.Shutdown) {
      lifespan.stop();
    }
  }

  private void advance() {
    for (int i = 0; i < MAX_PHASES_PER_TURN; i++) {
      if (!(phase instanceof Holding)) {
        interregnum.step();
      }
      if (!phase.ownsService()) {
        Term term = cluster.term();
        if (term != null) {
          service.reconcile(term);
        }
        stopper.step();
      }
      Phase next = phase.advance();
      if (next == phase) {
        return;
      }
      phase.leave(next);
      phase = next;
      phase.enter();
    }
    throw new IllegalStateException("the phases go round in circles: " + phase.reason().text());
  }
}
