package org.zkfc.hadoop.cli;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zkfc.config.Addresses;
import org.zkfc.config.ConfigException;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.core.turn.Timing;
import org.zkfc.elector.state.NodeNames;
import org.zkfc.hadoop.config.HadoopFolder;
import org.zkfc.hadoop.config.Node;
import org.zkfc.hadoop.config.Options;

class HdfsConfigurationTest extends Folders {
  private static final String SECOND_NAMESERVICE =
      """
      dfs.nameservices=ns1, Other
      dfs.ha.namenodes.Other=nn1,nn2,nn3
      dfs.namenode.rpc-address.Other.nn1=nn2.test:1
      dfs.namenode.rpc-address.Other.nn2=nn2.test:2
      dfs.namenode.rpc-address.Other.nn3=nn2.test:3
      """;

  @Test
  void unsetTimesGetOurDefaultsButANameNodeKeepsItsTimeToAnswer() throws IOException {
    Setup setup = pairWith("dfs.replication=3", "some.vendor.key=x");

    assertThat(setup.timing())
        .isEqualTo(
            new Timing(
                ofSeconds(3),
                ofSeconds(10),
                ofSeconds(60),
                ofSeconds(60),
                ofSeconds(1),
                ofSeconds(30),
                ofSeconds(45),
                ofSeconds(10)));
    assertThat(setup.healthInterval()).isEqualTo(ofMillis(250));
    assertThat(setup.zookeeper().layout().base()).isEqualTo("/hadoop-ha/ns1");
    assertThat(Addresses.text(member(setup, "nn2").service().address())).isEqualTo("nn2.test:8020");
    assertThat(Addresses.text(member(setup, "nn2").controller())).isEqualTo("nn2.test:18019");
  }

  @Test
  void timesThatTheOperatorSetAreHonouredEvenAtHadoopsDefaults() throws IOException {
    Setup setup =
        pairWith(
            "ha.zookeeper.session-timeout.ms.ns1=10000",
            "ha.health-monitor.check-interval.ms=1000",
            "ha.health-monitor.rpc-timeout.ms= 300000 ",
            "ha.failover-controller.new-active.rpc-timeout.ms=90000",
            "ha.failover-controller.graceful-fence.rpc-timeout.ms=5000",
            "dfs.ha.fencing.ssh.connect-timeout=30000");

    assertThat(setup.timing())
        .isEqualTo(
            new Timing(
                ofSeconds(10),
                ofSeconds(10),
                ofSeconds(90),
                ofSeconds(5),
                ofSeconds(5),
                ofSeconds(60),
                ofSeconds(300),
                ofSeconds(10)));
    assertThat(setup.healthInterval()).isEqualTo(ofSeconds(1));
  }

  @Test
  void ourKeysGoBeforeHadoopsAndCanBeMeantForOneNameservice() throws IOException {
    Setup setup =
        pairWith(
            SECOND_NAMESERVICE,
            "ha.zookeeper.session-timeout.ms=8000",
            "zkfc.election.lease=2s",
            "zkfc.health.timeout=20s",
            "zkfc.health.timeout.ns1=7s",
            "zkfc.health.interval.Other=2s",
            "zkfc.member.nn3.priority=0",
            "zkfc.member.nn2.priority.ns1=5",
            "zkfc.member.nn1.controller=localhost:7000",
            "zkfc.member.nn1.bind=0.0.0.0");

    assertThat(setup.timing().lease()).isEqualTo(ofSeconds(2));
    assertThat(setup.timing().session()).isEqualTo(ofSeconds(8));
    assertThat(setup.timing().healthTimeout()).isEqualTo(ofSeconds(7));
    assertThat(setup.healthInterval()).isEqualTo(ofMillis(250));
    assertThat(setup.members()).extracting(Member::priority).containsExactly(100, 5);
    assertThat(Addresses.text(member(setup, "nn1").bind())).isEqualTo("0.0.0.0:7000");
  }

  @Test
  void theSessionTimeoutThatZooKeeperGrantsCountsWhereHadoopsKeySetsTheLease() throws IOException {
    Timing granted =
        pairWith("ha.zookeeper.session-timeout.ms=60000").timingFor().apply(ofSeconds(12));
    assertThat(granted.lease()).isEqualTo(ofSeconds(12));

    Setup unset = pairWith();
    assertThat(unset.timingFor().apply(ofSeconds(12))).isEqualTo(unset.timing());
  }

