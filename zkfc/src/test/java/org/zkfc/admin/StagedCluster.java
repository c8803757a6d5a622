package org.zkfc.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.zkfc.elector.zookeeper.LocalZooKeeper.LAYOUT;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.ToIntFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.zkfc.config.Setup;
import org.zkfc.core.turn.Timing;
import org.zkfc.elector.state.Control;
import org.zkfc.elector.state.Samples;
import org.zkfc.elector.zookeeper.Hand;
import org.zkfc.elector.zookeeper.LocalZooKeeper;
import org.zkfc.health.Role;

/** A real ZooKeeper in which a is active in epoch 7 and b follows. Tests play the controllers. */
@Timeout(60)
abstract class StagedCluster {
  LocalZooKeeper zooKeeper;
  Hand hand;
  StagedMember a;
  StagedMember b;
  Setup setup;
  boolean onTerminal;

  record Result(int exit, String out, String err) {
    String succeeded() {
      assertThat(exit).as(err).isZero();
      return out;
    }

    String failed() {
      assertThat(exit).isEqualTo(255);
      assertThat(out).isEmpty();
      assertThat(err).hasLineCount(1);
      return err.strip();
    }
  }

  @BeforeEach
  void stage(@TempDir Path folder) throws Exception {
    zooKeeper = new LocalZooKeeper(folder);
    a = new StagedMember("a", 1);
    b = new StagedMember("b", 2);
    a.role = Role.ACTIVE;
    a.reason = "serving";
    setup = setupWith(Duration.ofSeconds(30));
    a.startSidecar(setup);
    b.startSidecar(setup);
    hand = new Hand(zooKeeper.settings());
    hand.put(LAYOUT.term(), Samples.activeTerm("a", 7));
    hand.hold(LAYOUT.member("a"), Samples.member("active", "serving"));
    hand.hold(LAYOUT.member("b"), Samples.member("standby", "following"));
  }

  @AfterEach
  void strike() throws IOException {
    hand.close();
    a.close();
    b.close();
    zooKeeper.close();
  }

  Setup setupWith(Duration step) {
    Duration ample = Duration.ofSeconds(30);
    Timing timing = new Timing(step, ample, step, step, step, step, ample, ample);
    return new Setup(
        "orders", zooKeeper.settings(), List.of(a.member, b.member), timing, step, null);
  }

  Result haadmin(String line) {
    return answering("", line);
  }

  Result answering(String input, String line) {
    return capture(input, new ByteArrayOutputStream(), terminal -> run(line, terminal));
  }

  int run(String line, Terminal terminal) {
    return Commands.standard().run(List.of(line.split(" ", -1)), cluster -> setup, terminal);
  }

  Result capture(String input, ByteArrayOutputStream out, ToIntFunction<Terminal> command) {
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int exit =
        command.applyAsInt(
            new Terminal(
                new ByteArrayInputStream(input.getBytes(UTF_8)),
                new PrintStream(out, true, UTF_8),
                new PrintStream(err, true, UTF_8),
                onTerminal,
                onTerminal));
    return new Result(exit, out.toString(UTF_8), err.toString(UTF_8));
  }

  Control control() throws IOException {
    return hand.get(LAYOUT.control(), Control.class);
  }
}
