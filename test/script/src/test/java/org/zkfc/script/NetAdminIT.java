package org.zkfc.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zkfc.rig.Await;
import org.zkfc.rig.Command;
import org.zkfc.rig.Programs;
import org.zkfc.rig.Rig;
import org.zkfc.rig.SidecarConfig;

/** A sidecar that is not root and has ambient capabilities, in a network of its own. */
class NetAdminIT {
  private static final Object[] GRANTED = {
    "unshare",
    "--user",
    "--net",
    "--map-user=1000",
    "--keep-caps",
    "sh",
    "-c",
    "PATH=$PATH:/usr/sbin:/sbin; ip link set lo up && exec \"$@\"",
    "sh"
  };

  @ParameterizedTest
  @CsvSource({"netfence, refused", "kill, allowed"})
  void evenTheFirstScriptMayUseNftOnlyIfTheSidecarHasNoGate(String method, String verdict)
      throws Exception {
    Programs.assumeInstalled("nft", "nftables");
    try (Rig rig = new Rig("NetAdminIT-" + method)) {
      assumeTrue(
          rig.run(Command.of("true").under(GRANTED)).exit() == 0,
          "user namespaces are not allowed");
      SidecarConfig config =
          new SidecarConfig("orders", "127.0.0.1:2181")
              .member("a", "127.0.0.1:8019", "script://127.0.0.1:9001")
              .member("b", "127.0.0.1:8020", "script://127.0.0.1:9002")
              .set("fencing.1", method)
              .set(
                  "script.status",
                  "{ nft list tables >&2 && echo allowed || echo refused; } >>seen; exit 7")
              .set("script.active", "true")
              .set("script.standby", "true");
      Path file = rig.write("zkfc.properties", config.text());
      Path seen = rig.write("seen", "");

      rig.start("sidecar", Command.zkfc("--config", file, "--id", "a").under(GRANTED));

      Await.until("two polls", () -> Files.readAllLines(seen).size() >= 2);
      assertThat(Files.readAllLines(seen)).containsOnly(verdict);
    }
  }
}
