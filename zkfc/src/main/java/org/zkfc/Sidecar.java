package org.zkfc;

import com.codahale.metrics.MetricRegistry;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.zkfc.config.Addresses;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.config.Values;
import org.zkfc.controller.ZKFailoverController;
import org.zkfc.core.turn.Effect;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.core.turn.Timing;
import org.zkfc.frontend.FrontEndRunner;
import org.zkfc.health.HAService.HoldsAddress;
import org.zkfc.logging.Logging;
import org.zkfc.metrics.JmxExport;
import org.zkfc.plumbing.Daemons;
import org.zkfc.plumbing.HostNames;
import org.zkfc.rehearsal.WarmUp;
import org.zkfc.reload.Reloader;
import org.zkfc.reload.UnitSocket;
import org.zkfc.status.PeerClient;
import org.zkfc.status.StatusServer;

/** One member's controller and status server, which together are a process. */
public final class Sidecar {
  private static final Logger LOG = LogManager.getLogger(Sidecar.class);
  private static final Duration ASK_LIMIT = Duration.ofSeconds(2);

  private final Member self;
  private final StatusServer server;
  private final MetricRegistry metrics = new MetricRegistry();
  private final ZKFailoverController controller;
  private final FrontEndRunner frontEnd;

  private final Reloader reloader;
  private volatile Runnable onReload = () -> {};

  private Sidecar(Setup setup, Member self, StatusServer server, Supplier<Setup> source) {
    this.self = self;
    this.server = server;
    this.controller = new ZKFailoverController(setup, self, metrics);
    this.frontEnd = new FrontEndRunner(controller, metrics);
    this.reloader = new Reloader(self.id(), source, new Parts());
  }

  /**
   * Takes the status port, and starts nothing. Holding that port until the process ends is the
   * proof that an earlier sidecar of this member is dead.
   *
   * @param source reads the configuration again, for a reload
   * @throws StartException if the port cannot be had
   */
  public static Sidecar bind(Setup setup, Member self, Supplier<Setup> source) {
    requireFloatingIp(self);
    try {
      return new Sidecar(setup, self, StatusServer.bind(self.bind(), self.tls()), source);
    } catch (IOException e) {
      throw new StartException(whyNotBound(self, e), e);
    }
  }

  private static void requireFloatingIp(Member self) {
    HoldsAddress address = self.service().ability(HoldsAddress.class).orElse(null);
    try {
      if (address != null) {
        address.tryAddress(ASK_LIMIT.multipliedBy(5));
      }
    } catch (IOException e) {
      throw new StartException("cannot hold the floating IP " + address + ": " + e.getMessage(), e);
    }
  }

  /** For a server that runs beside the sidecar. It starts with {@link #run}. */
  public ZKFailoverController controller() {
    return controller;
  }

  /** For such a server: the action follows each reload that was applied. */
  public void onReload(Runnable action) {
    onReload = action;
  }

  /**
   * Runs until the controller ends, as it does on SIGTERM.
   *
   * @return the exit code, with which the caller must halt the process
   */
  public int run() throws InterruptedException {
    Setup setup = controller.setup();
    LOG.info(
        "zkfc {} starts as member {} of {}: service {}, status server {}, ZooKeeper {}",
        version(),
        self.id(),
        setup.cluster(),
        self.uri(),
        Addresses.text(self.bind()),
        setup.zookeeper());
    frontEnd.configure(setup, self);
    OwnGate gate = new OwnGate(self, controller);
    gate.start();
    Runtime.getRuntime().addShutdownHook(new Thread(this::stop, "shutdown"));
    hostsOf(setup).forEach(HostNames::follow);
    controller.onReloadOrder(answer -> reloader.reload("haadmin -reload", answer));
    controller.start();
    server.serve(controller::setup, reloader::refused, controller, metrics);
    takeReloads();
    JmxExport.whenWanted(metrics);
    inBackground("address-check", this::checkOwnAddress);
    inBackground("warm-up", () -> WarmUp.run(controller, self));
    Effect.Exit exit = controller.awaitExit();
    gate.stop();
    String why = exit.reason().text();
    // The controller has logged its last reason itself.
    if (exit.failure() || !why.equals(controller.controllerStatus().report().reason())) {
      LOG.log(exit.failure() ? Level.ERROR : Level.INFO, "{}", why);
    }
    return exit.failure() ? 1 : 0;
  }

