package org.zkfc.hadoop.rpc;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ha.HAServiceProtocol;
import org.apache.hadoop.ha.HAServiceProtocol.HAServiceState;
import org.apache.hadoop.ha.HAServiceStatus;
import org.apache.hadoop.ha.HealthCheckFailedException;
import org.apache.hadoop.ha.ServiceFailedException;
import org.apache.hadoop.ha.proto.HAServiceProtocolProtos.HAServiceProtocolService;
import org.apache.hadoop.ha.protocolPB.HAServiceProtocolClientSideTranslatorPB;
import org.apache.hadoop.ha.protocolPB.HAServiceProtocolPB;
import org.apache.hadoop.ha.protocolPB.HAServiceProtocolServerSideTranslatorPB;
import org.apache.hadoop.ipc.ProtobufRpcEngine2;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.ipc.RetriableException;
import org.apache.hadoop.security.AccessControlException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.zkfc.hadoop.config.Node;
import org.zkfc.health.Activation;
import org.zkfc.health.LockedOutException;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceBusyException;
import org.zkfc.health.ServiceRefusedException;
import org.zkfc.health.ServiceStatus;

/** Against Hadoop's RPC server, with answers that a real NameNode gives only at odd moments. */
class HadoopServiceTest {
  private static final Duration PATIENT = Duration.ofSeconds(60);

  private final Daemon daemon = new Daemon();
  private RPC.Server server;
  private HadoopService service;

  private static final class Daemon implements HAServiceProtocol {
    final List<String> transitions = new CopyOnWriteArrayList<>();
    final CountDownLatch activating = new CountDownLatch(1);
    volatile HAServiceStatus status =
        new HAServiceStatus(HAServiceState.STANDBY).setReadyToBecomeActive();
    volatile IOException statusFailure;
    volatile IOException healthFailure;
    volatile IOException activationFailure;
    volatile boolean hangs;
    final AtomicBoolean hangsOnce = new AtomicBoolean();

    @Override
    public HAServiceStatus getServiceStatus() throws IOException {
      failWith(statusFailure);
      return status;
    }

    @Override
    public void monitorHealth() throws IOException {
      failWith(healthFailure);
    }

    @Override
    public void transitionToActive(StateChangeRequestInfo request) throws IOException {
      transitions.add("active " + request.getSource());
      activating.countDown();
      failWith(activationFailure);
    }

    @Override
    public void transitionToStandby(StateChangeRequestInfo request) {
      transitions.add("standby " + request.getSource());
    }

    @Override
    public void transitionToObserver(StateChangeRequestInfo request) {
      transitions.add("observer");
    }

    private void failWith(IOException failure) throws IOException {
      try {
        if (hangs || hangsOnce.getAndSet(false)) {
          Thread.sleep(PATIENT.toMillis() * 2);
        }
      } catch (InterruptedException serverStops) {
        Thread.currentThread().interrupt();
      }
      if (failure != null) {
        throw failure;
      }
    }
  }

  @BeforeEach
  void start() throws IOException {
    listen(0);
    service = serviceAt(server.getPort(), server.getPort());
  }

  private static HadoopService serviceAt(int port, int clientPort) {
    var address = InetSocketAddress.createUnresolved("127.0.0.1", port);
    Node node =
        new Node(
            "NameNode",
            "nn1",
            address,
            address,
            InetSocketAddress.createUnresolved("127.0.0.1", clientPort),
            null,
            0,
            "",
            URI.create(""),
            Map.of(),
            new Node.Login("", "", address),
            new Configuration());
    return new HadoopService(node, true);
  }

  private void listen(int port) throws IOException {
    server = serve(daemon, port, new Configuration());
  }

  private static RPC.Server serve(Daemon daemon, int port, Configuration conf) throws IOException {
    RPC.setProtocolEngine(conf, HAServiceProtocolPB.class, ProtobufRpcEngine2.class);
    RPC.Server server =
        new RPC.Builder(conf)
            .setProtocol(HAServiceProtocolPB.class)
            .setInstance(
                HAServiceProtocolService.newReflectiveBlockingService(
                    new HAServiceProtocolServerSideTranslatorPB(daemon)))
            .setBindAddress("127.0.0.1")
            .setPort(port)
            .setNumHandlers(2)
            .build();
    server.start();
    return server;
  }

