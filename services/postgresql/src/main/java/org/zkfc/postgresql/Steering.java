package org.zkfc.postgresql;

import java.io.IOException;
import java.net.ConnectException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.Activation;
import org.zkfc.health.Position;
import org.zkfc.health.QuorumReplication;
import org.zkfc.health.ServiceRefusedException;
import org.zkfc.health.ServiceStatus;
import org.zkfc.health.Upstream;
import org.zkfc.plumbing.Daemons;

/** Changes the role of this host's server, and remembers what only the sidecar can know of it. */
final class Steering implements AutoCloseable {
  /** A primary that the sidecar has stopped. Its position is null unless it stopped cleanly. */
  record Stopped(DataDirectory.PidFile server, @Nullable Position position, long at) {}

  /** A standby that has left an epoch. It holds while this startup process lasts. */
  record Detached(long epoch, Detachment.Still still) {}

  /** The goal of a job that attaches a standby. */
  record Follow(long epoch, Upstream upstream) {}

  private record Detach(long epoch) {}

  private record Mandated(long epoch, QuorumReplication.Mandate mandate) {}

  private static final Logger LOG = LogManager.getLogger(Steering.class);

  /** A call waits this long for its job. A longer one goes on, and shows in the status. */
  private static final Duration CALL_PATIENCE = Duration.ofSeconds(2);

  /** A shutdown that has not come to its checkpoint by now is held up by a session. */
  private static final Duration SESSIONS_END = Duration.ofSeconds(2);

  final Jobs jobs = new Jobs();
  volatile @Nullable Stopped stopped;
  volatile @Nullable Detached detached;

  /** From a promotion until a quorum has passed this LSN; else 0. */
  volatile long unconfirmedFork;

  /** From the moment that a promotion may be sent until the server is known to be a standby. */
  private volatile boolean promoted;

  private final Server server;
  private final Detachment detachment;
  private final Following following;
  private final Promotion promotion;
  private volatile @Nullable Mandated mandated;
  private volatile Deadline handover = Deadline.seconds(0);
  private long stepDowns;
  private long callOffs;

  Steering(Server server) {
    this.server = server;
    detachment = new Detachment(server);
    following = new Following(server, detachment);
    promotion = new Promotion(server);
  }

  void detach(long epoch, Duration timeout) throws IOException {
    if (server.standing().epoch() > epoch) {
      throw new ServiceRefusedException("it has gone on to a later epoch than " + epoch);
    }
    call(
        new Detach(epoch),
        timeout,
        job -> {
          if (server.data.isEmpty() || Files.exists(server.data.unusable)) {
            detached = new Detached(epoch, new Detachment.Still("", new Position(0, 0), 0));
            return;
          }
          startIfStopped(job);
          detached = new Detached(epoch, detachment.run(job, epoch));
        });
  }

  void follow(long epoch, Upstream upstream, Duration timeout) throws IOException {
    if (epoch != QuorumReplication.COPY_ONLY) {
      server.standing().unlessOver(epoch);
    }
    call(
        new Follow(epoch, upstream),
        timeout,
        job -> {
          detached = null;
          startIfStopped(job);
          following.run(job, epoch, upstream);
        });
  }

  private void call(Object goal, Duration timeout, Jobs.Work work) throws IOException {
    jobs.start(goal, work).await(new Deadline(Collections.min(List.of(timeout, CALL_PATIENCE))));
  }

  void mandate(long epoch, QuorumReplication.Mandate mandate) {
    mandated = new Mandated(epoch, mandate);
  }

