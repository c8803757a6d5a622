package org.zkfc.gate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class NetfenceTest {
  private static Process isolated(String... command) throws Exception {
    String script = "PATH=$PATH:/usr/sbin:/sbin; ip link set lo up && exec \"$@\"";
    var builder = new ProcessBuilder("unshare", "-Urn", "sh", "-c", script, "sh");
    builder.command().addAll(List.of(command));
    return builder.redirectErrorStream(true).start();
  }

  @Test
  void theKernelEnforcesTheLease() throws Exception {
    assumeTrue(
        isolated("nft", "list", "tables").waitFor() == 0,
        "this needs nftables, iproute2 and user namespaces");

    Process cases =
        isolated(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:-UsePerfData",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            GateCases.class.getName());

    try {
      String output = new String(cases.getInputStream().readAllBytes(), UTF_8);
      assertThat(cases.waitFor()).as(output).isZero();
    } finally {
      cases.destroyForcibly();
    }
  }

  @Test
  void readsItsPorts() {
    assertThat(Netfence.parse("netfence")).contains(Set.of());
    assertThat(Netfence.parse("netfence( 80,443 )")).contains(Set.of(80, 443));
    assertThat(Netfence.parse("shell(netfence)")).isEmpty();
    for (String wrong : List.of("0", "65536", "http", "80; flush ruleset", "80,")) {
      assertThatThrownBy(() -> Netfence.parse("netfence(" + wrong + ")"))
          .hasMessageContaining("such as netfence(8080, 8443)");
    }
  }
}
