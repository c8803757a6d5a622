package org.zkfc.check;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.zkfc.admin.Terminal;
import org.zkfc.config.Member;
import org.zkfc.core.turn.StatusReport;

class TakeoversTest {
  private static final InetSocketAddress ADDRESS =
      InetSocketAddress.createUnresolved("127.0.0.1", 1);
  private static final Member A =
      new Member(
          "orders", "a", ADDRESS, ADDRESS, URI.create("http://service"), 100, null, null, null);

  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final PrintStream stream = new PrintStream(out, true, UTF_8);
  private final Findings findings =
      new Findings(new Terminal(InputStream.nullInputStream(), stream, stream, false, false));
  private final Takeovers takeovers = new Takeovers(List.of(A), findings);

  @ParameterizedTest
  @ValueSource(strings = {"null", "{role:STANDBY,healthy:true,obstacle:WRONGPASS}"})
  void aRefusalIsReportedOnce(String service) {
    StatusReport sidecar = report("whyNotCandidate:WRONGPASS,service:" + service);
    findings.fail("service a", "it turns this check away: WRONGPASS");

    if (sidecar.service() != null) {
      takeovers.judge(A, sidecar.service(), List.of(), sidecar, false);
    }
    takeovers.hear(A, sidecar);

    assertThat(out.toString(UTF_8)).containsOnlyOnce("WRONGPASS");
    assertThat(findings.tally()).startsWith("1 failure,");
  }

  @Test
  void aClusterThatLostItsActiveIsNotSaidNeverToHaveHadOne() {
    takeovers.hear(A, report("epoch:7"));
    takeovers.conclude();

    assertThat(out.toString(UTF_8)).contains("no sidecar knows of an active now");
  }

  private static StatusReport report(String fields) {
    return new Gson()
        .fromJson("{id:a,state:standby,reason:why," + fields + "}", StatusReport.class);
  }
}
