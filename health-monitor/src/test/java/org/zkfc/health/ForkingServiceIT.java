package org.zkfc.health;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where the interval and the timeout are an hour, whatever is seen at all is seen at once. */
@Timeout(30)
class ForkingServiceIT {
  private static final Duration NEVER = Duration.ofHours(1);

  private final BlockingQueue<HealthReport> reports = new LinkedBlockingQueue<>();
  private ForkingService service;
  private HealthMonitor monitor;
  private long pid;

  @BeforeAll
  static void needsPython() throws Exception {
    assumeTrue(
        new ProcessBuilder("sh", "-c", "command -v python3").start().waitFor() == 0,
        "python3 is missing");
  }

  @BeforeEach
  void start() throws Exception {
    service = new ForkingService();
    pid = service.start();
  }

  @AfterEach
  void stop() {
    monitor.close();
    service.close();
  }

  @Test
  void aBusyServiceGetsTheWholeTimeoutAndIsThenReportedAtTheUsualPace() throws Exception {
    Duration timeout = Duration.ofSeconds(2);
    service.tell("busy");
    long began = System.nanoTime();

    HealthReport first = watch(Duration.ofMillis(20), timeout);

    assertThat(since(began)).isGreaterThanOrEqualTo(timeout);
    assertThat(since(first.askedAt())).isGreaterThanOrEqualTo(timeout);
    for (HealthReport report : List.of(first, reports.take(), reports.take())) {
      assertThat(report.health()).isEqualTo(Health.NOT_RESPONDING);
      assertThat(report.detail()).isEqualTo("it is running a script");
    }
    assertThat(since(began)).isLessThan(timeout.multipliedBy(2));
  }

  @Test
  void aBusySpellThatPassesIsNeverReported() throws Exception {
    watch(NEVER, NEVER);
    becomeBusy();

    service.tell("idle");

    assertThat(reports.take().health()).isEqualTo(Health.HEALTHY);
  }

