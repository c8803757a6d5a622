package org.zkfc.gate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.zkfc.health.Activation;
import org.zkfc.health.HAService;
import org.zkfc.health.ServiceRefusedException;
import org.zkfc.health.Traits;
import org.zkfc.plumbing.Daemons;

/** The real kernel, and a service that echoes. {@link NetfenceTest} runs this in a namespace. */
final class GateCases {
  private static final Duration LIMIT = Duration.ofSeconds(20);
  private static final long LONG = 60_000;
  private static final long SHORT = 800;
  private static final AtomicInteger NEXT_PORT = new AtomicInteger(7000);

  private final Echo echo;
  private final HAService service;
  private final Netfence netfence;
  private long end;

  private GateCases(Traits.Binding binding) throws IOException {
    int port = NEXT_PORT.addAndGet(2);
    echo = new Echo(port, binding);
    service = Netfence.around(echo, "c", "m" + port, Set.of(port + 1), LIMIT);
    netfence = service.ability(Netfence.class).orElseThrow();
    netfence.start();
    service.poll(LIMIT);
  }

  private static GateCases fresh() throws IOException {
    return new GateCases(Traits.Binding.STEP_DOWN);
  }

  public static void main(String[] arguments) throws Exception {
    assertThat(NetworkInterface.networkInterfaces()).as("a namespace of its own").hasSize(1);
    // These see or strike every table, or every nft.
    fresh().aStandbyLeavesNothingBehind();
    fresh().aGrantThatIsHeldUpGivesNoTime();
    fresh().aFlushIsMendedByTheNextGrant();
    fresh().aFlushIsMendedByAPoll();
    fresh().emptiedChainsAreFilledAgain();
    // These mostly wait. Side by side, they also show that one host's gates leave each other alone.
    together(
        () -> fresh().aReplyAfterTheLeaseIsNeverDelivered(),
        () -> fresh().aClientThatWasResetLeavesNoConnectionBehind(),
        () -> fresh().anIdleClientHearsOfItsDismissal(),
        () -> fresh().theNextSidecarTakesItOverAndAddsNoTime(),
        () -> fresh().aRestartFindsItShutAndAnIdleCloseDoesNot(),
        () -> fresh().anAdoptedProcessIsStillWatched(),
        () -> fresh().onlyAStepDownInTheEpochOpensIt(),
        () -> fresh().aStepDownThatChangesNothingLeavesItShut(),
        () -> fresh().aReplacedProcessKeepsNoClient("second"),
        () -> fresh().aReplacedProcessKeepsNoClient(""),
        () -> fresh().aClientOnTheSidecarsPortIsAStranger(),
        () -> fresh().aMemberGetsInAndItsHostOnlyAfterAStepDownInTheEpoch("127.0.0.1"),
        () -> fresh().aMemberGetsInAndItsHostOnlyAfterAStepDownInTheEpoch("::1"),
        () -> fresh().aShutGateIsToldFromAHungService(),
        () -> new GateCases(Traits.Binding.SENDER).aScriptGetsThroughAndAStrangerDoesNot());
  }