  private void restart() throws IOException {
    server.stop();
    await()
        .atMost(PATIENT)
        .ignoreExceptions()
        .untilAsserted(() -> listen(service.address().getPort()));
  }

  @AfterEach
  void stop() {
    service.close();
    server.stop();
  }

  private static void activate(Activation activation) throws IOException {
    activation.transitionToActive(1, OptionalLong.empty(), PATIENT);
  }

  private static ServiceStatus standby(boolean healthy, String detail) {
    return new ServiceStatus(Role.STANDBY, healthy, false, "", 0, null, null, detail);
  }

  @Test
  void safeModeIsHealthyButNotReady() throws IOException {
    daemon.status = new HAServiceStatus(HAServiceState.STANDBY).setNotReadyToBecomeActive("a\nb");

    assertThat(service.status(PATIENT)).isEqualTo(standby(true, "a"));
  }

  @Test
  void failedHealthCheckKeepsTheRoleAndLosesTheStackTrace() throws IOException {
    daemon.healthFailure = new HealthCheckFailedException("no disk");

    assertThat(service.status(PATIENT)).isEqualTo(standby(false, "no disk"));
  }

  @Test
  void startingDaemonIsAnUnhealthyStandbyButABusyOneIsNot() throws IOException {
    daemon.statusFailure = new RetriableException("NameNode still not started");
    assertThat(service.status(PATIENT)).isEqualTo(standby(false, "the NameNode is still starting"));

    daemon.statusFailure = new RetriableException("Server too busy");
    assertThatThrownBy(() -> service.status(PATIENT)).hasMessage("Server too busy");
  }

  @Test
  void aRefusedUserIsLockedOutOfADaemonThatMayBeWell() {
    daemon.healthFailure = new AccessControlException("Superuser privilege is required");

    assertThatThrownBy(() -> service.poll(PATIENT))
        .isInstanceOf(LockedOutException.class)
        .hasMessageContaining("Superuser");
  }

  @Test
  void aRefusedLoginIsLockedOut() throws IOException {
    server.stop();
    Configuration conf = new Configuration();
    conf.setBoolean("hadoop.security.authorization", true);
    server = serve(daemon, 0, conf);

    try (HadoopService stranger = serviceAt(server.getPort(), server.getPort())) {
      assertThatThrownBy(() -> stranger.poll(PATIENT)).isInstanceOf(LockedOutException.class);
    }
  }

  @Test
  void backOffIsASignOfLifeButNotForEver() throws IOException {
    server.stop();
    Configuration conf = new Configuration();
    conf.setInt("ipc.server.handler.queue.size", 1);
    server = serve(daemon, 0, conf);
    server.setClientBackoffEnabled(true);
    daemon.hangs = true;
    Duration timeout = Duration.ofMillis(500);

    try (HadoopService busy = serviceAt(server.getPort(), server.getPort())) {
      await()
          .atMost(PATIENT)
          .until(() -> catchThrowable(() -> busy.poll(timeout)) instanceof LockedOutException);
      await()
          .atMost(PATIENT)
          .until(() -> catchThrowable(() -> busy.poll(timeout)) instanceof ServiceBusyException);
    }
  }

  @Test
  void aKeptConnectionThatHangsDoesNotMakeTheDaemonLookHung() throws IOException {
    service.poll(PATIENT);
    daemon.hangsOnce.set(true);

    assertThat(service.poll(Duration.ofSeconds(4)).healthy()).isTrue();
  }

