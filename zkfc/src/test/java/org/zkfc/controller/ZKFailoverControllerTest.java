package org.zkfc.controller;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.codahale.metrics.MetricRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.mockito.Mockito;
import org.zkfc.config.Fingerprint;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.core.turn.Effect;
import org.zkfc.core.turn.Timing;
import org.zkfc.elector.state.NodeNames;
import org.zkfc.elector.state.Term;
import org.zkfc.elector.zookeeper.LocalZooKeeper;
import org.zkfc.elector.zookeeper.ZooKeeperSettings;
import org.zkfc.fencing.FenceSettings;
import org.zkfc.fencing.NodeFencer;
import org.zkfc.health.HAService;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;
import org.zkfc.health.Traits;

/** A sidecar that has stopped competing must end, so that its supervisor starts another. */
@Timeout(120)
final class ZKFailoverControllerTest {
  private static final Duration TIMEOUT = ofSeconds(5);
  private static final ServiceStatus STANDBY =
      new ServiceStatus(Role.STANDBY, true, true, "i", 0, null, null, "");

  private final HAService service = Mockito.mock(HAService.class);
  private final NodeNames names = Mockito.mock(NodeNames.class);
  private LocalZooKeeper zookeeper;
  private ServerSocket port;
  private InetSocketAddress address;

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    zookeeper = new LocalZooKeeper(folder);
    port = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    address = InetSocketAddress.createUnresolved("127.0.0.1", port.getLocalPort());
    Mockito.when(service.address()).thenReturn(address);
    Mockito.when(service.traits()).thenReturn(new Traits(Traits.Binding.STEP_DOWN, false));
    Mockito.when(service.status(Mockito.any())).thenReturn(STANDBY);
    Mockito.when(service.poll(Mockito.any())).thenCallRealMethod();
  }

  @AfterEach
  void stop() throws IOException {
    port.close();
    zookeeper.close();
  }

  @Test
  void aControlThreadThatDiesIsAFailure() throws Exception {
    Mockito.when(names.encode("a")).thenThrow(new IllegalStateException("a bug"));

    assertFailure(runToExit(), "the control loop failed", "a bug");
  }

  @Test
  void aControlLoopThatStallsIsAFailure() throws Exception {
    Semaphore stall = new Semaphore(0);
    Mockito.when(names.encode("a"))
        .then(
            call -> {
              stall.acquire();
              return new byte[1];
            });
    try {
      assertFailure(runToExit(), "the control loop failed: no turn for");
    } finally {
      stall.release();
    }
  }

  @Test
  void aMonitorThatBreaksIsAFailure() throws Exception {
    Mockito.when(service.status(Mockito.any())).thenThrow(new AssertionError("a bug"));

    assertFailure(runToExit(), "the health monitor failed", "a bug");
  }

  @Test
  void theLeaseFollowsTheSessionTimeoutThatZooKeeperGrants() throws Exception {
    Mockito.when(names.encode("a")).thenReturn(new byte[1]);
    ZKFailoverController controller =
        start(Duration.ofMinutes(10), granted -> timing(granted.dividedBy(10)));

    Term term = await().until(() -> controller.snapshot().term(), Objects::nonNull);
    controller.shutdown();
    controller.awaitExit();

    assertThat(term.leaseMillis()).isEqualTo(6000);
  }

  /** Its one member goes for the lock, and names itself on the control thread to do so. */
  private Effect.Exit runToExit() throws InterruptedException {
    return start(ofSeconds(30), granted -> timing(ofSeconds(1))).awaitExit();
  }

  private static Timing timing(Duration lease) {
    return new Timing(lease, TIMEOUT, TIMEOUT, TIMEOUT, TIMEOUT, TIMEOUT, TIMEOUT, ofSeconds(30));
  }

  private ZKFailoverController start(Duration session, Function<Duration, Timing> timingFor) {
    NodeFencer none = NodeFencer.parse(List.of(), new FenceSettings(List.of(), TIMEOUT, Map.of()));
    Member self =
        new Member(
            "orders", "a", address, address, URI.create("test://a"), 100, service, none, null);
    ZooKeeperSettings settings =
        new ZooKeeperSettings(
            zookeeper.address(), LocalZooKeeper.LAYOUT, session, "", "", Map.of(), names);

    Setup setup =
        new Setup(
            "orders",
            settings,
            List.of(self),
            timing(ofSeconds(1)),
            timingFor,
            ofMillis(250),
            null,
            Fingerprint.NONE);
    ZKFailoverController controller = new ZKFailoverController(setup, self, new MetricRegistry());
    controller.start();
    return controller;
  }

  private static void assertFailure(Effect.Exit exit, String... words) {
    assertThat(exit.failure()).isTrue();
    assertThat(exit.reason().text()).contains(words);
  }
}