  private static void together(ThrowingCallable... cases) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(3, Daemons.named("case"));
    List<Future<?>> ends = new ArrayList<>();
    for (ThrowingCallable one : cases) {
      ends.add(threads.submit(() -> assertThatCode(one).doesNotThrowAnyException()));
    }
    for (Future<?> end : ends) {
      end.get();
    }
  }

  private void aStandbyLeavesNothingBehind() throws Exception {
    sh("nft add table inet theirs");
    netfence.trial();
    HAService rival = Netfence.around(echo, "other", "m", Set.of(), LIMIT);
    assertThatThrownBy(rival.ability(Netfence.class).orElseThrow()::start)
        .hasMessageContaining("gates the same port");
    activate(LONG);
    service.transitionToStandby(1, null, LIMIT);
    netfence.stop();
    assertThat(sh("nft list tables")).isEqualTo("table inet theirs");
  }

  private void aReplyAfterTheLeaseIsNeverDelivered() throws Exception {
    try (ServerSocket listener = new ServerSocket(echo.port + 1)) {
      activate(LONG);
      Socket[] clients = {connect("127.0.0.1", echo.port + 1), connect("::1", echo.port + 1)};
      Socket[] servers = {listener.accept(), listener.accept()};
      grant(LONG);
      assertThat(hooks()).as("a renewal's shortcut").contains("@timers");
      activate(SHORT);
      awaitTheEnd();
      for (Socket server : servers) {
        server.getOutputStream().write(1);
      }
      service.transitionToStandby(1, null, LIMIT);
      assertThat(answers()).as("a standby answers").isTrue();
      for (Socket client : clients) {
        client.getOutputStream().write(1);
        assertThatThrownBy(client.getInputStream()::read).isInstanceOf(SocketException.class);
      }
    }
  }

  private void aClientThatWasResetLeavesNoConnectionBehind() throws Exception {
    activate(LONG);
    Socket idle = connect("127.0.0.1", echo.port);
    assertThat(echoes(idle)).isTrue();
    List<String> ends = new ArrayList<>();
    List<Socket> clients = List.of(connect("127.0.0.1", echo.port), connect("::1", echo.port));
    for (Socket client : clients) {
      assertThat(echoes(client)).isTrue();
      ends.add(client.getLocalSocketAddress().toString());
    }
    activate(SHORT);
    until(() -> BootClock.now() > end + 10);
    for (Socket client : clients) {
      assertThatThrownBy(() -> echoes(client)).isInstanceOf(SocketException.class);
    }
    grant(LONG);
    service.poll(LIMIT);
    until(
        () ->
            echo.connections.stream()
                .noneMatch(served -> ends.contains(served.getRemoteSocketAddress().toString())));
    assertThat(echoes(idle)).as("a client that was not reset").isTrue();
  }

  private void anIdleClientHearsOfItsDismissal() throws Exception {
    Socket[] clients = {connect("127.0.0.1", echo.port), connect("::1", echo.port)};
    for (Socket client : clients) {
      assertThat(echoes(client)).isTrue();
    }
    activate(SHORT);
    awaitTheEnd();
    echo.hangUp();
    for (Socket client : clients) {
      try {
        assertThat(client.getInputStream().read()).isEqualTo(-1);
      } catch (SocketException expected) {
        // Its acknowledgement of the close was answered with a reset.
      }
    }
  }

  private void aGrantThatIsHeldUpGivesNoTime() throws Exception {
    activate(SHORT);
    awaitTheEnd();
    String nfts = sh("cat /proc/" + ProcessHandle.current().pid() + "/task/*/children");
    String signal = "for p in %s; do [ \"$(cat /proc/$p/comm)\" != nft ] || kill -%s $p; done";
    sh(signal.formatted(nfts, "STOP"));
    new ProcessBuilder("sh", "-c", "sleep 1.2; " + signal.formatted(nfts, "CONT")).start();
    assertThatThrownBy(() -> grant(1000)).isInstanceOf(ServiceRefusedException.class);
    assertThat(answers()).isFalse();
    grant(LONG);
    assertThat(answers()).as("with a grant that is in time").isTrue();
  }

  private void aFlushIsMendedByTheNextGrant() throws Exception {
    activate(SHORT);
    sh("nft flush ruleset");
    grant(SHORT);
    awaitTheEnd();
  }

  private void aFlushIsMendedByAPoll() throws Exception {
    activate(LONG);
    sh("nft flush ruleset");
    until(
        () -> {
          service.poll(LIMIT);
          return sh("nft list ruleset").contains("@timers");
        });
  }

  private void emptiedChainsAreFilledAgain() throws Exception {
    activate(LONG);
    sh("nft list tables | while read -r table; do nft flush $table; done");
    until(
        () -> {
          service.poll(LIMIT);
          String rules = sh("nft list ruleset");
          return rules.contains("@timers") && rules.contains("jump lease");
        });
  }

  private void theNextSidecarTakesItOverAndAddsNoTime() throws Exception {
    activate(2 * SHORT);
    netfence.stop();
    HAService next = Netfence.around(echo, "c", "m" + echo.port, Set.of(), LIMIT);
    next.ability(Netfence.class).orElseThrow().start();
    next.poll(LIMIT);
    awaitTheEnd();
    until(() -> !next.poll(LIMIT).role().mayAct() && answers());
  }

  private void aRestartFindsItShutAndAnIdleCloseDoesNot() throws Exception {
    activate(LONG);
    echo.hangUp();
    Socket client = connect("127.0.0.1", echo.port);
    assertThat(echoes(client)).isTrue();
    service.poll(LIMIT);
    until(() -> echo.connections.size() == 2);
    echo.connections.remove(1).close();
    assertThat(echoes(client)).isTrue();
    assertThat(answers()).isTrue();

    // No answer reaches the sidecar, so this is the kernel's doing.
    until(() -> echo.connections.size() == 2);
    grant(LONG);
    synchronized (echo) {
      echo.restart();
      assertThat(sh(stranger())).isEmpty();
    }
    until(() -> !service.poll(LIMIT).role().mayAct() && answers());
    assertThatThrownBy(() -> grant(LONG)).isInstanceOf(ServiceRefusedException.class);
  }

  private void anAdoptedProcessIsStillWatched() throws Exception {
    activate(LONG);
    service.poll(LIMIT);
    until(
        () -> sh("nft list chain inet zkfc/c/m%d/%<d wire".formatted(echo.port)).contains("goto"));
    activate(LONG);
    echo.restart();
    until(() -> service.status(LIMIT).obstacle() != null);
  }

  private void onlyAStepDownInTheEpochOpensIt() throws Exception {
    activate(SHORT);
    service.transitionToStandby(0, null, LIMIT);
    awaitTheEnd();
    assertThat(service.status(LIMIT).obstacle()).contains("netfence has shut its port");
    until(() -> service.poll(LIMIT).obstacle() == null);
    assertThat(answers()).isTrue();
  }

  private void aStepDownThatChangesNothingLeavesItShut() throws Exception {
    activate(SHORT);
    echo.obeys = false;
    service.transitionToStandby(1, null, LIMIT);
    awaitTheEnd();
    echo.obeys = true;
    service.transitionToStandby(1, null, LIMIT);
    assertThat(answers()).isTrue();
  }

  private void aReplacedProcessKeepsNoClient(String next) throws Exception {
    echo.instance = next.isEmpty() ? "" : "first";
    activate(LONG);
    String twice = "exec 3<>/dev/tcp/%s/%d; for i in 1 2; do echo x >&3; head -n1 <&3; read; done";
    List<Process> clients = new ArrayList<>();
    for (String host : List.of("127.0.0.1", "::1")) {
      Process client = new ProcessBuilder("bash", "-c", twice.formatted(host, echo.port)).start();
      assertThat(client.inputReader().readLine()).isEqualTo("x");
      clients.add(client);
    }
    echo.replace(next);
    service.transitionToStandby(1, null, LIMIT);
    assertThat(answers()).as("the new process answers").isTrue();
    activate(LONG);
    grant(LONG);
    assertThat(hooks()).as("a shortcut past the barred connections").doesNotContain("@timers");
    service.transitionToStandby(1, null, LIMIT);
    netfence.stop();
    for (Process client : clients) {
      client.getOutputStream().close();
      assertThat(client.inputReader().readLine()).as("the old process's answer").isNull();
    }
  }

  private void aClientOnTheSidecarsPortIsAStranger() throws Exception {
    netfence.stop();
    InetSocketAddress server = new InetSocketAddress(InetAddress.getLoopbackAddress(), echo.port);
    try (Nft nft = new Nft();
        Socket own = connect("127.0.0.1", echo.port);
        Socket stranger = new Socket()) {
      stranger.bind(new InetSocketAddress("127.0.0.2", own.getLocalPort()));
      stranger.connect(server);
      PortGate gate = new PortGate(nft, "shared", Set.of(echo.port));
      gate.admit(List.of(new Flow((InetSocketAddress) own.getLocalSocketAddress(), server)));
      gate.shut(Tenant.of(1, "", 0));
      assertThat(echoes(own)).isTrue();
      assertThatThrownBy(() -> echoes(stranger)).isInstanceOf(SocketException.class);
      gate.open();
      gate.shut(Tenant.of(1, "", 0));
      assertThatThrownBy(() -> echoes(own)).isInstanceOf(SocketException.class);
    }
  }

  private void aMemberGetsInAndItsHostOnlyAfterAStepDownInTheEpoch(String host) throws Exception {
    netfence.stop();
    InetSocketAddress server = new InetSocketAddress(InetAddress.getAllByName(host)[0], echo.port);
    try (Nft nft = new Nft();
        Socket member = Door.socket();
        Socket narrow = new Socket();
        Socket onItsPort = Door.socket()) {
      PortGate gate = new PortGate(nft, "door" + echo.port, Set.of(echo.port));
      Tenant first = Tenant.of(256, "", BootClock.now() + LONG);
      gate.runUntil(first);
      gate.runUntil(first);
      gate.shut(first);
      Door.invite(server, 255, (int) LIMIT.toMillis());
      narrow.setReceiveBufferSize(1);
      onItsPort.setReceiveBufferSize(1 << 16);
      for (Socket client : List.of(member, narrow, onItsPort)) {
        client.connect(server);
        client.getOutputStream().write(7);
      }
      assertThat(member.getInputStream().read()).isEqualTo(7);
      for (Socket stranger : List.of(narrow, onItsPort)) {
        assertThatThrownBy(stranger.getInputStream()::read).isInstanceOf(SocketException.class);
      }

      Door.invite(server, 256, (int) LIMIT.toMillis());
      Socket replica = connect(host, echo.port);
      assertThat(echoes(replica)).isTrue();

      Tenant second = Tenant.of(512, "", first.until());
      gate.runUntil(second);
      gate.shut(second);
      Door.invite(server, 257, (int) LIMIT.toMillis());
      for (Socket client : List.of(replica, connect(host, echo.port))) {
        assertThatThrownBy(() -> echoes(client)).isInstanceOf(SocketException.class);
      }
    }
  }

  private void aShutGateIsToldFromAHungService() throws Exception {
    try (ServerSocket hung = new ServerSocket(0)) {
      var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), hung.getLocalPort());
      assertThat(Netfence.shutLeftover("c", "m", address)).isEmpty();
    }
    activate(SHORT);
    netfence.stop();
    awaitTheEnd();
    sh(
        "nft delete table "
            + Netfence.shutLeftover("c", "m" + echo.port, echo.address()).orElseThrow());
    assertThat(answers()).isTrue();
  }

  private void aScriptGetsThroughAndAStrangerDoesNot() throws Exception {
    activate(SHORT);
    awaitTheEnd();
    echo.script = () -> sh(stranger()) + "," + sh(ask());
    assertThat(service.status(LIMIT).instance()).isEqualTo(",x");
  }

  private String hooks() throws IOException {
    return sh(
        "for c in input output; do nft list chain inet zkfc/c/m%d/%<d $c; done"
            .formatted(echo.port));
  }

  private String ask() {
    return "bash -c 'exec 2>&- 3<>/dev/tcp/127.0.0.1/%d; echo x >&3; head -n1 <&3' || :"
        .formatted(echo.port);
  }

  /** No descendant of this process. */
  private String stranger() {
    return "setsid -f " + ask().replace(" || :", " | cat");
  }

  private void activate(long millis) throws IOException {
    try (Activation activation = service.prepareActivation(LIMIT)) {
      end = activation.identified().clock() + millis;
      activation.transitionToActive(1, OptionalLong.of(end), LIMIT);
    }
  }

  private void awaitTheEnd() {
    // One tick of the kernel's clock.
    until(() -> BootClock.now() > end + 10);
    // A sidecar whose first poll comes this late has it stand by, and then opens the gate.
    assertThat(answers() && echo.role.mayAct()).as("answers after its lease").isFalse();
  }

  private void grant(long millis) throws IOException {
    end = BootClock.now() + millis;
    service.ability(HAService.TakesGrants.class).orElseThrow().grant(1, echo.instance, end, LIMIT);
  }

  private boolean answers() {
    try (Socket client = connect("127.0.0.1", echo.port)) {
      return echoes(client);
    } catch (IOException e) {
      assertThat(e)
          .as("a client is refused, and does not hang")
          .isInstanceOf(SocketException.class);
      return false;
    }
  }

  private static boolean echoes(Socket client) throws IOException {
    client.getOutputStream().write(7);
    return client.getInputStream().read() == 7;
  }

  private static Socket connect(String host, int port) throws IOException {
    Socket client = new Socket(host, port);
    client.setSoTimeout((int) LIMIT.toMillis());
    return client;
  }

  static void until(Callable<Boolean> condition) {
    await()
        .dontCatchUncaughtExceptions()
        .atMost(LIMIT)
        .pollInterval(Duration.ofMillis(20))
        .until(condition);
  }

  private static String sh(String script) throws IOException {
    Process shell = new ProcessBuilder("sh", "-c", script).start();
    return new String(shell.getInputStream().readAllBytes(), UTF_8).strip();
  }
}
