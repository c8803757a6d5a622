package org.zkfc.postgresql;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.Position;
import org.zkfc.health.QuorumStatus;
import org.zkfc.health.ReplicationLink;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceBusyException;
import org.zkfc.health.ServiceRefusedException;
import org.zkfc.health.ServiceStatus;
import org.zkfc.health.Upstream;

/** The status of this host's server. It writes nothing, and waits for no checkpoint or standby. */
final class Observer implements AutoCloseable {
  /** Standbys answer every second. */
  private static final long SILENCE = TimeUnit.MILLISECONDS.toNanos(2500);

  /** A promotion would first have to replay this, which takes seconds. */
  private static final long LONG_REPLAY = 256 << 20;

  private record Reply(String stamp, long heardAt) {}

  private final Server server;
  private final Site site;
  private final Steering steering;
  private final Vitals vitals;
  private final KeptSession sql;
  private Map<Long, Reply> replies = Map.of();

  /** Null if the last look found the server closed. */
  volatile @Nullable Reading last;

  volatile List<String> followers = List.of();

  Observer(Server server, Steering steering, Vitals vitals) {
    this.server = server;
    this.steering = steering;
    this.vitals = vitals;
    site = server.site;
    sql = new KeptSession(site);
  }

  ServiceStatus status(Duration timeout) throws IOException {
    Steering.Stopped stopped = steering.stopped;
    if (stopped != null) {
      DataDirectory.PidFile running = server.postmaster.running();
      if (running == null || stopped.server().sameAs(running)) {
        return closed(
            stopped.server().instance(),
            stopped.position(),
            "its sidecar has stopped it, to start it as a standby");
      }
    }
    // Before the look, so that the look is from after the detachment.
    Steering.Detached detached = steering.detached;
    Deadline deadline = new Deadline(timeout);
    try {
      Deadline prompt = Deadline.seconds(1);
      Reading reading = sql.use(deadline, session -> Reading.take(session, deadline));
      Reading before = last;
      if (prompt.passed() || before == null || !before.instance().equals(reading.instance())) {
        vitals.startAfresh();
      }
      last = reading;
      if (reading.stopping()) {
        // Our own connection outlasts those of its clients.
        throw new ServiceBusyException("it is shutting down");
      }
      return reading.standby() ? standby(reading, detached, timeout) : primary(reading, timeout);
    } catch (ServiceRefusedException e) {
      throw e;
    } catch (InterruptedIOException e) {
      last = null;
      throw e;
    } catch (IOException e) {
      last = null;
      return notOpen(e);
    }
  }

  private ServiceStatus notOpen(IOException failure) throws IOException {
    DataDirectory data = server.data;
    DataDirectory.PidFile running = server.postmaster.running();
    if (Files.exists(data.unusable) || Files.exists(data.stopped)) {
      return closed("", null, "its sidecar has stopped it");
    }
    if (running == null && data.isEmpty()) {
      return closed("", null, "its data directory is empty, and is cloned once there is a primary");
    }
    if (running != null && running.stopping()) {
      // A primary that is being stopped by hand gets the time to send its last WAL.
      throw new ServiceBusyException("it is shutting down");
    }
    if (running != null && (running.starting() || failure instanceof Session.NotOpenException)) {
      return closed(
          running.instance(), null, "it is starting or recovering (" + failure.getMessage() + ")");
    }
    throw failure;
  }

  private ServiceStatus closed(String instance, @Nullable Position position, String why)
      throws IOException {
    Steering.Detached detached = steering.detached;
    boolean empty = detached != null && detached.still().replayer() == 0;
    Jobs.Job job = steering.jobs.last();
    String progress = job == null ? "" : job.progress();
    String detail = progress.isEmpty() ? why : progress;
    return new ServiceStatus(
        Role.STANDBY,
        false,
        false,
        instance,
        0,
        position == null && server.data.isEmpty() ? new Position(0, 0) : position,
        null,
        detail,
        null,
        new ReplicationLink(goal(job, ""), false, detail),
        null,
        new QuorumStatus(
            site.options.minCopies(),
            List.of(),
            null,
            detached != null && empty ? detached.epoch() : 0,
            false,
            0,
            0,
            server.setAside));
  }

  private static String goal(Jobs.@Nullable Job job, String otherwise) {
    return job != null && job.running() && job.goal instanceof Steering.Follow follow
        ? follow.upstream().id()
        : otherwise;
  }

