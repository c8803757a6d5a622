package org.zkfc.health;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.zkfc.health.FakeService.standby;
import static org.zkfc.health.ProcessState.EXITED;
import static org.zkfc.health.ProcessState.RUNNING;
import static org.zkfc.health.ProcessState.UNKNOWN;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a test cannot arrange in the real /proc, in a folder laid out like it. Kills nothing. */
class ProcessTrackerTest {
  private static final String BOOT = "11111111-2222-3333-4444-555555555555";
  private static final String HOST = "127.0.0.1";
  private static final long SELF = ProcessHandle.current().pid();
  private static final long PID = SELF + 1;

  @TempDir Path root;
  private ProcessTracker tracker;

  /** It never refuses, so that the folder alone decides. */
  private ServerSocket port;

  @BeforeEach
  void layOut() throws IOException {
    port = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    Files.createDirectories(root.resolve(SELF + "/ns"));
    Files.createSymbolicLink(root.resolve("self"), Path.of(Long.toString(SELF)));
    Files.createSymbolicLink(root.resolve("self/ns/pid"), Path.of("pid:[42]"));
    stat(SELF, "java", "S", 1, 1);
    write("self/mounts", "proc /proc proc rw 0 0\n");
    write("sys/kernel/random/boot_id", BOOT + "\n");
    closePorts();
    tracker = newTracker();
  }

  @AfterEach
  void closePort() throws IOException {
    port.close();
  }

  @ParameterizedTest
  @CsvSource({
    "127.0.0.1, 127.0.0.1, 0.0.0.0",
    "127.0.0.1, 0.0.0.0, ::",
    "127.0.0.1, ::, 127.0.0.2",
    "::1, ::1, ::",
    "::1, ::, 0.0.0.0"
  })
  void takesTheSocketThatTheKernelWouldChoose(String host, String chosen, String other)
      throws IOException {
    listen(other, 1);
    listen(chosen, 2);
    hold(PID, "other", 1);
    hold(PID + 1, "service", 2);

    assertThat(owner(host).toString()).isEqualTo(BOOT + "/42/0/" + (PID + 1) + "@500/2");
  }

