package org.zkfc.ensemble;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.apache.zookeeper.Version;
import org.apache.zookeeper.util.ServiceUtils;
import org.jspecify.annotations.Nullable;
import org.zkfc.Hangup;
import org.zkfc.Sidecar;
import org.zkfc.StartException;
import org.zkfc.config.Addresses;
import org.zkfc.config.ConfigException;
import org.zkfc.config.EnsembleConfig;
import org.zkfc.config.ThisHost;
import org.zkfc.logging.Logging;
import org.zkfc.plumbing.Daemons;

/**
 * One server of {@code zookeeper.connect}, as a process. It follows its file by itself, since
 * {@code haadmin -reload} reaches only sidecars, and a server that was forgotten would go on taking
 * an old secret.
 */
public final class BundledServer implements PeerGuard.Host {
  private static final Logger LOG = LogManager.getLogger(BundledServer.class);
  private static final long LOOK_MILLIS = 500;
  private static final int KNOCK_MILLIS = 1000;
  private static final int MAX_REFUSALS_LOGGED = 32;
  private static final int BAD_CONFIGURATION = 78;

  private final Path file;
  private final OwnAddress own;
  private final DataFolder folder;
  private final Peer peer;

  /** Those that have been logged since the last change of leader or settings. */
  private final Set<String> refusals = ConcurrentHashMap.newKeySet();

  private volatile EnsembleConfig config;

  /** As {@link Peer#servingUnder} last said, or -1 before the first look. */
  private int leader = -1;

  /** Its secrets have made a quorum, and no server has turned them down since. */
  private volatile boolean secretsWork;

  private String problem = "";
  private int looksWithProblem;

  private BundledServer(Path file, EnsembleConfig config, OwnAddress own, DataFolder folder)
      throws IOException {
    this.file = file;
    this.config = config;
    this.own = own;
    this.folder = folder;
    this.peer = new Peer(new PeerGuard(this));
  }

  /**
   * Runs until SIGTERM or a failure.
   *
   * @param named {@code HOST:PORT}, or null for the server on this host
   * @return the exit code
   */
  public static int run(Path file, @Nullable String named) throws InterruptedException {
    Hangup.handle(() -> LOG.info("SIGHUP is not needed: this server follows {} by itself", file));
    EnsembleConfig config = EnsembleConfig.load(file);
    OwnAddress own = ThisHost.awaitNames(() -> OwnAddress.among(config.servers(), named));
    Roster roster = Roster.of(config.servers(), own.listed());
    own.requireFreePorts();
    try (DataFolder folder = DataFolder.claim(config.data(), roster)) {
      LOG.info(
          "zkfc {} starts ZooKeeper {} as {}, with its data in {}",
          Sidecar.version(),
          Version.getVersion().split("-", -1)[0],
          roster,
          config.data());
      new BundledServer(file, config, own, folder).serve();
      LOG.error("ZooKeeper has stopped");
      return 1;
    } catch (IOException e) {
      throw new StartException("ZooKeeper cannot run in " + config.data() + ": " + e, e);
    }
  }

  private void serve() throws IOException {
    ClientGuard.admit(config.passwords());
    ServiceUtils.setSystemExitProcedure(code -> Logging.flushAndHalt(1));
    // All that it has acknowledged is on disk, and its peers see its sockets close.
    Runtime.getRuntime().addShutdownHook(new Thread(() -> Logging.flushAndHalt(0), "shutdown"));
    Daemons.start("watch", this::watch);
    peer.serve(config, own.listen());
  }

  @Override
  public List<String> passwords() {
    return config.passwords();
  }

  @Override
  public Roster roster() {
    return Roster.of(config.servers(), own.listed());
  }

  @Override
  public void refused(String address, @Nullable Roster other) {
    Roster ours = roster();
    if (other == null && peer.servingUnder() == 0) {
      secretsWork = false;
    }
    if (other != null
        && ours.servers().contains(other.own())
        && !ours.isSameEnsemble(other)
        && isNew()) {
      // With other new servers it could elect a leader that has none of the ensemble's data.
      LOG.error(
          "exiting: {} is running as {}, and this new server would be {}. Keep the order of"
              + " zookeeper.connect, and change one server at a time",
          other.own(),
          other,
          ours);
      Logging.flushAndHalt(BAD_CONFIGURATION);
    }
    String why =
        other == null
            ? "it has another zookeeper.auth. If that was changed, copy it from a host that has the new one"
            : "it runs as %s, and this is %s. Give both the same zookeeper.connect"
                .formatted(other, ours);
    if (refusals.size() < MAX_REFUSALS_LOGGED && refusals.add(address + why)) {
      LOG.warn("cannot work with the server at {}: {}", address, why);
    }
  }

