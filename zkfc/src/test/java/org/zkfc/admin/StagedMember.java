package org.zkfc.admin;

import com.codahale.metrics.MetricRegistry;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.core.report.ControllerStatus;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.elector.Snapshot;
import org.zkfc.elector.state.History;
import org.zkfc.fencing.FenceSettings;
import org.zkfc.fencing.NodeFencer;
import org.zkfc.health.Activation;
import org.zkfc.health.HAService;
import org.zkfc.health.Position;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;
import org.zkfc.health.Traits;
import org.zkfc.health.Upstream;
import org.zkfc.status.StatusServer;
import org.zkfc.status.StatusSource;

/** A service and a real status server, both of which say what a test tells them to. */
final class StagedMember implements HAService, StatusSource {
  final List<String> calls = new ArrayList<>();
  final Member member;
  volatile Role role = Role.STANDBY;
  volatile boolean healthy = true;
  volatile boolean reachable = true;
  volatile boolean tooSlowForAFreshPoll;
  volatile long epoch = 7;
  volatile long offset = 100;
  volatile String reason = "following";
  volatile String code = "STAGED";
  volatile String unfit;
  volatile Traits.Binding binding = Traits.Binding.STEP_DOWN;

  private final StatusServer server;
  private final int servicePort;
  private boolean stopped;

  StagedMember(String id, int servicePort) throws IOException {
    this.servicePort = servicePort;
    server = StatusServer.bind(InetSocketAddress.createUnresolved("127.0.0.1", 0), null);
    InetSocketAddress address =
        InetSocketAddress.createUnresolved("127.0.0.1", server.address().getPort());
    NodeFencer fencer =
        NodeFencer.parse(List.of(), new FenceSettings(List.of(), Duration.ofSeconds(1), Map.of()));
    member =
        new Member(
            "orders", id, address, address, URI.create("test://" + id), 1, this, fencer, null);
  }

  void startSidecar(Setup setup) {
    server.serve(() -> setup, () -> false, this, new MetricRegistry());
  }

  void stopSidecar() {
    if (!stopped) {
      stopped = true;
      server.close();
    }
  }

  @Override
  public ControllerStatus controllerStatus() {
    long now = System.nanoTime();
    StatusReport report =
        new StatusReport(
            member.id(),
            role.label(),
            healthy,
            epoch,
            null,
            reason,
            code,
            "staged",
            false,
            true,
            role.mayAct(),
            0,
            unfit,
            unfit == null && !role.mayAct(),
            unfit,
            null,
            status(),
            "1.2.3");
    long minute = Duration.ofMinutes(1).toNanos();
    return new ControllerStatus(
        report, tooSlowForAFreshPoll ? now - minute : now, now, now + minute, 0);
  }

  @Override
  public ControllerStatus freshControllerStatus(Duration limit) {
    return controllerStatus();
  }

  @Override
  public void subscribe(Consumer<ControllerStatus> subscriber) {}

  @Override
  public Snapshot snapshot() {
    return Snapshot.unreachable("staged");
  }

  @Override
  public History history() {
    return History.EMPTY;
  }

  @Override
  public InetSocketAddress address() {
    return InetSocketAddress.createUnresolved("127.0.0.1", servicePort);
  }

  @Override
  public Traits traits() {
    return new Traits(binding, false);
  }

  @Override
  public ServiceStatus status(Duration timeout) throws IOException {
    if (!reachable) {
      throw new ConnectException("Connection refused");
    }
    return status();
  }

  private ServiceStatus status() {
    return new ServiceStatus(
        role, healthy, true, "i", epoch, new Position(7, offset), null, healthy ? "" : reason);
  }

  @Override
  public Activation prepareActivation(Duration timeout) {
    throw new AssertionError("a command must never activate a service");
  }

  @Override
  public void transitionToStandby(long inEpoch, Upstream follow, Duration timeout) {
    calls.add("standby in " + inEpoch + " following " + (follow == null ? null : follow.service()));
  }

  @Override
  public void close() {
    stopSidecar();
  }
}
