package org.zkfc.postgresql;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.Position;
import org.zkfc.health.QuorumReplication;
import org.zkfc.health.ServiceRefusedException;
import org.zkfc.health.Upstream;

/** Points a standby at another member, by a rewind or a clone if it must. */
final class Following {
  private final Server server;
  private final Site site;
  private final Detachment detachment;
  private final Rewind rewind;
  private final Cloning cloning;

  /** Where it was when its WAL was last found gone from the upstream, and left to the archive. */
  private @Nullable Position leftToArchive;

  Following(Server server, Detachment detachment) {
    this.server = server;
    this.detachment = detachment;
    site = server.site;
    rewind = new Rewind(server);
    cloning = new Cloning(server);
  }

  void run(Jobs.Job job, long epoch, Upstream upstream) throws IOException {
    if (streams(epoch, upstream)) {
      return;
    }
    try (Session remote = awaitUpstream(job, epoch, upstream)) {
      Source source = Source.read(remote, upstream, Deadline.seconds(10));
      Server.Change attach =
          standing ->
              epoch == QuorumReplication.COPY_ONLY
                  ? standing.copying(source)
                  : standing.unlessOver(epoch).following(epoch, source);
      if (!server.data.isEmpty() && !Files.exists(server.data.unusable)) {
        requireSameCluster(server.data.control().system(), source);
      }
      Slots.ensure(remote, site.member, Deadline.seconds(10));
      String lack = rejoin(job, epoch, source, remote, attach);
      if (lack == null) {
        return;
      }
      if (epoch == QuorumReplication.COPY_ONLY) {
        throw new IOException("cannot copy from " + upstream.id() + ": " + lack);
      }
      cloning.run(job, source, remote, lack, attach);
    }
  }

  /** Null once it is attached; else why that takes a clone. */
  private @Nullable String rejoin(
      Jobs.Job job, long epoch, Source source, Session remote, Server.Change attach)
      throws IOException {
    if (server.data.isEmpty()) {
      return "its data directory is empty";
    }
    if (Files.exists(server.data.unusable)) {
      return "a rewind or a clone was cut short";
    }
    if (awaitOpen(job, source) || !streamsFrom(source)) {
      // A standby that is past the fork would confirm commits with the positions of its own.
      Position has = detachment.run(job, 0).position();
      History own =
          History.parse(
              has.dataEpoch(), DataDirectory.read(server.data.historyFile(has.dataEpoch())));
      if (!own.leadsTo(source.history(), has.offset())) {
        return epoch == QuorumReplication.COPY_ONLY
            ? "their histories have parted"
            : rewind.run(job, has, own, source, remote, attach);
      }
      if (has.offset() < source.oldestWal() && !archiveMayHelp(has)) {
        return source.id() + " no longer has the WAL that it needs";
      }
    }
    job.requireWanted();
    server.reload(server.write(attach), Deadline.seconds(10));
    Durably.touch(server.data.standbySignal);
    return null;
  }

  /**
   * Its position cannot be judged until it takes connections. One that lacks the WAL to do so gets
   * that under a name which confirms nothing. Returns whether it did.
   */
  private boolean awaitOpen(Jobs.Job job, Source source) throws IOException {
    Deadline unaided = Deadline.seconds(5);
    Deadline patience = new Deadline(Duration.ofDays(1));
    boolean aided = false;
    while (!server.isOpen(job)) {
      if (!aided && unaided.passed()) {
        aided = true;
        server.write(standing -> standing.feedingOn(source));
        server.postmaster.reload();
      }
      patience.pause("PostgreSQL to start");
    }
    return aided;
  }

  private boolean archiveMayHelp(Position has) throws IOException {
    boolean moved = !has.equals(leftToArchive);
    leftToArchive = has;
    return moved
        && server
            .sql
            .row("SELECT current_setting('restore_command') <> '' AS yes", Deadline.seconds(10))
            .is("yes");
  }

  private void requireSameCluster(String system, Source source) throws ServiceRefusedException {
    if (!system.equals(source.system())) {
      throw new ServiceRefusedException(
          "%s holds another cluster than %s (system identifier %s, not %s); stop PostgreSQL and move that directory away, and it is cloned"
              .formatted(server.data.path, source.id(), system, source.system()));
    }
  }

  /** Whether it is set to, and does so now or within a moment, as after a restart. */
  private boolean streams(long epoch, Upstream upstream) throws IOException {
    boolean set = server.standing().follows(epoch, upstream) && !Files.exists(server.data.unusable);
    Deadline moment = Deadline.seconds(1);
    try {
      while (set && receiver(upstream) == null) {
        moment.pause("the stream");
      }
      return set;
    } catch (Session.NotOpenException | ConnectException starting) {
      // After a clone or a rewind it needs the stream in order to open.
      return true;
    } catch (IOException no) {
      return false;
    }
  }

  /** A standby that receives the source's own timeline from it has shown that it can. */
  private boolean streamsFrom(Source source) throws IOException {
    Row receiver = receiver(source.member());
    return receiver != null
        && receiver.number("received_tli") == source.position().dataEpoch()
        && receiver.lsn("flushed_lsn") <= source.position().offset();
  }

  private @Nullable Row receiver(Upstream upstream) throws IOException {
    InetSocketAddress address = Site.address(upstream.service());
    return server
        .sql
        .rows(
            "SELECT sender_host, sender_port, received_tli, flushed_lsn FROM pg_stat_wal_receiver WHERE status = 'streaming'",
            Deadline.seconds(10))
        .stream()
        .filter(
            row ->
                row.text("sender_host").equals(address.getHostString())
                    && row.number("sender_port") == address.getPort())
        .findAny()
        .orElse(null);
  }

  /** It is told while the promotion is under way, and connects meanwhile. */
  private Session awaitUpstream(Jobs.Job job, long epoch, Upstream upstream) throws IOException {
    job.doing(() -> "connecting to " + upstream.id());
    Session remote;
    try {
      remote = job.using(site.connect(upstream, Deadline.seconds(3)));
    } catch (IOException e) {
      throw new IOException("cannot connect to " + upstream.id() + ": " + e.getMessage(), e);
    }
    try {
      job.doing(() -> "waiting for " + upstream.id() + " to be promoted");
      Deadline deadline = Deadline.seconds(60);
      while (epoch != QuorumReplication.COPY_ONLY
          && !Source.serves(remote, site, upstream, epoch, Deadline.seconds(5))) {
        deadline.pause(upstream.id() + " to be the primary of epoch " + epoch);
      }
      return remote;
    } catch (IOException e) {
      remote.close();
      throw e;
    }
  }
}