  private boolean isNew() {
    try {
      return peer.getAcceptedEpoch() == 0;
    } catch (IOException e) {
      return false;
    }
  }

  private void watch() {
    try {
      while (true) {
        Thread.sleep(LOOK_MILLIS);
        if (peer.isAlive()) {
          reportLeader();
          followFile();
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void reportLeader() {
    int now = peer.servingUnder();
    if (now > 0) {
      secretsWork = true;
    }
    if (now == leader) {
      return;
    }
    leader = now;
    refusals.clear();
    Roster roster = roster();
    if (now == 0) {
      LOG.warn(
          "not serving until {} of the {} servers have elected a leader",
          roster.servers().size() / 2 + 1,
          roster.servers().size());
    } else {
      LOG.info(
          "serving as {}",
          now == roster.id() ? "the leader" : "a follower of " + roster.server(now));
    }
  }

  private void followFile() {
    try {
      EnsembleConfig next = EnsembleConfig.load(file);
      takePasswords(next.passwords());
      takeServers(next.servers());
      if (!next.data().equals(config.data())) {
        throw new ConfigException("zookeeper.data changes only with a restart of this server.");
      }
      looksWithProblem = 0;
    } catch (ConfigException | IOException e) {
      String now = String.valueOf(e.getMessage());
      looksWithProblem = now.equals(problem) ? looksWithProblem + 1 : 1;
      problem = now;
      // The first look may have caught the file while it was being written.
      if (looksWithProblem == 2) {
        LOG.warn("carrying on as before: {}", now);
      }
    }
  }

  private void takePasswords(List<String> next) {
    if (next.equals(config.passwords())) {
      return;
    }
    // Also during an election, or the loss of a leader would shut every sidecar out.
    if (secretsWork && Collections.disjoint(next, config.passwords())) {
      throw new ConfigException(
          "zookeeper.auth has none of the secrets that are in use. To change it, first list both"
              + " the old and the new secret (docs/zookeeper.md).");
    }
    config = new EnsembleConfig(config.servers(), next, config.data());
    ClientGuard.admit(next);
    peer.clients().forEach(ClientGuard::review);
    refusals.clear();
    LOG.info("zookeeper.auth has changed; the number of its secrets is now {}", next.size());
  }

  private void takeServers(List<InetSocketAddress> next) throws IOException {
    if (next.equals(config.servers())) {
      return;
    }
    Roster before = roster();
    Roster after = Roster.of(next, own.listed());
    if (after.id() != before.id() || !before.isSameEnsemble(after)) {
      throw new ConfigException(
          ("this is %s, and zookeeper.connect now says %s. Keep the order, and change one server"
                  + " at a time. If this one was replaced, stop it.")
              .formatted(before, String.join(", ", after.servers())));
    }
    if (next.size() != config.servers().size()) {
      throw new ConfigException("the number of servers changes only with a restart of this one.");
    }
    int id = before.differences(after).get(0);
    InetSocketAddress old = config.servers().get(id - 1);
    if (answers(old)) {
      // Two servers with one vote could each make a majority.
      throw new ConfigException(
          "%s is to replace %s, which still runs. Stop that first."
              .formatted(after.server(id), Addresses.text(old)));
    }
    folder.record(after);
    peer.move(id, next.get(id - 1));
    config = new EnsembleConfig(next, config.passwords(), config.data());
    refusals.clear();
    LOG.info("{} has replaced {}", after.server(id), before.server(id));
  }

  private static boolean answers(InetSocketAddress server) {
    try (Socket socket = new Socket()) {
      socket.connect(new InetSocketAddress(server.getHostString(), server.getPort()), KNOCK_MILLIS);
      return true;
    } catch (IOException e) {
      return false;
    }
  }
}