  /** Any step-down from now on cancels it. */
  synchronized Activation activation(ServiceStatus identified) {
    long stepDownsBefore = stepDowns;
    return new Activation() {
      private volatile boolean closed;

      @Override
      public ServiceStatus identified() {
        return identified;
      }

      @Override
      public void transitionToActive(long epoch, OptionalLong until, Duration timeout)
          throws IOException {
        Deadline deadline = new Deadline(timeout);
        Jobs.Job job;
        synchronized (Steering.this) {
          if (closed || stepDowns != stepDownsBefore) {
            throw new ServiceRefusedException("it was told to stand by meanwhile");
          }
          promoted = true;
          job = jobs.start(new Object(), ignored -> activate(epoch, identified, deadline));
        }
        if (!job.await(deadline)) {
          throw deadline.missed("the promotion");
        }
      }

      @Override
      public void close() {
        closed = true;
      }
    };
  }

  private void activate(long epoch, ServiceStatus identified, Deadline deadline)
      throws IOException {
    DataDirectory.PidFile running = server.postmaster.running();
    Position position = identified.position();
    if (running == null || position == null || !running.instance().equals(identified.instance())) {
      throw new ServiceRefusedException("PostgreSQL was restarted meanwhile");
    }
    if (identified.role().mayAct()) {
      promotion.adopt(epoch, position.dataEpoch(), deadline);
      return;
    }
    Mandated given = mandated;
    Detached still = detached;
    if (given == null
        || given.epoch() != epoch
        || still == null
        || still.still().replayer() != replayer(deadline)) {
      throw new ServiceRefusedException("it is not detached from the last primary");
    }
    unconfirmedFork = still.still().position().offset();
    detached = null;
    promotion.promote(epoch, given.mandate(), still.still().position(), deadline);
  }

  private long replayer(Deadline deadline) throws IOException {
    return server
        .sql
        .row(
            "SELECT max(pid) AS pid FROM pg_stat_get_activity(NULL) WHERE backend_type = 'startup'",
            deadline)
        .number("pid");
  }

  /** So that the shutdown's own checkpoint has little left to write. */
  void prepareHandover(Duration timeout) throws IOException {
    long callOffsBefore;
    synchronized (this) {
      callOffsBefore = callOffs;
    }
    try {
      server.postmaster.rememberOptions();
      Deadline deadline = new Deadline(timeout);
      Deadline quick;
      int rounds = 0;
      do {
        quick = new Deadline(Duration.ofMillis(200));
        server.checkpoint(deadline);
      } while (quick.passed() && ++rounds < 3);
    } finally {
      synchronized (this) {
        if (callOffs == callOffsBefore) {
          handover = new Deadline(timeout.multipliedBy(2));
        }
      }
    }
  }

  synchronized void callOffHandover() {
    callOffs++;
    handover = Deadline.seconds(0);
  }

  /** A primary is stopped: nothing else makes it a standby. One that is a standby is left alone. */
  void stepDown(Duration timeout) throws IOException {
    synchronized (this) {
      stepDowns++;
    }
    Deadline deadline = new Deadline(timeout);
    if (promoted || mayBePrimary()) {
      if (!jobs.start("stop", job -> stop(job, deadline)).await(deadline)) {
        throw deadline.missed("PostgreSQL to stop");
      }
    }
  }

  private boolean mayBePrimary() throws IOException {
    if (server.postmaster.running() == null) {
      Daemons.start("postgresql-orphans", server.postmaster::killOrphans);
      return false;
    }
    try {
      return !server
          .sql
          .row("SELECT pg_is_in_recovery() AS standby", Deadline.seconds(1))
          .is("standby");
    } catch (Session.NotOpenException | ConnectException startingOrStopping) {
      DataDirectory.PidFile file = server.data.pidFile();
      return !Files.exists(server.data.standbySignal)
          || (file != null && file.stopping() && jobs.idle());
    } catch (IOException silent) {
      return true;
    }
  }

  private void stop(Jobs.Job job, Deadline deadline) throws IOException {
    job.shield();
    boolean planned = !handover.passed();
    handover = Deadline.seconds(0);
    DataDirectory.PidFile running = server.postmaster.running();
    // One that has crashed and come back is a standby already.
    if (running != null && !planned && !promotion.pendingIn(running) && !mayBePrimary()) {
      running = null;
    }
    if (running != null) {
      guardRestart();
      Position last = planned ? shutDownCleanly(running, deadline) : null;
      if (last == null) {
        server.postmaster.stopAtOnce(running);
      }
      stopped = new Stopped(running, last, System.nanoTime());
    } else {
      Daemons.start("postgresql-orphans", server.postmaster::killOrphans);
    }
    promoted = false;
    unconfirmedFork = 0;
  }

