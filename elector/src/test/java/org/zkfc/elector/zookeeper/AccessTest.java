package org.zkfc.elector.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.zkfc.elector.zookeeper.LocalZooKeeper.LAYOUT;
import static org.zkfc.elector.zookeeper.LocalZooKeeper.settings;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.AlphaChars;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import org.apache.zookeeper.ZooDefs.Perms;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.server.auth.DigestAuthenticationProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.zkfc.elector.state.NodeNames;

class AccessTest {
  private static final String LOCAL = "localhost:2181";
  private static final String SECRET = "hunter2";
  private static final Map<Integer, String> LETTERS =
      Map.of(
          Perms.READ,
          "r",
          Perms.WRITE,
          "w",
          Perms.CREATE,
          "c",
          Perms.DELETE,
          "d",
          Perms.ADMIN,
          "a");

  @ParameterizedTest
  @ValueSource(strings = {LOCAL, "127.0.0.1:2181,127.0.0.2:2181/chroot", "[::1]:2181"})
  void loopbackNeedsNoCredentials(String connect) {
    assertThatNoException().isThrownBy(() -> Access.check(settings(connect, "", "")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"zk.invalid:2181", LOCAL + ",zk.invalid", "127.0.0.1.invalid"})
  void anyOtherHostNeedsAuthOrAnAcl(String connect) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Access.check(settings(connect, "", " \n")))
        .withMessageContainingAll(".invalid", "zookeeper.auth", "world:anyone:rwcda");
    Access.check(settings(connect, "digest:ops:pw", ""));
    Access.check(settings(connect, "", "world:anyone:rwcda"));
  }

  @Test
  void aSaslLoginMakesTheZnodesPrivate() {
    ZooKeeperSettings sasl =
        new ZooKeeperSettings(
            "zk.invalid:2181",
            LAYOUT,
            Duration.ofSeconds(10),
            "",
            "",
            Map.of("zookeeper.sasl.clientconfig", "Zkfc"),
            NodeNames.PLAIN);
    Access.check(sasl);
    assertThat(new Access(sasl).aclFor(LAYOUT.term()))
        .containsExactly(new ACL(Perms.ALL, new Id("auth", "")));
  }

  @ParameterizedTest
  @CsvSource({"zookeeper.client.secure, true", "zookeeper.sasl.clientconfig, Zkfc"})
  void aPasswordIsNotJoinedByTheHostsOwnIdentity(String property, String value) throws Exception {
    ZooKeeperSettings settings =
        new ZooKeeperSettings(
            LOCAL,
            LAYOUT,
            Duration.ofSeconds(10),
            "digest:ops:a:b",
            "",
            Map.of(property, value),
            NodeNames.PLAIN);
    Id owner = new Id("digest", DigestAuthenticationProvider.generateDigest("ops:a:b"));

    assertThat(new Access(settings).aclFor(LAYOUT.term()))
        .contains(new ACL(Perms.ALL, owner))
        .allMatch(rule -> rule.getId().getScheme().equals("digest"));
    assertThat(Access.adviceIfDenied(settings)).doesNotContain("Kerberos");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ",", "zk:port", "zk:99999", "zk 1:2181", "zk:2181/a//b"})
  void aBadConnectStringIsQuoted(String connect) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Access.check(settings(connect, "digest:ops:pw", "")))
        .withMessageContainingAll("'" + connect + "'", "zk1:2181,zk2:2181");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "hunter2 | '' | Entry 1 of zookeeper.auth",
        "digest:hunter2 | '' | digest:USER:PASSWORD",
        "digest:ops:a,hunter2 | '' | Entry 2 of zookeeper.auth",
        "'#digest:ops:hunter2' | '' | no comments",
        "'' | world:anyone | SCHEME:ID:PERMISSIONS",
        "'' | digest:ops:hunter2 | letters of rwcda",
        "'' | digest:ops:hunter2:rwcda | Base64 hash"
      })
  void aMistakeIsExplainedWithoutTheSecret(String auth, String acl, String hint) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Access.check(settings(LOCAL, auth, acl)))
        .withMessageContaining(hint)
        .withMessageNotContaining(SECRET);
  }

  @Property(seed = "1")
  void aListReadsAsWrittenWhateverItsBlanks(
      @ForAll @AlphaChars @Chars({':', '/', '@'}) String id,
      @ForAll @IntRange(max = Perms.ALL) int permissions,
      @ForAll("separators") String separator) {
    StringBuilder rule = new StringBuilder("sasl:" + id + ":");
    LETTERS.forEach((bit, letter) -> rule.append((permissions & bit) == 0 ? "" : letter));

    Access access =
        new Access(settings(LOCAL, "", rule + separator + "world:anyone:r" + separator));

    assertThat(access.aclFor(LAYOUT.base()))
        .containsExactly(
            new ACL(permissions, new Id("sasl", id)),
            new ACL(Perms.READ, new Id("world", "anyone")));
  }

  @Property(seed = "2")
  void anyTextIsAcceptedOrRefusedWithoutBeingShown(@ForAll("mixtures") String text) {
    for (ZooKeeperSettings settings :
        List.of(settings(LOCAL, text, ""), settings(LOCAL, "", text))) {
      try {
        Access.check(settings);
        assertThat(new Access(settings).aclFor(LAYOUT.base())).isNotEmpty();
      } catch (IllegalArgumentException e) {
        assertThat(e).hasMessageStartingWith("Entry ").hasMessageNotContaining(SECRET).hasNoCause();
      }
    }
  }

  @Provide
  Arbitrary<String> separators() {
    return Arbitraries.of(",", " , ", ",\r\n\t", "\n", ",,");
  }

  @Provide
  Arbitrary<String> mixtures() {
    return Arbitraries.of(SECRET, "digest", ":", ":", ",", " ", "rw", "é", "%s")
        .list()
        .ofMaxSize(9)
        .map(parts -> String.join("", parts));
  }
}