  private void takeReloads() {
    if (!Hangup.handle(() -> reloader.reload("SIGHUP", logged -> {}))) {
      LOG.info("SIGHUP is ignored, as under nohup. To reload, use haadmin -reload");
    }
    Path socket = UnitSocket.pathIn(System.getenv());
    if (socket != null) {
      inBackground("reload-socket", () -> UnitSocket.serve(socket, reloader));
    }
  }

  /** All that holds a part of the configuration. */
  private final class Parts implements Reloader.Target {
    @Override
    public Setup setup() {
      return controller.setup();
    }

    @Override
    public void prepare(Setup fresh, Member own) {
      frontEnd.configure(fresh, own);
    }

    @Override
    public Future<Void> apply(Setup next) throws InterruptedException {
      List<String> hosts = hostsOf(next);
      hostsOf(setup()).stream().filter(host -> !hosts.contains(host)).forEach(HostNames::forget);
      hosts.forEach(HostNames::follow);
      server.present(next.member(self.id()).orElseThrow().tls());
      onReload.run();
      return controller.reconfigure(next);
    }
  }

  private static List<String> hostsOf(Setup setup) {
    return setup.members().stream()
        .flatMap(member -> Stream.of(member.controller(), member.service().address()))
        .map(InetSocketAddress::getHostString)
        .toList();
  }

  public static String version() {
    return StatusReport.OWN_VERSION;
  }

  /** For work that the sidecar can do without, so that its failure ends nothing. */
  private static void inBackground(String name, Runnable work) {
    Thread thread = Daemons.unstarted(name, work);
    thread.setUncaughtExceptionHandler((dead, cause) -> LOG.warn("the {} failed", name, cause));
    thread.start();
  }

  /** The JVM would exit with 143 when this returns, so it waits for {@link #run}'s caller. */
  private void stop() {
    Timing timing = controller.setup().timing();
    Duration limit =
        timing.transition().plus(timing.stepDown()).plus(timing.lease()).plus(timing.session());
    LOG.info("asked to stop");
    controller.shutdown();
    try {
      Thread.sleep(limit.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    LOG.error("exiting with the handover unfinished after {}", Values.text(limit));
    Logging.flushAndHalt(1);
  }

  private void checkOwnAddress() {
    InetSocketAddress bound = server.address();
    String name = self.controller().getHostString();
    if (bound.getAddress().isLoopbackAddress()
        && self.bind().equals(self.controller())
        && !name.matches("localhost|[0-9.:]+")) {
      LOG.warn(
          "{} is {} here, where other hosts cannot reach the status server. If they need to, give"
              + " this member a bind address, such as 0.0.0.0",
          name,
          bound.getAddress().getHostAddress());
    }
    try {
      PeerClient.ask(self, false, ASK_LIMIT.multipliedBy(5));
    } catch (IOException e) {
      LOG.warn(
          "this sidecar cannot reach itself at the address that other members use: {}",
          e.getMessage());
    }
  }

  private static String whyNotBound(Member self, IOException failure) {
    try {
      String reason = PeerClient.ask(self, false, ASK_LIMIT).reason();
      return ("the sidecar of member %s is already running at %s (%s). Stop it first, or give this"
              + " one its own id.")
          .formatted(self.id(), Addresses.text(self.controller()), reason);
    } catch (IOException notThisMember) {
      return ("cannot listen on %s for member %s: %s (asking %s). Free the port, or correct the id"
              + " or this member's controller or bind address.")
          .formatted(
              Addresses.text(self.bind()),
              self.id(),
              failure.getMessage(),
              notThisMember.getMessage());
    }
  }
}