  /** A full disk must not keep a primary from being stopped. */
  private void guardRestart() {
    try {
      Durably.touch(server.data.standbySignal);
      server.postmaster.willStop();
    } catch (IOException e) {
      LOG.warn("cannot write beside the data: {}", e.toString());
    }
  }

  /**
   * Returns at the shutdown checkpoint, with a position just inside it. The exit may come much
   * later, as it waits for every standby and for the archive. Null if there was none in time.
   */
  private @Nullable Position shutDownCleanly(DataDirectory.PidFile running, Deadline deadline)
      throws IOException {
    Deadline patience = new Deadline(Duration.ofNanos(deadline.nanosLeft() * 3 / 4));
    server.postmaster.beginFastShutdown(running);
    Deadline sessions = new Deadline(SESSIONS_END);
    boolean flushTried = false;
    while (true) {
      boolean gone = !running.sameAs(server.postmaster.running());
      DataDirectory.Control control = server.data.control();
      if (control.shutDownAsPrimary()) {
        return new Position(control.checkpoint().dataEpoch(), control.checkpoint().offset() + 1);
      }
      if (!gone && !flushTried && (sessions.passed() || patience.passed())) {
        flushTried = true;
        Position flushed = flushToStandbys();
        if (flushed != null) {
          LOG.warn("a session does not end, so PostgreSQL is stopped with no shutdown checkpoint");
          server.postmaster.stopAtOnce(running);
          return flushed;
        }
      }
      if (gone || patience.passed()) {
        LOG.warn("PostgreSQL did not shut down cleanly, so asynchronous commits may be lost");
        return null;
      }
      deadline.pause("the shutdown checkpoint");
    }
  }

  /**
   * Does what the shutdown checkpoint would for asynchronous commits. Null if that has begun, as it
   * ends our own session, or if the disk hangs.
   */
  private @Nullable Position flushToStandbys() {
    Deadline deadline = new Deadline(SESSIONS_END);
    try {
      long flushed = server.sql.row("SELECT pg_switch_wal() AS at", deadline).lsn("at");
      long timeline = server.sql.row("IDENTIFY_SYSTEM", deadline).number("timeline");
      Deadline delivery = Deadline.seconds(1);
      while (!delivery.passed()
          && server.sql.rows(Senders.SQL, deadline).stream()
              .anyMatch(sender -> sender.is("streams") && sender.lsn("flush_lsn") < flushed)) {
        deadline.pause("the standbys to have every commit");
      }
      return new Position(timeline, flushed);
    } catch (IOException shuttingDown) {
      return null;
    }
  }

  /** Starts only what the sidecar has stopped, even an earlier run of it. */
  void startIfStopped(Jobs.Job job) throws IOException {
    Stopped old = stopped;
    if ((old == null && !Files.exists(server.data.stopped))
        || server.data.isEmpty()
        || Files.exists(server.data.unusable)) {
      return;
    }
    job.shield();
    job.doing(
        () ->
            Options.SUPERVISOR.equals(server.site.options.start())
                ? "waiting for its supervisor to start PostgreSQL; if its unit was stopped, start that"
                : "starting PostgreSQL as a standby");
    DataDirectory.PidFile running = server.postmaster.running();
    boolean lingers =
        running != null && (running.stopping() || (old != null && old.server().sameAs(running)));
    if (running != null && lingers && !server.postmaster.awaitExit(running, Deadline.seconds(1))) {
      server.postmaster.stopAtOnce(running);
    }
    server.postmaster.start();
    stopped = null;
    job.unshield();
  }

  @Override
  public void close() {
    jobs.close();
  }
}
