package org.zkfc.status;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.zkfc.status.Fixtures.member;
import static org.zkfc.status.Fixtures.report;

import com.codahale.metrics.Gauge;
import com.codahale.metrics.MetricRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.core.report.ControllerStatus;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.elector.Snapshot;
import org.zkfc.elector.state.History;
import org.zkfc.elector.state.HistoryEntry;
import org.zkfc.health.Role;
import org.zkfc.metrics.Figure;

class StatusServerTest {
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private static final class Source implements StatusSource {
    final long start = System.nanoTime();
    volatile StatusReport report = report(Role.STANDBY, true, false, "following b");
    volatile Duration waitLeft = Duration.ZERO;
    volatile boolean turning = true;
    volatile Consumer<ControllerStatus> subscriber;
    volatile boolean serviceAnswers = true;
    volatile History history = History.EMPTY;

    private volatile long askedAt = start;

    boolean isLeftAlone() {
      return System.nanoTime() - askedAt > Duration.ofMillis(500).toNanos();
    }

    private ControllerStatus polledAt(long instant) {
      askedAt = System.nanoTime();
      long staleAt = turning ? start + Duration.ofHours(1).toNanos() : start;
      return new ControllerStatus(report, instant, start + waitLeft.toNanos(), staleAt, 0);
    }

    @Override
    public ControllerStatus controllerStatus() {
      return polledAt(start);
    }

    @Override
    public ControllerStatus freshControllerStatus(Duration limit) {
      return polledAt(serviceAnswers ? System.nanoTime() : start);
    }

    @Override
    public void subscribe(Consumer<ControllerStatus> watchers) {
      subscriber = watchers;
    }

    @Override
    public Snapshot snapshot() {
      return Snapshot.unreachable("no <connection>");
    }

    @Override
    public History history() {
      return history;
    }
  }

  private final Source source = new Source();
  private final MetricRegistry metrics = new MetricRegistry();
  private final List<Socket> greedy = new ArrayList<>();
  private StatusServer server;
  private int port;
  private Member self;

  @BeforeEach
  void start() throws IOException {
    server = StatusServer.bind(InetSocketAddress.createUnresolved("127.0.0.1", 0), null);
    port = server.address().getPort();
    self = member("orders", "a", port);
    List<Member> members = List.of(self, member("orders", "b", 1));
    Setup setup = Fixtures.setup(members);
    server.serve(() -> setup, () -> false, source, metrics);
  }

  @AfterEach
  void stop() throws IOException {
    for (Socket socket : greedy) {
      socket.close();
    }
    server.close();
  }

