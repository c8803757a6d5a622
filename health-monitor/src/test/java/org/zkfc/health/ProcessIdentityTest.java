package org.zkfc.health;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;
import static org.zkfc.health.FakeService.standby;
import static org.zkfc.health.ProcessState.EXITED;
import static org.zkfc.health.ProcessState.RUNNING;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The monitor against real processes and the real /proc. */
@EnabledOnOs(OS.LINUX)
@Timeout(90)
class ProcessIdentityTest {
  private static final String HOST = "127.0.0.1";
  private static final Duration LONG = Duration.ofSeconds(30);

  private final BlockingQueue<HealthReport> reports = new LinkedBlockingQueue<>();
  private final List<AutoCloseable> started = new ArrayList<>();

  @AfterEach
  void stop() throws Exception {
    for (AutoCloseable each : started) {
      each.close();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {HOST, "0.0.0.0"})
  void killsTheProcessOnThePort(String bound) throws Exception {
    ListeningProcess server = listen(bound, 0);
    HealthMonitor monitor = watch(new FakeService(HOST, server.port));
    String process = reports.take().process();

    assertThat(process).contains("/" + server.handle.pid() + "@");
    assertThat(monitor.processOf(standby("one"))).isEqualTo(process);
    assertThat(monitor.processOf(standby("two"))).isNull();
    assertThat(monitor.awaitExit(process, Duration.ofMillis(20))).isEqualTo(RUNNING);

    monitor.kill(process, LONG);

    assertThat(monitor.awaitExit(process, Duration.ZERO)).isEqualTo(EXITED);
    assertThat(monitor.processOf(standby("one"))).isNull();
    assertThat(server.handle.onExit()).succeedsWithin(LONG);
  }

  @Test
  void aClosedPortIsNotAnExit() throws Exception {
    ListeningProcess server = listen(HOST, 0);
    HealthMonitor monitor = watch(new FakeService(HOST, server.port));
    String process = reports.take().process();

    server.closePort();

    assertThat(monitor.awaitExit(process, Duration.ofMillis(100))).isEqualTo(RUNNING);
    monitor.kill(process, LONG);
    assertThat(server.handle.onExit()).succeedsWithin(LONG);
  }

  @Test
  void aZombieHasExited() throws Exception {
    ListeningProcess server =
        listen(HOST, 0, "sh", "-c", "exec 3<&0; \"$@\" <&3 & exec sleep 90", "never-reaps");
    HealthMonitor monitor = watch(new FakeService(HOST, server.port));
    String process = reports.take().process();

    server.handle.destroyForcibly();

    // The monitor sees the exit sooner, while the kernel is still tearing the process down.
    await().atMost(LONG).until(() -> ProcFs.SYSTEM.stat(server.handle.pid()).dead());
    assertThat(monitor.awaitExit(process, Duration.ZERO)).isEqualTo(EXITED);
    assertThat(Files.readString(Path.of("/proc/" + server.handle.pid() + "/stat"))).contains(") Z");
  }

  @Test
  void aRestartedSidecarSeesTheExitButKillsOnlyWhatHoldsItsOwnPort() throws Exception {
    ListeningProcess server = listen(HOST, 0);
    watch(new FakeService(HOST, server.port));
    String process = reports.take().process();
    HealthMonitor elsewhere = unstarted(new FakeService(HOST, listen(HOST, 0).port));

    assertThatIOException()
        .isThrownBy(() -> elsewhere.kill(process, LONG))
        .withMessageContaining("has not seen");
    assertThat(elsewhere.awaitExit(process, Duration.ZERO)).isEqualTo(RUNNING);

    unstarted(new FakeService(HOST, server.port)).kill(process, LONG);

    // Only the monitor that knows the process sees its exit before the kernel closes the port.
    assertThat(elsewhere.awaitExit(process, LONG)).isEqualTo(EXITED);
  }

  @Test
  void aRestartDuringTheLookUpBindsNothing() throws Exception {
    FakeService service = new FakeService(HOST, listen(HOST, 0).port);
    service.answer = call -> standby(call == 1 ? "one" : "two");
    HealthMonitor monitor = watch(service);

    assertThat(reports.take().process()).isNull();
    assertThat(monitor.processOf(standby("one"))).isNull();
    monitor.pollNow();
    assertThat(reports.take().process()).isNotNull();
  }

  @Test
  void withNoInstanceTheProcessFollowsThePort() throws Exception {
    ListeningProcess old = listen(HOST, 0);
    FakeService service = new FakeService(HOST, old.port);
    service.answer = call -> standby("");
    HealthMonitor monitor = watch(service);
    String lingering = reports.take().process();

    old.closePort();
    assertThat(monitor.processOf(standby(""))).isNull();
    ListeningProcess successor = listen(HOST, old.port);
    String process;
    do {
      monitor.pollNow();
      process = reports.take().process();
    } while (process == null || process.equals(lingering));

    assertThat(process).contains("/" + successor.handle.pid() + "@");
    assertThat(monitor.awaitExit(lingering, Duration.ZERO)).isEqualTo(RUNNING);
  }

  private ListeningProcess listen(String host, int port, String... wrapper) throws IOException {
    ListeningProcess server = new ListeningProcess(host, port, wrapper);
    started.add(server);
    return server;
  }

  private HealthMonitor unstarted(FakeService service) {
    return new HealthMonitor(service, Duration.ofHours(1), LONG, reports::add);
  }

  private HealthMonitor watch(FakeService service) {
    HealthMonitor monitor = unstarted(service);
    started.add(0, monitor);
    monitor.start();
    return monitor;
  }
}
