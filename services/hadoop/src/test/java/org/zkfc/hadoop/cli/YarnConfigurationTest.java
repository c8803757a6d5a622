package org.zkfc.hadoop.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zkfc.config.Addresses;
import org.zkfc.config.Setup;
import org.zkfc.hadoop.config.HadoopFolder;
import org.zkfc.hadoop.config.Options;

class YarnConfigurationTest extends Folders {
  private static final String MANAGERS =
      """
      yarn.resourcemanager.ha.enabled=true
      yarn.resourcemanager.cluster-id=batch
      yarn.resourcemanager.ha.rm-ids=rm1,rm2
      yarn.resourcemanager.hostname.rm1=nn2.test
      yarn.resourcemanager.hostname.rm2=localhost
      hadoop.zk.address=127.0.0.1:1
      """;

  @Test
  void folderWithOnlyYarnNeedsNoFlag() throws IOException {
    write("yarn-site.xml", MANAGERS + "yarn.resourcemanager.zk-timeout-ms=6000");

    Setup setup = site().setup();

    assertThat(read().cluster().local().id()).isEqualTo("rm2");
    assertThat(setup.zookeeper()).hasToString("127.0.0.1:1/yarn-leader-election/batch");
    assertThat(setup.timing().lease()).isEqualTo(Duration.ofSeconds(6));
    assertThat(setup.timingFor().apply(Duration.ofSeconds(20)).healthTimeout()).hasSeconds(20);
    assertThat(Addresses.text(member(setup, "rm1").service().address())).isEqualTo("nn2.test:8033");
    assertThat(Addresses.text(member(setup, "rm1").controller())).isEqualTo("nn2.test:18033");
  }

  @Test
  void besideHdfsItIsPickedByAFlag() throws IOException {
    write("hdfs-site.xml", PAIR + "zkfc.member.rm1.priority=1\nzkfc.fencing.1.batch=kill");
    write("yarn-site.xml", MANAGERS);

    assertThat(member(site().setup(), "nn1").fencer().kills()).isFalse();
    assertThat(member(site("-yarn").setup(), "rm1").fencer().kills()).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          services=ns1  | services=sn1     | dfs.ha.namenodes.ns1 is set, but dfs.nameservices lists sn1
          services=ns1  | services=sn1,ns2 | dfs.ha.namenodes.ns1 is set, but dfs.nameservices lists sn1, ns2
          services=ns1  | service=ns1      | dfs.ha.namenodes.ns1 is set, but dfs.nameservices lists nothing
          namenodes.ns1 | namenodes.NS1    | dfs.ha.namenodes.NS1 is set, but dfs.nameservices lists ns1
          namenodes.ns1 | namenode.ns1     | dfs.ha.namenodes.ns1 lists nothing
          nn1,nn2       | nn1 nn2          | dfs.ha.namenodes.ns1 lists only nn1 nn2
          """)
  void mistypedHdfsIsNotTakenForYarn(String right, String typed, String message)
      throws IOException {
    write("hdfs-site.xml", PAIR.replace(right, typed));
    write("yarn-site.xml", MANAGERS);

    assertThatThrownBy(this::read).hasMessageContaining(message);
    assertThat(read("-yarn").cluster().name()).isEqualTo("batch");
  }

  @Test
  void mistypedYarnIsNotTakenForHdfs() throws IOException {
    write("hdfs-site.xml", "dfs.nameservices=ns1\ndfs.namenode.rpc-address.ns1=localhost:1");
    write("yarn-site.xml", MANAGERS.replace("ha.enabled", "ha.enable"));

    assertThatThrownBy(this::read).hasMessageContaining("yarn.resourcemanager.ha.enabled");
  }

  @ParameterizedTest
  @CsvSource({
    "zkfc,    -ns=ns1, hadoop-env.sh, HADOOP_ZKFC_OPTS,            HDFS_ZKFC_OPTS",
    "haadmin, -ns=ns1, hdfs-env.sh,   HADOOP_HAADMIN_OPTS,         HDFS_HAADMIN_OPTS",
    "zkfc,    -yarn,   yarn-env.sh,   YARN_OPTS,                   HADOOP_OPTS",
    "zkfc,    -yarn,   hadoop-env.sh, HADOOP_RESOURCEMANAGER_OPTS, YARN_RESOURCEMANAGER_OPTS",
    "haadmin, -yarn,   yarn-env.sh,   YARN_CLIENT_OPTS,            HADOOP_CLIENT_OPTS",
    "haadmin, -yarn,   yarn-env.sh,   HADOOP_RMADMIN_OPTS,         YARN_RMADMIN_OPTS"
  })
  void olderNameOfJvmOptionsReplacesTheNewer(
      String command, String flag, String script, String older, String newer) throws IOException {
    write("hdfs-site.xml", PAIR);
    write("yarn-site.xml", MANAGERS);
    Files.writeString(
        folder.resolve(script), older + "=-Dhadoop.older=1\n" + newer + "=-Dhadoop.newer=1\n");
    Options options = Options.parse(List.of(flag));

    if (command.equals("zkfc")) {
      HadoopFolder.forController(folder, options);
    } else {
      HadoopFolder.forAdmin(folder, options);
    }

    assertThat(System.clearProperty("hadoop.older")).isEqualTo("1");
    assertThat(System.clearProperty("hadoop.newer")).isNull();
  }

  @Test
  void managerWithAnElectorOfItsOwnIsLeftAlone() throws IOException {
    write("yarn-site.xml", MANAGERS);

    assertThat(read().cluster().whyUncontrollable().orElseThrow()).contains("embedded=false");
    assertThat(
            read(
                    "-Dyarn.resourcemanager.ha.automatic-failover.embedded=false",
                    "-Dyarn.resourcemanager.ha.curator-leader-elector.enabled=true")
                .cluster()
                .whyUncontrollable())
        .isEmpty();
  }

  @Test
  void onlyTheZooKeeperStoreFences() throws IOException {
    write("yarn-site.xml", MANAGERS);
    String recovery = "-Dyarn.resourcemanager.recovery.enabled=true";
    String store =
        "-Dyarn.resourcemanager.store.class=org.apache.hadoop.yarn.server.resourcemanager.recovery.ZKRMStateStore";

    assertThat(read(recovery, store).cluster().storageFences()).isTrue();
    assertThat(read(recovery).cluster().storageFences()).isFalse();
    assertThat(read(store).cluster().storageFences()).isFalse();
    assertThat(member(site(recovery, store).setup(), "rm1").fencer().selfFences()).isTrue();
    assertThat(member(site(recovery).setup(), "rm1").fencer().selfFences()).isFalse();
  }
}