  private Socket watch(String query) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setSoTimeout((int) PATIENCE.toMillis());
    socket.getOutputStream().write(("GET /watch" + query + " HTTP/1.1\r\n\r\n").getBytes(UTF_8));
    return socket;
  }

  private static String replyTo(Socket watch) throws IOException {
    try (watch) {
      return new String(watch.getInputStream().readAllBytes(), UTF_8);
    }
  }

  @Test
  void aWatchIsHeldUntilTheMemberServes() throws IOException {
    assertThat(replyTo(watch(""))).contains("\"serving\":0", "following b");
    assertThat(replyTo(watch("?serving=x"))).startsWith("HTTP/1.1 400");
    Socket held = watch("?serving=0");
    held.setSoTimeout(100);
    assertThatThrownBy(() -> held.getInputStream().read())
        .isInstanceOf(SocketTimeoutException.class);
    held.setSoTimeout((int) PATIENCE.toMillis());
    source.report = report(Role.ACTIVE, true, true, "active");
    source.subscriber.accept(source.controllerStatus());
    assertThat(replyTo(held)).contains("\"serving\":7");
  }

  @Test
  void watchesBeyondTheLimitAreNotHeldAndPeersAreStillAnswered() throws IOException {
    List<Socket> watches = new ArrayList<>();
    for (int i = 0; i < Watchers.MAX_HELD + 50; i++) {
      watches.add(watch("?serving=0"));
      if (i % 10 == 0) {
        assertThat(PeerClient.ask(self, false, PATIENCE).id()).isEqualTo("a");
      }
    }
    assertThat(replyTo(watches.remove(watches.size() - 1))).contains("\"serving\":0");
    source.report = report(Role.ACTIVE, true, true, "active");
    for (Socket watch : watches) {
      assertThat(replyTo(watch)).startsWith("HTTP/1.1 200");
    }
  }

  private String call(String methodAndPath) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.setSoTimeout((int) PATIENCE.toMillis());
      String request = methodAndPath + " HTTP/1.1\r\nConnection: close\r\n\r\n";
      socket.getOutputStream().write(request.getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  private int code(String methodAndPath) throws IOException {
    return Integer.parseInt(call(methodAndPath).substring(9, 12));
  }

  @ParameterizedTest
  @CsvSource({
    // role, healthy, holding, turning: /active, /standby, /health
    "ACTIVE,     true,  true,  true,  200, 503, 200",
    "ACTIVE,     true,  false, true,  503, 503, 200",
    "ACTIVE,     false, true,  true,  503, 503, 200",
    "ACTIVE,     true,  true,  false, 503, 503, 503",
    "RECOVERING, true,  true,  true,  503, 503, 200",
    "STANDBY,    true,  false, true,  503, 200, 200",
    "STANDBY,    false, false, true,  503, 503, 200",
    "STANDBY,    true,  false, false, 503, 503, 503",
  })
  void answersLoadBalancers(
      Role role, boolean healthy, boolean holding, boolean turning, int active, int standby, int up)
      throws IOException {
    source.report = report(role, healthy, holding, "why");
    source.turning = turning;

    assertThat(List.of(code("GET /active"), code("HEAD /standby"), code("GET /health")))
        .containsExactly(active, standby, up);
    assertThat(code("GET /ready")).isEqualTo(Math.min(active, standby));
  }

  @ParameterizedTest
  @CsvSource({
    // role, holding, turning
    "ACTIVE,  true,  true,  200",
    "ACTIVE,  false, true,  504",
    "ACTIVE,  true,  false, 504",
    "STANDBY, false, true,  503",
  })
  void tellsABalancerThatAsksWhenItDoesNotKnow(
      Role role, boolean holding, boolean turning, int code) throws IOException {
    source.report = report(role, true, holding, "why");
    source.turning = turning;

    assertThat(code("GET /active?definite")).isEqualTo(code);
  }

  @Test
  void aStandbyThatIsNotReplicatingSaysSo() throws IOException {
    source.report = report(Role.STANDBY, true, false, "following b", "its link is down");

    assertThat(call("GET /standby?reads")).contains(" 503 ");
    assertThat(call("GET /standby")).contains(" 503 ").endsWith("\r\n\r\nits link is down\n");
    assertThat(call("GET /cluster"))
        .contains("\"candidate\":false,\"whyNotCandidate\":\"its link is down\"");
  }

  @Test
  void aStuckSidecarCouldNotTakeOver() throws IOException {
    assertThat(call("GET /metrics")).containsPattern("fit_standbys.* 1.0");
    source.turning = false;

    assertThat(PeerClient.ask(self, false, PATIENCE).whyNotCandidate()).contains("stuck");
    assertThat(call("GET /metrics")).containsPattern("fit_standbys.* 0.0");
  }

  @Test
  void aPeerReadsTheReportThatWasServed() throws IOException {
    assertThat(PeerClient.ask(self, false, PATIENCE)).isEqualTo(source.report);
    assertThat(call("GET /status")).contains("\"active\":null", "application/json");
  }

  @Test
  void theWaitIsWhatRemainsOfIt() throws IOException {
    source.waitLeft = Duration.ofMinutes(10);

    assertThat(PeerClient.ask(self, false, PATIENCE).waitMillis()).isBetween(300_000L, 599_999L);
  }

  @Test
  void aFreshAnswerNeverRestsOnAnOlderPoll() throws IOException {
    assertThat(PeerClient.ask(self, true, PATIENCE)).isEqualTo(source.report);

    source.serviceAnswers = false;
    assertThatThrownBy(() -> PeerClient.ask(self, true, PATIENCE))
        .hasMessageContaining("has not answered a fresh poll");
  }

  @Test
  void aPeerTakesNoAnswerFromAnotherMemberOrCluster() {
    assertThatThrownBy(() -> PeerClient.ask(member("orders", "b", port), false, PATIENCE))
        .hasMessageContaining("it is member a, not b");
    assertThatThrownBy(() -> PeerClient.ask(member("billing", "a", port), false, PATIENCE))
        .hasMessageContaining("belongs to cluster orders, not to billing");
  }

  @Test
  void servesOnlyItsPathsAndOnlyToRead() throws IOException {
    assertThat(call("POST /active")).contains(" 405 ", "GET, HEAD");
    assertThat(code("GET /active/x")).isEqualTo(404);
    assertThat(call("HEAD /status")).contains(" 200 ").endsWith("\r\n\r\n");
  }

  @Test
  void foreignTextStaysText() throws IOException {
    source.report = report(Role.STANDBY, true, false, "<script>&\u001b[2J");
    source.history =
        History.EMPTY.plus(HistoryEntry.note(0, 7, HistoryEntry.Kind.RESIGNED, "<b>", "<img>"));

    assertThat(call("GET /")).contains("default-src 'none'").doesNotContain("unsafe-", "<img");
    assertThat(call("GET /cluster"))
        .contains("application/json", "nosniff", "<script>&", "no <connection>")
        .doesNotContain("\u001b");
    assertThat(call("GET /standby")).doesNotContain("\u001b");
    assertThat(call("GET /history")).contains("\"cause\":\"<img>\"", "\"previous\":null");
  }

  @Test
  void servesTheRegistryToPrometheus() throws IOException {
    metrics.counter(Figure.FENCE_ATTEMPTS_TOTAL.named("my.Fence\"\n", "failure")).inc(2);
    metrics.counter(Figure.FENCE_ATTEMPTS_TOTAL.named("kill", "success"));
    metrics.register(Figure.DOWNTIME_SECONDS_TOTAL.named(), (Gauge<Double>) () -> 1.5);
    metrics.timer(Figure.PROBE_DURATION_SECONDS.named()).update(Duration.ofMillis(250));

    assertThat(call("GET /metrics").replace("ha_cluster=\"orders\",member=\"a\"", "").lines())
        .containsOnlyOnce("# TYPE zkfc_fence_attempts_total counter")
        .contains(
            "zkfc_fence_attempts_total{,method=\"my_Fence__\",outcome=\"failure\"} 2.0",
            "# TYPE zkfc_downtime_seconds_total counter",
            "zkfc_downtime_seconds_total{} 1.5",
            "zkfc_probe_duration_seconds{,quantile=\"0.5\"} 0.25");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "GET /sta", "GET /status HTTP/1.1\r\nContent-Length: 9\r\n\r\n"})
  void stalledClientsDoNotKeepAPeerWaiting(String sent) throws IOException {
    List<Socket> stalled = new ArrayList<>();
    try {
      for (int i = 0; i < 200; i++) {
        stalled.add(new Socket(InetAddress.getLoopbackAddress(), port));
        stalled.get(i).getOutputStream().write(sent.getBytes(UTF_8));
      }

      assertThat(PeerClient.ask(self, true, PATIENCE)).isEqualTo(source.report);
      assertThat(stalled).as("answered before they timed out").anyMatch(StatusServerTest::isOpen);
    } finally {
      for (Socket socket : stalled) {
        socket.close();
      }
    }
  }

  /** Each sends its request many times over, and reads nothing. */
  private void connectGreedyReaders(int count, String request) throws IOException {
    for (int i = 0; i < count; i++) {
      Socket socket = new Socket();
      greedy.add(socket);
      socket.setReceiveBufferSize(1024);
      socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
      socket.getOutputStream().write((request + "\r\n\r\n").repeat(100).getBytes(UTF_8));
    }
  }

  private void assertMembersAndBalancersAreAnswered() throws IOException {
    for (int i = 0; i < 20; i++) {
      assertThat(PeerClient.ask(self, true, Duration.ofSeconds(5))).isEqualTo(source.report);
      assertThat(code("GET /active")).isEqualTo(200);
    }
    assertThat(Thread.getAllStackTraces().keySet())
        .filteredOn(thread -> thread.getName().startsWith("status-server"))
        .hasSizeBetween(1, RequestThreads.MAX_THREADS);
  }

  @Test
  void readersThatPipelineMetricsGetOneAnswerEachAndTakeTurns() throws IOException {
    source.report = report(Role.ACTIVE, true, true, "active");
    CountDownLatch slow = new CountDownLatch(1);
    AtomicInteger scrapes = new AtomicInteger();
    Gauge<Integer> gauge =
        () -> {
          int count = scrapes.incrementAndGet();
          await().atMost(PATIENCE).pollDelay(Duration.ZERO).until(() -> slow.getCount() == 0);
          return count;
        };
    metrics.register(Figure.ACTIVE.named(), gauge);

    connectGreedyReaders(200, "GET /metrics HTTP/1.1");

    await().atMost(PATIENCE).until(() -> scrapes.get() > 0);
    assertMembersAndBalancersAreAnswered();
    assertThat(code("GET /history")).isEqualTo(429);
    assertThat(scrapes).hasValue(1);
    slow.countDown();
    await().atMost(PATIENCE).until(() -> code("GET /history") == 200);
    assertThat(scrapes).hasValueLessThanOrEqualTo(200);
  }

  /** An answer this long fills a connection's buffers after a few requests. */
  @Test
  void membersThatNeverReadLoseTheirConnections() throws IOException {
    source.report = report(Role.ACTIVE, true, true, "x".repeat(60_000));

    String request = "GET /status HTTP/1.1\r\nZkfc-Cluster: orders";
    connectGreedyReaders(1, request);
    await().atMost(PATIENCE).until(() -> sendingThreads() > 0 && source.isLeftAlone());

    connectGreedyReaders(200, request);

    assertMembersAndBalancersAreAnswered();
    await().atMost(PATIENCE).until(source::isLeftAlone);
    assertThat(sendingThreads()).isLessThan(RequestThreads.MAX_AWAITING_CLIENT);
  }

  private static long sendingThreads() {
    return Thread.getAllStackTraces().values().stream()
        .filter(stack -> Arrays.toString(stack).contains("StatusServer.send"))
        .count();
  }

  @Test
  void onlyAMemberKeepsItsConnection() throws IOException {
    String last = "GET /health HTTP/1.1\r\n\r\nGET /active";

    assertThat(call("GET /status HTTP/1.1\r\nZkfc-Cluster: orders\r\n\r\n" + last))
        .contains("application/json")
        .endsWith("the control loop is turning\n");
  }

  private static boolean isOpen(Socket socket) {
    try {
      socket.setSoTimeout(1);
      return socket.getInputStream().read() >= 0;
    } catch (IOException e) {
      return e instanceof SocketTimeoutException;
    }
  }
}