  @Test
  void serviceLifelineAndBindAddressesEachHaveTheirUse() throws IOException {
    Setup setup =
        pairWith(
            "dfs.namenode.servicerpc-address.ns1.nn1=localhost:8022",
            "dfs.namenode.lifeline.rpc-address.ns1.nn1=localhost:8023",
            "dfs.namenode.rpc-bind-host=127.0.0.2",
            "dfs.namenode.servicerpc-bind-host.ns1.nn1=0.0.0.0",
            "dfs.ha.zkfc.port.ns1=60000",
            "dfs.ha.zkfc.port.ns1.nn1=9000");
    Node nn1 = read().cluster().local();

    assertThat(nn1.address().getPort()).isEqualTo(8022);
    assertThat(nn1.healthAddress().getPort()).isEqualTo(8023);
    assertThat(nn1.describe()).isEqualTo("NameNode at localhost/127.0.0.1:8023");
    assertThat(nn1.stacks()).hasToString("http://localhost:9870/stacks");
    assertThat(Addresses.text(member(setup, "nn1").bind())).isEqualTo("0.0.0.0:19000");
    assertThat(Addresses.text(member(setup, "nn2").bind())).isEqualTo("127.0.0.2:50000");
  }

  @Test
  void sidecarFindsItsNameserviceByAddressButAnOperatorMustNameIt() throws IOException {
    write("hdfs-site.xml", PAIR + SECOND_NAMESERVICE);

    assertThat(read().cluster().name()).isEqualTo("ns1");
    assertThat(read().cluster().local().id()).isEqualTo("nn1");
    assertThat(site("-ns", "Other", "--id", "nn3").setup().members()).hasSize(3);
    assertThatThrownBy(() -> site("-ns", "Other")).hasMessageContaining("No NameNode of Other");
    assertThatThrownBy(() -> HadoopFolder.forAdmin(folder, Options.parse(List.of())))
        .hasMessageContaining("Pick one with -ns");
  }

  @Test
  void definitionsGoBeforeExtraFilesAndThoseBeforeTheFolder() throws IOException {
    write("hdfs-site.xml", PAIR + "ha.zookeeper.parent-znode=/folder\nzkfc.election.lease=9s");
    Path extra = write("extra.xml", "ha.zookeeper.parent-znode=/extra/\nzkfc.election.lease=8s");

    Setup setup = site("-Dzkfc.election.lease=7s", "-conf", extra.toString()).setup();

    assertThat(setup.zookeeper().layout().base()).isEqualTo("/extra/ns1");
    assertThat(setup.timing().lease()).isEqualTo(ofSeconds(7));
    assertThatThrownBy(() -> site("-conf", "missing.xml")).hasMessageContaining("missing.xml");
  }