  @Test
  void aCrashEndsTheWaitForABusyService() throws Exception {
    watch(NEVER, NEVER);
    becomeBusy();
    service.fork("save");

    service.crash();

    assertThat(reports.take().detail()).isEqualTo("process " + pid + " has exited");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCrashDuringASaveIsSeenAndSoIsTheRestart(boolean pollIsStuck) throws Exception {
    service.keepConnections(3);
    String process = watch(NEVER, NEVER).process();
    ProcessHandle child = service.fork("save");
    if (pollIsStuck) {
      new ProcessBuilder("sh", "-c", "kill -STOP " + pid).start().waitFor();
      awaitCalls(1);
    } else {
      pollOnce();
    }

    service.crash();

    HealthReport report = next(each -> each.health() != Health.HEALTHY);
    assertThat(report.health()).isEqualTo(Health.NOT_RESPONDING);
    assertThat(report.detail()).isEqualTo("process " + pid + " has exited");
    assertThat(monitor.awaitExit(process, Duration.ZERO)).isEqualTo(ProcessState.EXITED);

    long successor = service.start();

    assertThat(next(each -> each.status() != null).process()).contains("/" + successor + "@");
    assertThat(child.isAlive()).isTrue();
  }

  @Test
  void aChildThatHadThePortOnlyAtFirstDoesNotHideTheExit() throws Exception {
    ProcessHandle child = service.fork("slow-save");
    String process = watch(NEVER, NEVER).process();
    assertThat(process).contains("," + child.pid() + "@");
    service.tell("let-go");
    while (Processes.of(service, Duration.ofSeconds(30)).size() > 1) {
      Thread.sleep(10);
    }
    assertThat(pollOnce().process()).isEqualTo(process);

    service.crash();

    next(each -> each.health() == Health.NOT_RESPONDING);
    assertThat(monitor.awaitExit(process, Duration.ZERO)).isEqualTo(ProcessState.EXITED);
  }

  @Test
  void aWorkerThatCarriesOnIsNoExit() throws Exception {
    service.fork("save");
    String process = watch(NEVER, NEVER).process();

    ProcessHandle worker = service.fork("hand-on");

    HealthReport report = next(each -> !process.equals(each.process()));
    assertThat(report.health()).isEqualTo(Health.HEALTHY);
    assertThat(report.process()).contains("/" + worker.pid() + "@");
    assertThat(Processes.same(process, report.process())).isTrue();
    assertThat(monitor.awaitExit(process, Duration.ZERO)).isEqualTo(ProcessState.RUNNING);
  }

  @Test
  void aLargeProcessThatLeavesAWorkerIsAtNoMomentOfItsTeardownAnExit() throws Exception {
    service.tell("grow");
    String process = watch(NEVER, NEVER).process();
    ProcessHandle parent = ProcessHandle.of(pid).orElseThrow();

    service.fork("hand-on");

    do {
      assertThat(monitor.awaitExit(process, Duration.ZERO)).isEqualTo(ProcessState.RUNNING);
    } while (parent.isAlive());
  }

  @Test
  void theEndOfTheFirstThreadIsNoExit() throws Exception {
    String process = watch(NEVER, NEVER).process();

    service.tell("end-first-thread");
    while (!ProcFs.SYSTEM.stat(pid).exiting()) {
      Thread.sleep(5);
    }

    assertThat(monitor.awaitExit(process, Duration.ZERO)).isEqualTo(ProcessState.RUNNING);
    service.crash();
    assertThat(monitor.awaitExit(process, Duration.ofSeconds(20))).isEqualTo(ProcessState.EXITED);
  }

  @Test
  void aServiceIsPolledAsSoonAsItListens() throws Exception {
    watch(NEVER, NEVER);
    List<Duration> delays = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      service.crash();
      next(each -> each.health() == Health.NOT_RESPONDING);
      String instance = Long.toString(service.start());
      long listening = System.nanoTime();
      next(each -> each.status() != null && each.status().instance().equals(instance));
      delays.add(Duration.ofNanos(service.firstAnswerAt(instance) - listening));
    }
    assertThat(delays.stream().sorted().toList().get(2)).isLessThan(Duration.ofMillis(60));
  }

  @Test
  void aFullServerIsLeftInPeaceAndItsCrashIsStillSeen() throws Exception {
    watch(NEVER, NEVER);
    service.tell("full");
    next(each -> each.health() == Health.LOCKED_OUT);
    while (reports.poll(300, MILLISECONDS) != null) {
      assertThat(service.calls).hasValueLessThan(12);
    }
    long turnedAway = service.tell("count");

    assertThat(reports.poll(1, SECONDS)).isNull();
    assertThat(service.tell("count")).isEqualTo(turnedAway);

    service.crash();
    assertThat(reports.take().health()).isEqualTo(Health.NOT_RESPONDING);
  }

  private HealthReport watch(Duration interval, Duration timeout) throws InterruptedException {
    monitor = new HealthMonitor(service, interval, timeout, reports::add);
    monitor.start();
    return reports.take();
  }

  private void becomeBusy() throws Exception {
    service.tell("busy");
    awaitCalls(4);
    assertThat(reports).isEmpty();
  }

  private void awaitCalls(int more) throws InterruptedException {
    int wanted = service.calls.get() + more;
    monitor.pollNow();
    while (service.calls.get() < wanted) {
      Thread.sleep(5);
    }
  }

  private HealthReport pollOnce() throws InterruptedException {
    long now = System.nanoTime();
    monitor.pollNow();
    return next(each -> each.askedAt() >= now);
  }

  private HealthReport next(Predicate<HealthReport> wanted) throws InterruptedException {
    HealthReport report = reports.take();
    while (!wanted.test(report)) {
      report = reports.take();
    }
    return report;
  }

  private static Duration since(long instant) {
    return Duration.ofNanos(System.nanoTime() - instant);
  }
}
