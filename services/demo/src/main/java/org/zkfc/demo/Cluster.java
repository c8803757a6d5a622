package org.zkfc.demo;

import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** ZooKeeper and two hosts, seen through the sidecars' status servers. */
final class Cluster {
  /** The parts of {@code /status} that the demo reads. */
  record Status(String state, @Nullable String active, long epoch, boolean candidate) {}

  /** An entry of {@code /history}. */
  record Event(long epoch, String kind, String member, String cause, String proof) {}

  record History(List<Event> entries) {}

  /** A sidecar's status server. */
  interface Pages {
    <T> Optional<T> ask(String page, Class<T> type) throws IOException;
  }

  static final String NAME = "notebook";

  private final Path home;
  private final Workspace workspace;
  private final Host a;
  private final Host b;

  /** Starts every process. */
  Cluster(Path home, Workspace workspace) throws IOException, InterruptedException {
    this.home = home;
    this.workspace = workspace;
    URI archive = workspace.startArchive(notes());
    Path token = Files.writeString(workspace.dir().resolve("token"), UUID.randomUUID().toString());
    a = new Host("a", workspace, archive, token);
    b = new Host("b", workspace, archive, token);
    String common =
        """
        cluster = %s
        zookeeper.connect = 127.0.0.1:%d
        members = a, b
        service.token = @%s
        """
            .formatted(NAME, workspace.startZooKeeper(InetAddress.getLoopbackAddress()), token);
    Files.writeString(config(), common + a.settings() + b.settings());
    a.startSidecar(home.resolve("bin/zkfc"), config());
    b.startSidecar(home.resolve("bin/zkfc"), config());
  }

  Path config() {
    return workspace.dir().resolve("zkfc.properties");
  }

  Path notes() {
    return workspace.dir().resolve("notes");
  }

  Path haadmin() {
    return home.resolve("bin/haadmin");
  }

  List<Host> hosts() {
    return List.of(a, b);
  }

  Host other(Host one) {
    return one.equals(a) ? b : a;
  }

  void handOverTo(Host target) throws IOException, InterruptedException {
    workspace.run(
        "haadmin",
        List.of(haadmin().toString(), "--config", config().toString(), "-failover", target.id()));
  }

  /** Waits until one host is active and the other could take over. Returns the active. */
  Host awaitSteady() throws IOException, InterruptedException {
    return Waiting.until(
        "an active and a standby",
        () -> leads(a) ? Optional.of(a) : leads(b) ? Optional.of(b) : Optional.empty());
  }

  /** The history's account of how this member came to be active in its present epoch. */
  static Event promotionOf(Pages active) throws IOException, InterruptedException {
    long epoch = Waiting.until("a status", () -> active.ask("status", Status.class)).epoch();
    return Waiting.until(
        "the history to show epoch " + epoch,
        () ->
            active.ask("history", History.class).stream()
                .flatMap(history -> history.entries().stream())
                .filter(event -> event.epoch() == epoch && event.kind().equals("PROMOTED"))
                .findFirst());
  }

  private boolean leads(Host host) throws IOException {
    return leads(host.id(), host::ask, other(host)::ask);
  }

  static boolean leads(String id, Pages own, Pages other) throws IOException {
    return own.ask("status", Status.class)
            .filter(status -> id.equals(status.active()) && status.state().equals("active"))
            .isPresent()
        && other
            .ask("status", Status.class)
            .filter(peer -> id.equals(peer.active()) && peer.state().equals("standby"))
            .filter(Status::candidate)
            .isPresent();
  }
}
