package org.zkfc.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zkfc.fencing.FenceTarget;

class AgentKeysTest {
  private static final String CLUSTER =
      """
      cluster = orders
      zookeeper.connect = 127.0.0.1:2181
      members = a, b
      member.a.controller = host-a:8019
      member.a.service = http://host-a:9000
      member.b.controller = host-b:8019
      member.b.service = http://host-b:9000
      """;
  private static final String AGENT = "fencing.1 = agent(fence_x)\nmember.a.fencing.plug = 1\n";

  @TempDir Path folder;

  private Setup load(String lines, boolean sidecar) throws IOException {
    Path file = Files.writeString(folder.resolve("zkfc.properties"), CLUSTER + lines);
    return ConfigFile.load(file, List.of(PaperKind.HTTP), sidecar);
  }

  @Test
  void theAgentGetsItsMembersOptionsAsTextOnItsInputAlone() throws Exception {
    Path agent =
        Files.writeString(folder.resolve("agent"), "#!/bin/sh\n{ echo $#; cat; } >$0.seen\n");
    assertThat(agent.toFile().setExecutable(true)).isTrue();
    Files.writeString(folder.resolve("secret"), "$(é) #x=y\\\n");
    Setup setup =
        load(
            """
            fencing.1 = agent(%s)
            member.a.fencing.ip = bmc-a # rack 7
            member.a.fencing.priority = 3
            member.b.fencing.ip = bmc-b
            fencing.agent.ip = bmc
            fencing.agent.password = @secret
            """
                .formatted(agent),
            true);

    FenceTarget a = new FenceTarget("a", "host-a", 9000, 1, false);
    setup.members().get(0).fencer().fence(0, a, Duration.ofSeconds(30));

    assertThat(Files.readAllLines(folder.resolve("agent.seen")))
        .containsExactly("0", "password=$(é) #x=y\\", "ip=bmc-a", "priority=3", "action=off");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          fencing.agent.password = @two-lines | has a line break
          fencing.agent.ip = @with-return | has a line break
          fencing.agent.password = hunter2 #3 | could be part of the secret
          fencing.agent.password = @hunter2 | does not exist
          fencing.agent.action = reboot | always told to switch the host off
          member.b.fencing.version = 1 | always told to switch the host off
          member.c.fencing.password = hunter2 | c is not one of the members
          fence.agent.password = hunter2 | Did you mean fencing.agent.password?
          member.a.fence.password = hunter2 | Did you mean member.a.fencing.password?
          fencing.2 = agent(fence_x -p hunter2) | one program and no arguments
          fencing.2 = agent | one program and no arguments
          """)
  void saysWhatIsWrongAndShowsNoValue(String line, String message) throws IOException {
    Files.writeString(folder.resolve("two-lines"), "hunter2\nplug=2\n");
    Files.writeString(folder.resolve("with-return"), "hunter2\rplug=2\n");

    assertThatThrownBy(() -> load(AGENT + line, true))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll(":10: ", message)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void optionsNeedAnAgentAndMustTellTheMembersApart() {
    assertThatThrownBy(() -> load("fencing.agent.ip = pdu", true))
        .hasMessageContaining("no effect without a fence agent");
    assertThatThrownBy(() -> load(AGENT + "fencing.agent.plug = 1", true))
        .hasMessageContaining(":8: fencing.1: the agent has the same options for a and b");
  }

  @Test
  void aCommandNeedsNoSecretOfTheAgents() throws IOException {
    assertThat(load(AGENT + "fencing.agent.password = @absent", false).members()).hasSize(2);
  }
}
