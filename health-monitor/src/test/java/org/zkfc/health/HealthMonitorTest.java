package org.zkfc.health;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.zkfc.health.FakeService.standby;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class HealthMonitorTest {
  private static final Duration NEVER = Duration.ofHours(1);
  private static final Duration OFTEN = Duration.ofMillis(5);

  private final BlockingQueue<HealthReport> reports = new LinkedBlockingQueue<>();
  private ServerSocket port;
  private FakeService service;
  private HealthMonitor monitor;
  private int callsAtReport;

  @BeforeEach
  void listen() throws IOException {
    port = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    port.setSoTimeout(30_000);
    service = new FakeService("127.0.0.1", port.getLocalPort());
  }

  @AfterEach
  void stop() throws IOException {
    monitor.close();
    port.close();
  }

  private void start(Duration interval) {
    monitor = new HealthMonitor(service, interval, Duration.ofMinutes(1), reports::add);
    monitor.start();
  }

  @Test
  void everyPollIsReportedSoARestartOrDemotionBetweenTwoIsSeen() throws Exception {
    ServiceStatus active = new ServiceStatus(Role.ACTIVE, true, true, "one", 7, null, null, "");
    ServiceStatus[] answers = {active, active, standby("one"), standby("two")};
    service.answer = call -> answers[Math.min(call, answers.length) - 1];
    start(OFTEN);

    for (ServiceStatus answer : answers) {
      assertThat(reports.take().status()).isEqualTo(answer);
    }
  }

  @Test
  void aPollIsDatedBeforeItWasSent() throws Exception {
    AtomicLong arrived = new AtomicLong();
    service.answer =
        call -> {
          arrived.set(System.nanoTime());
          return standby("one");
        };
    long before = System.nanoTime();
    start(NEVER);

    assertThat(reports.take().askedAt()).isBetween(before, arrived.get());
  }

  @Test
  void aServiceThatIsNotReadyIsStillHealthy() throws Exception {
    service.answer =
        call -> new ServiceStatus(Role.STANDBY, true, false, "one", 0, null, null, "safe mode");
    start(NEVER);

    assertThat(reports.take().health()).isEqualTo(Health.HEALTHY);
  }

  @Test
  void aServiceThatSaysItIsUnwellIsUnhealthyInItsOwnWords() throws Exception {
    service.answer =
        call -> new ServiceStatus(Role.ACTIVE, false, true, "one", 0, null, null, "disk full");
    start(NEVER);

    HealthReport report = reports.take();
    assertThat(report.health()).isEqualTo(Health.UNHEALTHY);
    assertThat(report.detail()).isEqualTo("disk full");
    assertThat(report.status().role()).isEqualTo(Role.ACTIVE);
  }

  @Test
  void nonsenseIsUnhealthyAndIsNotRetried() throws Exception {
    assertThat(reportOn(new ServiceRefusedException("not JSON")).health())
        .isEqualTo(Health.UNHEALTHY);
    assertThat(callsAtReport).isEqualTo(1);
  }

  @Test
  void aTimeoutIsNotRespondingAndIsNotRetried() throws Exception {
    assertThat(reportOn(new SocketTimeoutException()).health()).isEqualTo(Health.NOT_RESPONDING);
    assertThat(callsAtReport).isEqualTo(1);
  }

  @Test
  void twoQuickFailuresAreNotResponding() throws Exception {
    HealthReport report = reportOn(new IOException("connection refused"));

    assertThat(report.health()).isEqualTo(Health.NOT_RESPONDING);
    assertThat(report.detail()).isEqualTo("connection refused");
    assertThat(callsAtReport).isEqualTo(2);
  }

  @Test
  void oneClosedConnectionIsNoFailure() throws Exception {
    service.answer =
        call -> {
          if (call == 1) {
            throw new IOException("connection reset");
          }
          return standby("one");
        };
    start(NEVER);

    assertThat(reports.take().health()).isEqualTo(Health.HEALTHY);
  }

  @Test
  void silenceAfterABusyAnswerIsToldInTheServicesWords() throws Exception {
    service.answer =
        call -> {
          throw call == 1
              ? new ServiceBusyException("a script runs")
              : new SocketTimeoutException();
        };
    monitor = new HealthMonitor(service, NEVER, Duration.ofMillis(500), reports::add);
    monitor.start();

    HealthReport report = reports.take();
    assertThat(report.detail()).isEqualTo("a script runs");
    assertThat(Duration.ofNanos(System.nanoTime() - report.askedAt()))
        .isGreaterThanOrEqualTo(Duration.ofMillis(500));
  }

  @Test
  void anUnexpectedErrorFailsTheMonitor() throws Exception {
    service.answer =
        call -> {
          throw new NoClassDefFoundError("Missing");
        };
    start(OFTEN);

    HealthReport report = reports.take();
    assertThat(report.health()).isEqualTo(Health.MONITOR_FAILED);
    assertThat(report.detail()).contains("Missing");
  }

  @Test
  void requestsDuringAPollBecomeOneMorePoll() throws Exception {
    CountDownLatch inFlight = new CountDownLatch(1);
    CountDownLatch mayAnswer = new CountDownLatch(1);
    service.answer =
        call -> {
          inFlight.countDown();
          mayAnswer.await();
          return standby("one");
        };
    start(NEVER);
    inFlight.await();
    long requested = System.nanoTime();
    for (int i = 0; i < 1000; i++) {
      monitor.pollNow();
    }
    mayAnswer.countDown();

    assertThat(reports.take().askedAt()).isLessThan(requested);
    assertThat(reports.take().askedAt()).isGreaterThan(requested);
    assertThat(reports.poll(1, SECONDS)).isNull();
  }

  @Test
  void eachClosedIdleConnectionBringsAPollAndReconnectionsBackOff() throws Exception {
    long began = System.nanoTime();
    start(NEVER);
    reports.take();

    for (int i = 0; i < 3; i++) {
      port.accept().close();
      assertThat(reports.take().health()).isEqualTo(Health.HEALTHY);
    }
    assertThat(Duration.ofNanos(System.nanoTime() - began)).isGreaterThan(Duration.ofMillis(740));
  }

  @Test
  void closingTheMonitorEndsItsConnection() throws Exception {
    start(NEVER);
    try (Socket idle = port.accept()) {
      idle.setSoTimeout(30_000);
      monitor.close();
      int read;
      try {
        read = idle.getInputStream().read();
      } catch (SocketException reset) {
        read = -1;
      }
      assertThat(read).isEqualTo(-1);
    }
  }

  private HealthReport reportOn(IOException failure) throws InterruptedException {
    service.answer =
        call -> {
          throw failure;
        };
    // A poll may follow at once, as the port accepts.
    BlockingQueue<Integer> calls = new LinkedBlockingQueue<>();
    monitor =
        new HealthMonitor(
            service,
            NEVER,
            Duration.ofMinutes(1),
            report -> {
              calls.add(service.calls.get());
              reports.add(report);
            });
    monitor.start();
    callsAtReport = calls.take();
    return reports.take();
  }
}
