package org.zkfc.fencing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(90)
class NetAdminTest {
  /** Not root, and with ambient capabilities, as under the unit. They count in no real network. */
  private static final List<String> GRANTED =
      List.of("unshare", "--user", "--net", "--map-user=1000", "--keep-caps");

  private static final String SHOW = "grep CapPrm /proc/self/status";

  /** Says, for each way to start a program, whether that has CAP_NET_ADMIN and CAP_NET_RAW. */
  public static void main(String[] arguments) throws Exception {
    show("unreserved", Command.shell(SHOW, Map.of()));
    NetAdmin.reserve();
    Command program = new Command(List.of("sh", "-c", SHOW), Map.of(), "");
    show("hook", Command.shell(SHOW, Map.of()));
    show("script", Command.named("test", SHOW, Map.of()));
    show("program", program);
    NetAdmin.reserveWithRaw();
    show("floating", program);
    show("nft", program.withNetAdmin());
    show("asking-hook", Command.shell("KEEP_NET_ADMIN=1 " + SHOW, Map.of()));
    show("asking-script", Command.named("test", "KEEP_NET_ADMIN=1 " + SHOW, Map.of()));
  }

  private static void show(String name, Command command) throws Exception {
    String mask = command.run(Duration.ofSeconds(30)).output().replace("CapPrm:", "").strip();
    long held = Long.parseLong(mask, 16);
    System.out.println(
        name + ((held & 1 << 12) != 0 ? " admin" : "") + ((held & 1 << 13) != 0 ? " raw" : ""));
  }

  private static Process granted(String... words) throws Exception {
    List<String> line = new ArrayList<>(GRANTED);
    line.addAll(List.of(words));
    return new ProcessBuilder(line).redirectErrorStream(true).start();
  }

  @Test
  void onceReservedItReachesOnlyWhatAsks() throws Exception {
    assumeTrue(granted("true").waitFor() == 0, "user namespaces are not allowed");

    Process sidecar =
        granted(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:-UsePerfData",
            "-cp",
            System.getProperty("java.class.path"),
            NetAdminTest.class.getName());

    assertThat(new String(sidecar.getInputStream().readAllBytes(), UTF_8).lines())
        .containsSubsequence(
            "unreserved admin raw",
            "hook raw",
            "script raw",
            "program raw",
            "floating",
            "nft admin raw",
            "asking-hook admin raw",
            "asking-script admin raw");
  }
}
