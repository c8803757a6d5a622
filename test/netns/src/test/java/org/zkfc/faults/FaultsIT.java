package org.zkfc.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;
import org.zkfc.rig.Command;
import org.zkfc.rig.Programs;
import org.zkfc.rig.Rig;

class FaultsIT {
  /** Its first faults include a handover, a reload, a frozen host, a kill and a power switch. */
  private static final long SEED = 3663747;

  private Rig rig;

  @BeforeEach
  void needsNamespaces(TestInfo test) throws Exception {
    rig = new Rig(test.getTestMethod().orElseThrow().getName());
    Programs.assumeInstalled("ip", "iproute2");
    Programs.assumeInstalled("nft", "nftables");
    Programs.assumeInstalled("sshd", "openssh-server");
    Programs.assumeInstalled("ssh", "openssh-client");
    Command unshare =
        Command.of("unshare", "--net", "--mount", "--pid", "--fork", "--mount-proc", "true");
    assumeTrue(rig.run(unshare).exit() == 0, "making network namespaces needs root");
  }

  @AfterEach
  void stop() {
    rig.close();
  }

  @Test
  void twoMinutesOfFaultsBreakNoPromise() throws Exception {
    assertPasses(start());
  }

  /** One fault for each check, on the set-up that has limits and a member of priority 0. */
  @Test
  void faultsOnRedisDoNoHarm() throws Exception {
    Programs.assumeInstalled("redis-server", "redis-server");
    String faults =
        String.join(
            ",",
            "isolate-host",
            "lag-one-and-crash",
            "lag-and-kill-sidecar",
            "lag-and-misconf",
            "long-reading-script-without-standbys",
            "crash-during-snapshot",
            "wrong-masterauth-and-trust-it",
            "cut-standby-from-zookeeper-and-trust-it",
            "handover");

    assertPasses(start("--service", "redis-aof", "--rounds", 1, "--only", faults));
  }

  @Test
  void theKernelKeepsTheLeaseOfRedisAndOfAFloatingIp() throws Exception {
    Programs.assumeInstalled("redis-server", "redis-server");

    assertPasses(
        start("--service", "gate", "--rounds", 1, "--only", "late-rule,lag-and-kill-sidecar"));
  }

  @Test
  void faultsOnPostgresqlLoseNoCommit() throws Exception {
    Programs.postgresql();
    String faults = "isolate-host,crash-in-promotion";

    assertPasses(start("--service", "postgresql", "--rounds", 1, "--only", faults));
  }

  @Test
  void stoppingARunEndsItsProcesses() throws Exception {
    Child run = start("--service", "plain");
    ProcessHandle script = ProcessHandle.of(run.pid()).orElseThrow();
    Await.until("sshd to start", () -> script.descendants().anyMatch(FaultsIT::isSshd));
    List<ProcessHandle> started = script.descendants().toList();

    assertThat(run.terminate()).isEqualTo(130);

    Await.until("every process to end", () -> started.stream().noneMatch(FaultsIT::runs));
    String logs =
        run.log().lines().filter(line -> line.startsWith("logs:")).findAny().orElseThrow();
    Rig.deleteTree(Path.of(logs.substring("logs:".length()).strip()));
  }

  private Child start(Object... options) throws Exception {
    Path script = Command.home().resolve("test/faults");
    return rig.start(
        "faults", Command.of(script, "--seed", SEED, "--build", Command.build()).plus(options));
  }

  private static void assertPasses(Child run) throws Exception {
    Await.await("the end of the run").atMost(Duration.ofMinutes(8)).until(() -> !run.isAlive());
    System.out.println(run.log());
    assertThat(run.awaitExit()).as(run.log()).isZero();
  }

  private static boolean isSshd(ProcessHandle process) {
    return process.info().command().filter(path -> path.endsWith("/sshd")).isPresent();
  }

  /** A zombie has no command. */
  private static boolean runs(ProcessHandle process) {
    return process.isAlive() && process.info().command().isPresent();
  }
}
