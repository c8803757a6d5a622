package org.zkfc.hadoop.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.ha.BadFencingConfigurationException;
import org.apache.hadoop.ha.FenceMethod;
import org.apache.hadoop.ha.HAServiceTarget;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zkfc.config.Hook;
import org.zkfc.config.Setup;
import org.zkfc.fencing.FenceException;
import org.zkfc.fencing.FenceTarget;
import org.zkfc.hadoop.fencing.BadFencingException;

class FencingTest extends Folders {
  private static final String METHODS = "dfs.ha.fencing.methods";

  /** An operator's own method, written against Hadoop. */
  public static final class Switch extends Configured implements FenceMethod {
    @Override
    public void checkArgs(String file) throws BadFencingConfigurationException {
      if (file == null) {
        throw new BadFencingConfigurationException("name a file");
      }
    }

    @Override
    public boolean tryFence(HAServiceTarget target, String file) {
      try {
        Files.writeString(Path.of(file), target.getFencingParameters().get("namenodeid"));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return getConf().getBoolean("switch.works", false);
    }
  }

  private static void fence(Setup setup, String id) throws Exception {
    member(setup, id)
        .fencer()
        .fence(0, new FenceTarget(id, "localhost", 1, 7, false), Duration.ofSeconds(60));
  }

  @Test
  void eachNodeHasItsOwnMethodsAndCommentsAreDropped() throws IOException {
    Setup setup =
        pairWith(
            METHODS
                + ".ns1.nn2=\\n\t sshfence(hdfs:22) # 先 \\n\\n#off\\n"
                + "org.apache.hadoop.ha.ShellCommandFencer(/bin/true)\t\\n");

    assertThat(member(setup, "nn1").fencer().methodNames()).containsExactly("sshfence");
    assertThat(member(setup, "nn2").fencer().methodNames()).containsExactly("sshfence", "shell");
    assertThat(member(pairWith(METHODS + "= "), "nn1").fencer().methodNames()).isEmpty();
  }

  @Test
  void anAgentGetsTheOptionsOfItsNodeAndNameservice() throws Exception {
    Path agent = Files.writeString(folder.resolve("agent"), "#!/bin/sh\ncat >$0.seen\n");
    assertThat(agent.toFile().setExecutable(true)).isTrue();
    Path secret = Files.writeString(folder.resolve("secret"), "hunter2\n");
    Setup setup =
        pairWith(
            "zkfc.fencing.1=agent(" + agent + ")",
            "zkfc.fencing.agent.password=@" + secret,
            "zkfc.member.nn1.fencing.plug=1",
            "zkfc.member.nn2.fencing.plug=2",
            "zkfc.member.nn2.fencing.plug.ns1=7");

    fence(setup, "nn2");

    assertThat(folder.resolve("agent.seen")).hasContent("password=hunter2\nplug=7\naction=off");
  }

  @Test
  void scriptSeesTheTargetItsKeysAndHadoopEnv() throws Exception {
    Files.writeString(folder.resolve("hadoop-env.sh"), "export PDU='rack 7'\n");
    Path seen = folder.resolve("seen");
    Setup setup =
        pairWith(
            "raw.key-x=${dfs.nameservices}",
            METHODS
                + "=shell(echo $target_address $target_nameserviceid $target_epoch $PDU"
                + " $dfs_namenode_rpc_address $dfs_ha_zkfc_port $raw_key_x > %s)".formatted(seen));

    fence(setup, "nn1");

    assertThat(seen)
        .hasContent(
            "localhost/127.0.0.1:21121 ns1 7 rack 7 localhost:21121 8019 ${dfs.nameservices}");
  }

  @Test
  void commandWithACommaNeverCountsAsAFenceAndIsWarnedOf() throws Exception {
    Path ran = folder.resolve("ran");
    Setup setup = pairWith(METHODS + "=shell(touch %s,true)".formatted(ran));

    assertThatThrownBy(() -> fence(setup, "nn1")).hasMessageContaining("comma");
    assertThatThrownBy(
            () ->
                member(setup, "nn1")
                    .fencer()
                    .check(
                        0, new FenceTarget("nn1", "localhost", 1, 0, false), Duration.ofMinutes(1)))
        .hasMessageContaining("comma");
    assertThat(ran).doesNotExist();
    assertThat(site().fencers().warnings(read().cluster().local())).hasSize(1);
  }

  @Test
  void hookIsReadUnderOurPrefixAndKeepsItsVariables() throws IOException {
    String command = "page \"${ZKFC_ROLE}\"";

    assertThat(pairWith().hook()).isNull();
    assertThat(pairWith("zkfc.hook.command.ns1=" + command, "zkfc.hook.timeout=2s").hook())
        .isEqualTo(new Hook(command, Duration.ofSeconds(2)));
  }

  @Test
  void ourOwnKeysReplaceHadoopsAndKnowNoCommaRule() throws Exception {
    Setup setup =
        pairWith("zkfc.fencing.10=shell(touch %s/a,b)".formatted(folder), "zkfc.fencing.2=kill");

    fence(setup, "nn1");

    assertThat(member(setup, "nn1").fencer().kills()).isTrue();
    assertThat(folder.resolve("a,b")).exists();
  }

  @Test
  void hadoopFenceMethodClassRunsWithTheTargetAndTheConfiguration() throws Exception {
    Path seen = folder.resolve("seen");
    String line = "%s=%s(%s)".formatted(METHODS, Switch.class.getName(), seen);

    fence(pairWith(line, "switch.works=true"), "nn2");

    assertThat(seen).hasContent("nn2");
    assertThatThrownBy(() -> fence(pairWith(line), "nn2")).isInstanceOf(FenceException.class);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          shell()                                | shell has no command
          shell(,)                               | shell has no command
          shell(off #1)                          | is not a fence method
          sshfense                               | no fence method "sshfense"
          com.example.Gone                       | plugins/ or on HADOOP_CLASSPATH
          java.lang.String                       | does not implement
          org.zkfc.hadoop.cli.FencingTest$Switch | name a file
          """)
  void wrongMethodStopsTheStart(String method, String message) {
    assertThatThrownBy(() -> pairWith(METHODS + "=" + method))
        .isInstanceOf(BadFencingException.class)
        .hasMessageContainingAll(METHODS, message);
  }
}