  @Test
  void anotherHostsServiceIsNotOurWildcardListener() throws IOException {
    listen("0.0.0.0", 1);
    hold(PID, "service", 1);

    assertThatIOException()
        .isThrownBy(() -> owner("192.0.2.77"))
        .withMessageContaining("this host");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"docker-proxy", "rootlessport", "ssh", "socat", "haproxy", "nginx", "stunnel4"})
  void aForwarderIsNotTheService(String name) throws IOException {
    listen(HOST, 1);
    hold(PID, name, 1);

    assertThatIOException().isThrownBy(() -> owner(HOST)).withMessageContaining("forwarder");
  }

  @Test
  void neitherInitNorTheSidecarIsTheService() throws IOException {
    listen(HOST, 1);
    hold(PID, "service", 1);
    hold(SELF, "java", 1);
    assertThatIOException().isThrownBy(() -> owner(HOST)).withMessageContaining("sidecar itself");
    hold(1, "init", 1);
    assertThatIOException().isThrownBy(() -> owner(HOST)).withMessageContaining("process 1");
  }

  @Test
  void everySocketOfASharedPortNeedsAVisibleHolder() throws IOException {
    listen(HOST, 1);
    listen(HOST, 2);
    hold(PID, "service", 1);

    assertThatIOException().isThrownBy(() -> owner(HOST)).withMessageContaining("another user");
  }

  @Test
  void tooManyWorkersAreNotIdentifiedInPart() throws IOException {
    listen(HOST, 1);
    for (int i = 0; i <= ProcessId.MAX_TASKS; i++) {
      hold(PID + i, "worker", 1);
    }

    assertThatIOException().isThrownBy(() -> owner(HOST)).withMessageContaining("share the port");
  }

  @Test
  void everyWorkerMustBeGone() throws Exception {
    hold(PID + 1, "worker", 1);
    String process = identify();
    closePorts();

    vanish(PID);
    assertThat(state(tracker, process)).isEqualTo(RUNNING);
    vanish(PID + 1);
    assertThat(state(tracker, process)).isEqualTo(EXITED);
  }

  @Test
  void aWorkerForkedLaterShowsThroughTheSocket() throws Exception {
    String process = identify();

    vanish(PID);
    assertThat(state(tracker, process)).isEqualTo(RUNNING);
    closePorts();
    listen(HOST, 2);
    assertThat(state(tracker, process)).isEqualTo(EXITED);
  }

  @ParameterizedTest
  @CsvSource({"T, 1, 500, RUNNING", "Z, 3, 500, RUNNING", "Z, 1, 500, EXITED", "S, 1, 501, EXITED"})
  void anExitIsNoLiveThreadOrAReusedPid(String letter, int threads, long start, ProcessState state)
      throws Exception {
    String process = identify();
    closePorts();
    stat(PID, "odd) Z (name", letter, threads, start);

    assertThat(state(tracker, process)).isEqualTo(state);
  }

  @Test
  void absenceMeansNothingFromAnotherBootOrNamespace() throws Exception {
    String process = identify();
    closePorts();
    vanish(PID);

    assertThat(state(newTracker(), process)).isEqualTo(EXITED);
    for (String foreign :
        List.of(
            process.replace("1111-", "9999-"),
            process.replace("/42/0/", "/43/0/"),
            process.replace("/42/0/", "/42/7/"),
            "garbage",
            "")) {
      assertThat(state(tracker, foreign)).as(foreign).isEqualTo(UNKNOWN);
    }
  }

  @Test
  void whereProcHidesProcessesOnlyOneThatWeSawCanBeSeenToGo() throws Exception {
    write("self/mounts", "proc /proc proc rw,hidepid=invisible 0 0\n");
    String process = identify();
    closePorts();
    vanish(PID);

    assertThat(state(tracker, process)).isEqualTo(EXITED);
    assertThat(state(newTracker(), process)).isEqualTo(UNKNOWN);
  }

  @Test
  void fruitlessScansAreSpacedButANewInstanceIsScannedForAtOnce() throws IOException {
    long began = System.nanoTime();
    assertThat(tracker.lookFor(standby("one"))).isNull();
    listen(HOST, 1);
    hold(PID, "service", 1);

    boolean scanned = tracker.lookFor(standby("one")) != null;
    boolean due = System.nanoTime() - began > Duration.ofMillis(500).toNanos();
    assertThat(scanned && !due).isFalse();
    assertThat(tracker.lookFor(standby("two"))).isNotNull();
  }

  @Test
  void aProcessHasExitedOnceEveryThreadIsExitingThoughItsPortIsOpen() throws Exception {
    String process = identify();
    thread(PID, true);
    thread(PID + 5, false);
    assertThat(state(tracker, process)).isEqualTo(RUNNING);

    thread(PID + 5, true);

    assertThat(state(tracker, process)).isEqualTo(EXITED);
  }

  @Test
  void aProgramThatIsJudgedByItsPortFailsOnceOnlyAnExitingProcessListens() throws Exception {
    identify();
    thread(PID, false);
    FakeService program = new FakeService(HOST, port.getLocalPort());
    program.traits = new Traits(Traits.Binding.SENDER, false, Traits.Address.IS_THE_ROLE);
    try (ExitWatch exits = new ExitWatch(tracker, new ProcFs(root), () -> {});
        Poller poller = new Poller(program, Duration.ofMinutes(1), exits)) {
      exits.answered(poller.ask(false));

      thread(PID, true);

      assertThat(exits.look()).isTrue();
      assertThatIOException().isThrownBy(() -> poller.ask(false)).withMessageContaining("exited");
      listen(HOST, 2);
      assertThat(poller.ask(false).healthy()).as("once it has been reloaded").isTrue();
    }
  }

  @Test
  void anExitThatHasOrphanedTheChildrenIsStillLookedFor() throws Exception {
    identify();
    thread(PID, false);
    write(PID + "/task/" + PID + "/children", "");
    try (ExitWatch exits = new ExitWatch(tracker, new ProcFs(root), () -> {})) {
      exits.answered(standby("one"));
      assertThat(exits.lookGap(true)).isZero();

      thread(PID, true);

      assertThat(exits.lookGap(true)).isPositive();
    }
  }

  @Test
  void aThreadThatHasTakenOverByAnExecIsNoExit() throws Exception {
    String process = identify();
    thread(PID, true);

    write(PID + "/task/" + PID + "/stat", exiting(PID, false));

    assertThat(state(tracker, process)).isEqualTo(RUNNING);
  }

  @ParameterizedTest
  @CsvSource({
    "socket:[1], 0, 400, RUNNING",
    "socket:[2], 1000, 600, EXITED",
    ", 1000, 600, RUNNING",
    ", 1000, 400, EXITED",
    ", 1001, 600, EXITED"
  })
  void anExitingProcessLivesOnInWhateverMayHoldItsPort(
      String holds, long uid, long start, ProcessState expected) throws Exception {
    write(PID + "/status", "Uid:\t1000\t1000\n");
    String process = identify();
    thread(PID, true);
    long other = PID + 1;
    stat(other, "other", "S", 1, start);
    write(other + "/status", "Uid:\t%d\t%1$d\n".formatted(uid));
    if (holds != null) {
      Files.createSymbolicLink(
          Files.createDirectory(root.resolve(other + "/fd")).resolve("3"), Path.of(holds));
    }

    assertThat(state(tracker, process)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a worker of root's", "a master", "hidepid"})
  void whatProcHidesMayHoldThePortOfAnExitingProcess(String hidden) throws Exception {
    long other = PID + 1;
    write(PID + "/status", "Uid:\t0\t0\n");
    listen(HOST, 1);
    hold(PID, "service", 1);
    write(
        PID + "/stat",
        exiting(PID, false).replace("R 0", "R " + (hidden.equals("a master") ? other : 0)));
    tracker.confirm(tracker.lookFor(standby("one")), standby("one"));
    String process = tracker.known(standby("one"));
    stat(other, "other", "S", 1, hidden.startsWith("a worker") ? 600 : 400);
    write(other + "/status", "Uid:\t33\t33\n");
    if (hidden.equals("hidepid")) {
      write("self/mounts", "proc /proc proc rw,hidepid=invisible 0 0\n");
    }

    thread(PID, true);

    assertThat(state(tracker, process)).isEqualTo(RUNNING);
  }

  @ParameterizedTest
  @CsvSource({"0x400000, RUNNING", "0x200000, EXITED"})
  void theChildrenOfProcessTwoArePassedOverOnlyIfThatIsTheKernels(int flags, ProcessState expected)
      throws Exception {
    String process = identify();
    thread(PID, true);
    hold(PID + 1, "worker", 1);
    write("2/stat", "2 (starter) S 0 0 0 0 0 %d %s1 0 5 0\n".formatted(flags, "0 ".repeat(10)));
    write("2/task/2/children", (PID + 1) + " ");

    assertThat(state(tracker, process)).isEqualTo(expected);
  }

  private void thread(long id, boolean exiting) throws IOException {
    write(PID + "/task/" + id + "/stat", exiting(id, exiting));
    if (id == PID) {
      write(PID + "/stat", exiting(id, exiting));
    }
  }

  private static String exiting(long id, boolean exiting) {
    return "%d (a) b) R 0 0 0 0 0 %d %s1 0 500 0\n"
        .formatted(id, exiting ? 0x40000c : 0x400000, "0 ".repeat(10));
  }

  private ProcessTracker newTracker() {
    return new ProcessTracker(
        InetSocketAddress.createUnresolved(HOST, port.getLocalPort()),
        new ProcFs(root),
        HiddenHolder.Witness.NONE);
  }

  private static ProcessState state(ProcessTracker tracker, String process) throws Exception {
    return tracker.awaitExit(process, Duration.ZERO);
  }

  private ProcessId owner(String host) throws IOException {
    var address = InetSocketAddress.createUnresolved(host, port.getLocalPort());
    return PortOwner.find(address, new ProcFs(root), HiddenHolder.Witness.NONE).process();
  }

  private String identify() throws IOException {
    listen(HOST, 1);
    hold(PID, "service", 1);
    tracker.confirm(tracker.lookFor(standby("one")), standby("one"));
    return tracker.known(standby("one"));
  }

  private void closePorts() throws IOException {
    write("net/tcp", "heading\n");
    write("net/tcp6", "heading\n");
  }

  private void listen(String host, long socket) throws IOException {
    var words =
        ByteBuffer.wrap(InetAddress.getByName(host).getAddress()).order(ByteOrder.nativeOrder());
    StringBuilder hex = new StringBuilder();
    while (words.hasRemaining()) {
      hex.append("%08X".formatted(words.getInt()));
    }
    Files.writeString(
        root.resolve(host.contains(":") ? "net/tcp6" : "net/tcp"),
        "   0: %s:%04X 0:0 0A 0:0 0:0 0  1000  0 %d 1\n"
            .formatted(hex, port.getLocalPort(), socket),
        StandardOpenOption.APPEND);
  }

  private void hold(long pid, String name, long socket) throws IOException {
    stat(pid, name, "S", 1, 500);
    Path descriptors = Files.createDirectories(root.resolve(pid + "/fd"));
    Files.createSymbolicLink(descriptors.resolve("3"), Path.of("socket:[" + socket + "]"));
  }

  private void stat(long pid, String name, String state, int threads, long start)
      throws IOException {
    write(
        pid + "/stat",
        "%d (%s) %s %s%d 0 %d 0\n".formatted(pid, name, state, "0 ".repeat(16), threads, start));
  }

  private void vanish(long pid) throws IOException {
    Files.move(root.resolve(Long.toString(pid)), root.resolve("gone-" + pid));
  }

  private void write(String file, String text) throws IOException {
    Files.createDirectories(root.resolve(file).getParent());
    Files.writeString(root.resolve(file), text);
  }
}
