package org.zkfc.fencing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(60)
class NodeFencerTest {
  private static final Duration LONG = Duration.ofSeconds(30);
  private static final FenceTarget TARGET = new FenceTarget("a", "host-a", 9000, 7, false);

  static NodeFencer parse(String... lines) {
    var environment = Map.of("site", "east", "target_id", "overridden");
    return NodeFencer.parse(List.of(lines), new FenceSettings(List.of(), LONG, environment));
  }

  @Test
  void aSuccessorRunsAllButKillAndSelffence() {
    NodeFencer fencer = parse("kill", " sshfence (ops:22)\r", "shell(off -p x)", "selffence");

    assertThat(fencer.methodNames()).containsExactly("sshfence", "shell");
    assertThat(fencer.kills()).isTrue();
    assertThat(fencer.selfFences()).isTrue();
    assertThat(parse("sshfence").kills()).isFalse();
    assertThat(parse("sshfence").selfFences()).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          stonith                  | no fence method "stonith"; use kill, added, agent, shell, sshfence
          /bin/power-off           | "/bin/power-off" is not a fence method
          shell(off                | NAME(ARGUMENT)
          shell(off) # a comment   | nothing after the bracket
          shell                    | shell has no command
          shell(# to do)           | shell has no command
          kill(9)                  | kill takes no argument, but has "9"
          sshfence(ops:ssh)        | cannot use "ops:ssh"
          sshfence(:65536)         | 1 to 65535
          sshfence(-v)             | cannot use "-v"
          selffence;kill           | list selffence last
          """)
  void aWrongLineIsRefusedWithTheFix(String lines, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> parse(lines.split(";")))
        .withMessageContaining(message);
  }

  @Test
  void aMistypedCommandIsNotQuotedWithItsPassword() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> parse("shell(ipmitool -P hunter2"))
        .withMessageContaining("shell(ipmitool")
        .withMessageNotContaining("hunter2");
  }

  @Test
  void anAddedMethodGetsItsArgumentAndTarget() {
    assertThatThrownBy(() -> parse("added(pdu-3)").fence(0, TARGET, LONG))
        .hasMessage("pdu-3 refused a");
  }

  @Test
  void aBrokenMethodIsAFailure() {
    assertThatThrownBy(() -> parse("added(broken)").fence(0, TARGET, LONG))
        .isInstanceOf(FenceException.class)
        .hasMessageContaining("no driver");
  }

  @Test
  void aMethodThatIgnoresInterruptsStillTimesOut() {
    assertThatThrownBy(() -> parse("added(stuck)").fence(0, TARGET, Duration.ofMillis(50)))
        .hasMessage("no result within 50 ms");
    AddedKind.UNSTICK.release();
  }

  @Test
  void sshfenceCannotFenceAWholeHost() {
    var target = new FenceTarget("a", "127.0.0.1", 9000, 7, true);

    assertThatThrownBy(() -> parse("sshfence").fence(0, target, LONG))
        .hasMessageContaining("sshfence proves nothing");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void shellGetsTheTargetAsTextInItsEnvironment(@TempDir Path folder) throws Exception {
    Path seen = folder.resolve("seen");
    String command =
        "shell(echo \"$target_id|$target_host|$target_port|$target_address|$target_epoch|$site|é\" >'%s')";

    parse(command.formatted(seen)).fence(0, new FenceTarget("$(a); b", "::1", 90, 7, true), LONG);

    assertThat(seen).usingCharset("UTF-8").hasContent("$(a); b|::1|90|[::1]:90|7|east|é");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void shellFailsAtTheFirstFailingCommandInTheSameWordsEachTime() {
    NodeFencer fencer = parse("shell(echo $$; (exit 3); true)", "shell(/no/such/program)");

    for (int attempt = 0; attempt < 2; attempt++) {
      assertThat(catchThrowable(() -> fencer.fence(0, TARGET, LONG)))
          .hasMessage("the command exited with status 3; the log has its output");
    }
    assertThatThrownBy(() -> fencer.fence(1, TARGET, LONG)).hasMessageContaining("not found");
  }
}