  private ServiceStatus standby(
      Reading reading, Steering.@Nullable Detached detached, Duration timeout) throws IOException {
    Row state = reading.state();
    Standing standing = server.standing();
    Steering.Detached still =
        detached != null
                && detached.still().replayer() == state.number("replayer")
                && state.number("replayer") != 0
                && state.text("conninfo").isEmpty()
            ? detached
            : null;
    Position position =
        still == null
            ? reading.position()
            : new Position(reading.position().dataEpoch(), state.lsn("replayed"));
    boolean whole = standing.whole(position);
    long backlog = position.offset() - state.lsn("replayed");
    String unready =
        !whole
            ? "it has yet to catch up with a primary"
            : backlog > LONG_REPLAY ? "it has yet to replay " + (backlog >> 20) + " MB" : "";
    Jobs.Job job = steering.jobs.last();
    // It may still stream under an earlier epoch's name, which confirms nothing.
    boolean asTold =
        job == null
            || !(job.goal instanceof Steering.Follow told)
            || standing.follows(told.epoch(), told.upstream());
    boolean streams =
        asTold
            && state.is("streams")
            && state.number("received_tli") == standing.timeline()
            && reading.sender(site).equals(standing.upstream());
    ReplicationLink link =
        new ReplicationLink(
            goal(job, standing.upstream()), streams, streams || job == null ? "" : job.progress());
    QuorumStatus quorum =
        new QuorumStatus(
            site.options.minCopies(),
            List.of(),
            null,
            still == null ? 0 : still.epoch(),
            whole,
            Math.max(position.dataEpoch(), Math.max(standing.timeline(), vitals.lastTimeline())),
            Math.max(backlog, state.lsn("latest_end_lsn") - state.lsn("replayed")),
            server.setAside);
    return status(Role.STANDBY, reading, standing, position, unready, link, quorum, timeout);
  }

  private ServiceStatus primary(Reading reading, Duration timeout) throws IOException {
    Standing standing = server.standing();
    Position position = reading.position();
    int awaited = Names.awaited(reading.state().text("standbys"));
    long fork = steering.unconfirmedFork;
    boolean established = fork == 0 || reading.senders().reachedBy(awaited, "flush_lsn") > fork;
    if (established && fork != 0) {
      steering.unconfirmedFork = 0;
    }
    // Replayed, as what is flushed may end within a record, where no standby's final position does.
    long confirmed =
        Math.min(reading.senders().reachedBy(awaited, "replay_lsn"), position.offset());
    QuorumStatus quorum =
        new QuorumStatus(
            site.options.minCopies(),
            followers(reading, standing.epoch()),
            confirmed == 0 ? null : new Position(position.dataEpoch(), confirmed),
            0,
            true,
            position.dataEpoch(),
            0,
            server.setAside);
    return established
        ? status(Role.ACTIVE, reading, standing, position, "", null, quorum, timeout)
        : status(
            Role.RECOVERING,
            reading,
            standing,
            position,
            "waiting for " + awaited + " of its standbys to stream",
            null,
            quorum,
            timeout);
  }

  /** A sender stays for a minute after its standby's host has died, but its replies stop. */
  private synchronized List<String> followers(Reading reading, long epoch) {
    long now = System.nanoTime();
    Map<Long, Reply> latest = new HashMap<>();
    Set<String> names = new HashSet<>();
    for (Row sender : reading.senders().rows()) {
      Reply reply = replies.get(sender.number("pid"));
      if (reply == null || !reply.stamp().equals(sender.text("reply_time"))) {
        reply = new Reply(sender.text("reply_time"), now);
      }
      latest.put(sender.number("pid"), reply);
      if (sender.is("streams") && now - reply.heardAt() < SILENCE) {
        names.add(sender.text("name"));
      }
    }
    replies = latest;
    followers =
        site.others().stream()
            .map(Upstream::id)
            .filter(id -> names.contains(Names.standby(id, epoch)))
            .toList();
    return followers;
  }

  private ServiceStatus status(
      Role role,
      Reading reading,
      Standing standing,
      Position position,
      String unready,
      @Nullable ReplicationLink link,
      QuorumStatus quorum,
      Duration timeout)
      throws IOException {
    String ailment = vitals.ailment(timeout);
    return new ServiceStatus(
        role,
        ailment == null,
        ailment == null && unready.isEmpty(),
        reading.instance(),
        standing.epoch(),
        position,
        null,
        requireNonNullElse(ailment, unready),
        vitals.obstacle(),
        link,
        reading.lineage(),
        quorum);
  }

  @Override
  public void close() {
    sql.close();
  }
}