  @Test
  void aSilentPortIsNoHangWhileThePortForClientsAnswers() throws IOException {
    Daemon forClients = new Daemon();
    RPC.Server clients = serve(forClients, 0, new Configuration());
    try (HadoopService both = serviceAt(server.getPort(), clients.getPort())) {
      both.poll(PATIENT);
      daemon.hangs = true;
      assertThatThrownBy(() -> both.poll(Duration.ofSeconds(2)))
          .isInstanceOf(LockedOutException.class);

      forClients.hangs = true;
      assertThatThrownBy(() -> both.poll(Duration.ofMillis(400)))
          .isInstanceOf(SocketTimeoutException.class);
    } finally {
      clients.stop();
    }
  }

  @Test
  void statusFollowsARestartButAnActivationDoesNot() throws IOException {
    service.status(PATIENT);
    try (Activation activation = service.prepareActivation(PATIENT)) {
      restart();

      assertThat(service.status(PATIENT).healthy()).isTrue();
      assertThatThrownBy(() -> activate(activation))
          .isInstanceOf(IOException.class)
          .isNotInstanceOf(ServiceRefusedException.class);
    }
    assertThat(daemon.transitions).isEmpty();
  }

  @Test
  void connectionThatEndedIsNeverMadeAgain() throws IOException {
    Configuration conf = new Configuration();
    conf.setInt("ipc.client.connect.max.retries", 0);
    conf.setInt("ipc.client.connection.maxidletime", 500);
    try (var connection =
        new Connection<HAServiceProtocol>(
            service.address(), conf, HAServiceProtocolClientSideTranslatorPB::new)) {
      connection.tell(HAServiceProtocol::monitorHealth, PATIENT);
      await().atMost(PATIENT).until(() -> server.getNumOpenConnections() == 0);

      assertThatThrownBy(() -> connection.tell(HAServiceProtocol::monitorHealth, PATIENT))
          .hasMessageContaining("the connection has ended");
    }
  }

  @Test
  void refusedActivationIsAnAnswerAndIsSentOnce() throws IOException {
    daemon.activationFailure = new ServiceFailedException("not now");

    try (Activation activation = service.prepareActivation(PATIENT)) {
      assertThatThrownBy(() -> activate(activation))
          .isInstanceOf(ServiceRefusedException.class)
          .hasMessage("not now");
      assertThatThrownBy(() -> activate(activation)).isInstanceOf(IllegalStateException.class);
    }
    assertThat(daemon.transitions).containsExactly("active REQUEST_BY_ZKFC");
  }

  @Test
  void closedActivationSendsNothing() throws IOException {
    Activation activation = service.prepareActivation(PATIENT);

    activation.close();

    assertThatThrownBy(() -> activate(activation)).isInstanceOf(IOException.class);
    service.transitionToStandby(1, null, PATIENT);
    assertThat(daemon.transitions).containsExactly("standby REQUEST_BY_ZKFC");
  }

  @Test
  void closingEndsTheWaitForAnActivationWithItsOutcomeUnknown() throws Exception {
    Activation activation = service.prepareActivation(PATIENT);
    daemon.hangs = true;
    CompletableFuture<Throwable> outcome =
        CompletableFuture.supplyAsync(() -> catchThrowable(() -> activate(activation)));
    assertThat(daemon.activating.await(60, SECONDS)).isTrue();

    activation.close();

    assertThat(outcome.get(50, SECONDS))
        .isInstanceOf(IOException.class)
        .isNotInstanceOf(ServiceRefusedException.class);
  }

  @Test
  void observerIsLeftAlone() throws IOException {
    daemon.status = new HAServiceStatus(HAServiceState.OBSERVER).setNotReadyToBecomeActive("");

    service.transitionToStandby(1, null, PATIENT);

    assertThat(daemon.transitions).isEmpty();
    assertThat(service.status(PATIENT).role()).isEqualTo(Role.OBSERVER);
  }

  @Test
  void hangEndsAtTheDeadline() {
    daemon.hangs = true;

    assertThatThrownBy(() -> service.status(Duration.ofMillis(200)))
        .isInstanceOf(SocketTimeoutException.class)
        .hasMessageEndingWith("did not answer within 200 ms");
  }
}