  @Test
  void readsFilesAsPeopleWriteThem() throws IOException {
    write("included.xml", PAIR.replace("dfs.nameservices", "dfs.federation.nameservices"));
    Files.writeString(
        folder.resolve("hadoop-env.sh"), "echo noise; ZK_HOST=zk7\nno_such_function\n");
    Files.writeString(
        folder.resolve("hdfs-site.xml"),
        """
        \uFEFF<configuration xmlns:xi="http://www.w3.org/2001/XInclude">\r
          <xi:include href="included.xml"/>
          <xi:include href="absent.xml"><xi:fallback/></xi:include>
          <property><name>zk.port</name><value>2182</value></property>
          <property>
            <name> ha.zookeeper.quorum </name> <!-- 仲裁 -->
            <value>
        \t      ${env.ZK_HOST}:${zk.port},
              zk8:2181
            </value>
          </property>
        </configuration>""");

    assertThat(site().setup().zookeeper().connect()).isEqualTo("zk7:2182,zk8:2181");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          dfs.namenode.shared.edits.dir=qjournal://a;b;c/ns1     | true
          dfs.namenode.shared.edits.dir.ns1=qjournal://a;b;c/ns1 | true
          dfs.namenode.shared.edits.dir.ns1.nn1=qjournal://a/ns1 | false
          dfs.namenode.shared.edits.dir=file:///mnt/qjournal     | false
          dfs.namenode.shared.edits.dir=qjournal://a/x,/mnt/nfs  | false
          unset=1                                                | false
          """)
  void onlyAJournalQuorumFences(String line, boolean fences) throws IOException {
    assertThat(member(pairWith(line), "nn1").service().traits().storageFences()).isEqualTo(fences);
  }

  @Test
  void aclKeepsHadoopsMeaning() throws IOException {
    Path auth = Files.writeString(folder.resolve("auth"), "digest:hdfs:s3cret\r\n");

    assertThat(pairWith("ha.zookeeper.auth=@" + auth).zookeeper())
        .extracting("auth", "acl")
        .containsExactly("digest:hdfs:s3cret", "world:anyone:rwcda");
    assertThat(pairWith("ha.zookeeper.acl= ").zookeeper().acl()).isEqualTo("auth::rwcda");
  }

  @Test
  void wrongKeyStorePasswordStopsTheStart() throws Exception {
    Path file = folder.resolve("tls.p12");
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    try (OutputStream out = Files.newOutputStream(file)) {
      store.store(out, "right".toCharArray());
    }

    assertThatThrownBy(
            () ->
                pairWith(
                    "dfs.ha.zkfc.client.ssl.enabled=true",
                    "hadoop.zk.ssl.keystore.location=" + file,
                    "hadoop.zk.ssl.keystore.password=s3cret"))
        .hasMessageContaining("hadoop.zk.ssl.keystore.password")
        .hasMessageNotContaining("s3cret");
  }

  @Test
  void lockHoldsTheBytesThatStockWrites() throws IOException {
    NodeNames names = pairWith("dfs.ha.zkfc.port=21141").zookeeper().names();
    String stock = "0a036e7331" + "12036e6e31" + "1a096c6f63616c686f7374" + "2081a501" + "2895a501";
    HexFormat hex = HexFormat.of();

    assertThat(hex.formatHex(names.encode("nn1"))).isEqualTo(stock);
    assertThat(names.decode(hex.parseHex(stock + "3001"))).isEqualTo("nn1");
    assertThat(names.decode(names.encode("retired"))).isEqualTo("retired");
    assertThat(names.decode(hex.parseHex(stock.replace("6e7331", "6e7332")))).isNull();
    assertThat(names.decode("by hand".getBytes(StandardCharsets.UTF_8))).isNull();
    assertThat(names.decode(new byte[0])).isNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          dfs.ha.namenodes.ns1=nn1                     | two or more NameNodes
          dfs.ha.namenodes.ns1=nn1,nn2,nn3             | dfs.namenode.rpc-address.ns1.nn3 is not set
          dfs.namenode.rpc-address.ns1.nn2=${nope}:1   | ns1.nn2 is "${nope}:1". Set it to HOST:PORT
          dfs.namenode.rpc-address.ns1.nn2=localhost:1 | (nn1, nn2). Say which this is with --id
          dfs.ha.namenode.id=nn7                       | no NameNode 'nn7'. Use one of: nn1, nn2
          dfs.ha.zkfc.port=80190                       | dfs.ha.zkfc.port is "80190"
          ha.zookeeper.quorum=\\n                      | ha.zookeeper.quorum is not set
          ha.zookeeper.parent-znode=hadoop-ha          | ha.zookeeper.parent-znode
          ha.zookeeper.session-timeout.ms=5s           | session-timeout.ms is "5s"
          ha.zookeeper.auth=s3cret                     | Entry 1 of ha.zookeeper.auth
          ha.zookeeper.acl=@/no/such/file              | /no/such/file, which does not exist
          ha.health-monitor.rpc-timeout.ms=100         | Raise ha.health-monitor.rpc-timeout.ms
          hadoop.zk.ssl.enabled=true                   | hadoop.zk.ssl.keystore.location
          zkfc.zookeper.auth=s3cret                    | zkfc.zookeper.auth is an unknown key
          zkfc.election.lease=3000                     | zkfc.election.lease is "3000": a time needs
          zkfc.member.nn7.priority=1                   | Use one of: nn1, nn2
          """)
  void wrongValueIsNamedWithItsFix(String line, String message) {
    assertThatThrownBy(() -> pairWith(line))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("s3cret");
  }
}
