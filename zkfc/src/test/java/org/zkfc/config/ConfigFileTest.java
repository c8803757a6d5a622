package org.zkfc.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.zkfc.core.turn.Timing;

class ConfigFileTest {
  private static final String MINIMAL =
      """
      cluster = orders
      zookeeper.connect = 127.0.0.1:2181
      members = a, b
      member.a.controller = host-a:8019
      member.a.service = http://host-a:9000
      member.b.controller = host-b:8019
      member.b.service = http://host-b:9000
      """;

  @TempDir Path folder;

  private Setup load(byte[] content) throws IOException {
    Path file = Files.write(folder.resolve("zkfc.properties"), content);
    return ConfigFile.load(file, List.of(PaperKind.HTTP, PaperKind.SCRIPT), true);
  }

  private Setup load(String content) throws IOException {
    return load(content.getBytes(UTF_8));
  }

  /** The minimal file with each line in the place of the one with its key, or else at the end. */
  private static String with(String... lines) {
    String content = MINIMAL;
    for (String line : lines) {
      String start = line.substring(0, line.indexOf('=') + 1);
      String old = MINIMAL.lines().filter(own -> own.startsWith(start)).findFirst().orElse(null);
      content = old == null ? content + line + "\n" : content.replace(old, line);
    }
    return content;
  }

  private static Map<String, String> serviceSettings(Setup setup) {
    return ((PaperKind.Service) setup.members().get(0).service()).settings();
  }

  private static List<Object> meaning(Setup setup) {
    return List.of(
        setup.cluster(),
        setup.zookeeper(),
        setup.timing(),
        setup.members().stream()
            .map(member -> List.of(member.id(), member.controller(), member.service()))
            .toList());
  }

  @Test
  void fillsInTheDefaults() throws IOException {
    Setup setup = load(MINIMAL);

    assertThat(setup.timing())
        .isEqualTo(
            new Timing(
                ofSeconds(3),
                ofSeconds(10),
                ofSeconds(60),
                ofSeconds(60),
                ofSeconds(1),
                ofSeconds(30),
                ofSeconds(5),
                ofSeconds(10)));
    assertThat(setup.healthInterval()).isEqualTo(ofMillis(250));
    assertThat(setup.zookeeper().layout().base()).isEqualTo("/zkfc/orders");
    Member a = setup.members().get(0);
    assertThat(a.controller()).isEqualTo(InetSocketAddress.createUnresolved("host-a", 8019));
    assertThat(a.bind()).isEqualTo(a.controller());
    assertThat(a.priority()).isEqualTo(100);
    assertThat(a.fencer().methodNames()).isEmpty();
  }

  @Test
  void readsEveryKey() throws IOException {
    Files.writeString(folder.resolve("key"), "private");
    Setup setup =
        load(
            with(
                "zookeeper.connect = zk1, [fd00::1]:2182 ,/apps/",
                "zookeeper.parent = /ha/",
                "zookeeper.session-timeout = 8 s",
                "zookeeper.auth = digest:ops:hunter2",
                "zookeeper.acl = auth::rwcda",
                "member.a.bind = 0.0.0.0",
                "member.b.bind = [::]:9",
                "member.b.priority = 0",
                "health.interval = 2s",
                "health.timeout = 7s",
                "election.lease = 1.5s",
                "election.max-lag = 1m",
                "transition.timeout = 20s",
                "transition.step-down-timeout = 4s",
                "fencing.10 = shell(true)",
                "fencing.2 = sshfence(ops:22)",
                "fencing.1 = kill",
                "fencing.ssh.key = key",
                "fencing.ssh.connect-timeout = 1s",
                "fencing.grace = 0ms",
                "fencing.timeout = 2s"));

    assertThat(setup.zookeeper().connect()).isEqualTo("zk1:2181,[fd00::1]:2182/apps");
    assertThat(setup.zookeeper().layout().base()).isEqualTo("/ha/orders");
    assertThat(setup.zookeeper().auth()).isEqualTo("digest:ops:hunter2");
    assertThat(setup.zookeeper().acl()).isEqualTo("auth::rwcda");
    assertThat(setup.healthInterval()).isEqualTo(ofSeconds(2));
    assertThat(setup.timing())
        .isEqualTo(
            new Timing(
                ofMillis(1500),
                ofSeconds(60),
                ofSeconds(20),
                ofSeconds(4),
                ofSeconds(0),
                ofSeconds(2),
                ofSeconds(7),
                ofSeconds(8)));
    assertThat(setup.members())
        .extracting(member -> Addresses.text(member.bind()) + " " + member.priority())
        .containsExactly("0.0.0.0:8019 100", "[::]:9 0");
    assertThat(setup.members().get(0).fencer().methodNames()).containsExactly("sshfence", "shell");
    assertThat(setup.members().get(0).fencer().kills()).isTrue();
  }

  @Test
  void stepDownFollowsTheTransitionTimeout() throws IOException {
    assertThat(load(with("transition.timeout = 9s")).timing().stepDown()).isEqualTo(ofSeconds(9));
  }

  @Test
  void theSampleLoadsAndShowsTheTrueDefaults() throws IOException {
    Files.writeString(folder.resolve("zookeeper.auth"), "digest:ops:hunter2\n");
    String sample = Files.readString(Path.of("../conf/zkfc.properties"));
    Setup plain = load(sample);
    Setup spelledOut = load(sample.replaceAll("(?m)^#(\\S+ = (\\d+m?s|/zkfc))$", "$1"));

    assertThat(meaning(spelledOut)).isEqualTo(meaning(plain));
    assertThat(spelledOut.healthInterval()).isEqualTo(plain.healthInterval());
  }

  @ParameterizedTest
  @CsvSource({
    "zookeeper.tls = yes, write true or false",
    "zookeeper.tls.ca = ca.pem, no effect without zookeeper.tls = true",
    "status.tls.ca = ca.pem, no effect without status.tls.keystore",
    "status.tls.keystore-password = hunter2, no effect without status.tls.keystore",
    "status.tls.keystore = typo.p12, typo.p12 is no file"
  })
  void refusesHalfOfATlsSetUp(String line, String message) {
    assertThatThrownBy(() -> load(with(line)))
        .hasMessageContaining(message)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void theSampleMeansTheSameHoweverItIsSaved() throws IOException {
    Files.writeString(folder.resolve("zookeeper.auth"), "digest:ops:hunter2\r\n");
    String sample = Files.readString(Path.of("../conf/zkfc.properties"));
    String edited = ("# Zoë's café\n" + sample).replace("\n", " \t\r\n ");
    List<Object> clean = meaning(load(sample));

    assertThat(meaning(load("\uFEFF" + edited))).isEqualTo(clean);
    assertThat(meaning(load(edited.getBytes(ISO_8859_1)))).isEqualTo(clean);
    assertThatThrownBy(() -> load(edited.getBytes(UTF_16))).hasMessageContaining("UTF-16");
  }

  @Test
  void readsFilesAsPeopleSaveThem() throws IOException {
    List<Object> clean = meaning(load(MINIMAL));

    for (String saved :
        List.of(
            "\uFEFF" + MINIMAL,
            MINIMAL.replace("\n", "\r\n"),
            MINIMAL.replace("\n", "\r"),
            MINIMAL.replace("\n", " \t\n\n  "),
            MINIMAL.replace(" ", "\u00a0"),
            MINIMAL.replace(" = ", "="),
            MINIMAL.replace(" = ", ": "),
            MINIMAL.replace("\n", "  # Jo's (old) note\n"),
            MINIMAL.replace("a, b", "a, \\ \n    b,"),
            MINIMAL.replace("a, b", "a, \\\n#  c, \\\n  b"),
            MINIMAL.replace("a, b", "a,\\\r\n  #c,\\\r\n# Jo's\\\r\nb"),
            MINIMAL.replace("a, b", "a, \\\n  # c is away\n  b"),
            MINIMAL.replace("a, b", "a, # Jo's \\\n  b"),
            MINIMAL.replace("a, b", "\\\n# c, \\\n  a, b"),
            MINIMAL.replace("a, b", "a, b, \\\n#  c"),
            MINIMAL.replace("a, b", "a, b, \\\n#  c, \\"),
            MINIMAL.replace(":2181", ":2181, \\\n#  zk2:2181"),
            MINIMAL.replace("\n", "\u200b\n"),
            MINIMAL.replace("http", "HTTP"),
            "# C:\\zkfc\\\n" + MINIMAL.strip())) {
      assertThat(meaning(load(saved))).as(saved).isEqualTo(clean);
    }
    assertThat(meaning(load(("# café\n" + MINIMAL).getBytes(ISO_8859_1)))).isEqualTo(clean);
  }

  @Test
  void namesTheEncodingWhereItWouldChangeAValue() {
    assertThatThrownBy(() -> load(MINIMAL.getBytes(UTF_16))).hasMessageContaining("UTF-16");
    assertThatThrownBy(() -> load(with("service.token = café").getBytes(ISO_8859_1)))
        .hasMessageContaining(":8: service.token: the value is not UTF-8");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "grep -q '\\bup\\b' C:\\new\\table",
        "echo \"a # b\" 'c # d' \\# e\\ #f",
        "test $# = ${x%% #*} && (echo #1)",
        "curl http://host/#top",
        "echo é \\\\"
      })
  void keepsACommandAsTyped(String command) throws IOException {
    String scripts = MINIMAL.replace("http:", "script:") + "script.status = " + command;

    assertThat(serviceSettings(load(scripts))).containsEntry("script.status", command);
    assertThat(serviceSettings(load(scripts + " # why"))).containsEntry("script.status", command);
  }

  @Test
  void aCommentAmongACommandsLinesNeverReachesTheShell() throws IOException {
    String scripts = MINIMAL.replace("http:", "script:") + "script.status = ";

    assertThat(serviceSettings(load(scripts + "(a # old \\\n# b \\\n ${c%% #*} \\\n d)")))
        .containsEntry("script.status", "(a ${c%% #*} d)");
    assertThatThrownBy(() -> load(scripts + "sh -c 'a; \\\n# b; \\\n c'"))
        .hasMessageContaining("line 9 starts with # inside quotes");
  }

  @Test
  void aBackslashTooFewOrTooManyIsNamed() {
    assertThatThrownBy(() -> load(MINIMAL.replace(":2181", ":2181,\n  zk2:2181")))
        .hasMessageContaining("End line 2 with a backslash");
    assertThatThrownBy(() -> load(MINIMAL.replace("a, b", "a, \\ # first\n  b")))
        .hasMessageContaining("make a backslash the last character");
    assertThatThrownBy(() -> load(MINIMAL.replace(":2181", ":2181 \\")))
        .hasMessageContaining("a backslash ends line 2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"token", "orders2.txt", "/no/such/Token1", "db1-password"})
  void aMissingFileIsNamed(String name) {
    assertThatThrownBy(() -> load(with("service.token = @" + name)))
        .hasMessageContaining(folder.resolve(name) + " does not exist");
  }

  @Test
  void readsASecretFromAFileBesideTheConfiguration() throws IOException {
    Files.writeString(folder.resolve("token"), "\uFEFFs3cret # \\\r\n");

    assertThat(serviceSettings(load(with("service.token = @token # mode 600"))))
        .containsExactly(Map.entry("service.token", "s3cret # \\"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          helth.timeout = 2s | :8: helth.timeout: unknown key. Did you mean health.timeout?
          member.a.controler = h:1 | Did you mean member.a.controller?
          fencing.one = kill | Did you mean fencing.1?
          colour = red | unknown key. Remove it
          member.c.priority = 1 | c is not one of the members [a, b]
          election.lease = 3000 | :8: election.lease = 3000: a time needs one of the units
          election.lease = 1,5s | this is not a time
          election.lease = 100ms | Use a time from 400ms to 24h
          election.lease = | election.lease: it has no value
          health.interval = 5s | health.interval = 5s: health.timeout is 5s, so a healthy service
          health.timeout = 100ms | Raise health.timeout or lower health.interval
          transition.timeout = 500ms | Raise transition.timeout or lower fencing.grace
          cluster = a/b | :1: cluster = a/b: 'a/b' cannot be a name
          members = a, .. | '..' cannot be a name
          members = a b | Put commas between ids
          members = a, b, a | a is listed twice
          members = a, b, c | member.c.controller is missing. Add a line like
          member.a.priority = -1 | this is not a priority
          member.b.controller = HOST-A:8019 | member.a.controller on line 4 has this address too
          member.b.service = http://host-a:9000/b | member.a.service on line 5 has this address too
          member.b.controller = host-b | the port is missing
          member.b.controller = host-b:70000 | 70000 is not a port
          member.b.controller = 0.0.0.0:8019 | put the wildcard in member.b.bind
          member.b.controller = host-b\\:8019 | Backslashes are not escapes here
          member.b.service = host-b:9000 | with one of the schemes [http, script]
          member.b.service = http://host-b | :7: member.b.service = http://host-b: the port is
          member.b.service = script://host-b:1 | Use one kind for all
          floating-ip = 192.0.2.10 | floating-ip = 192.0.2.10: this is not a numeric address with
          floating-ip = host-a/24 | Write ADDRESS/PREFIX
          floating-ip = 192.0.2.256/24 | Write ADDRESS/PREFIX
          floating-ip = 1:2:3/64 | this is not an IPv6 address
          floating-ip = 192.0.2.10/33 | the prefix must be from 1 to 32
          floating-ip = 192.0.2.255/24 | this address cannot move between hosts
          floating-ip = ::1/128 | this address cannot move between hosts
          floating-ip.interface = eth0 | this has no effect without floating-ip
          script.status = true | http:// services do not use this key
          zookeeper.parent = zkfc | this is not a znode path
          zookeeper.parent = /a/../b | this is not a znode path
          zookeeper.parent = /zookeeper | keeps /zookeeper for itself
          zookeeper.connect = zk1:2181 | :2: zookeeper.connect = zk1:2181: ZooKeeper at zk1
          fencing.1 = kil | :8: fencing.1: there is no fence method "kil"
          fencing.ssh.key = absent | absent is not a file that user
          """)
  void saysWhatIsWrongAndWhere(String line, String message) {
    assertThatThrownBy(() -> load(with(line)))
        .isInstanceOf(ConfigException.class)
        .hasMessageStartingWith(folder.resolve("zkfc.properties") + ":")
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "service.tokn = hunter2",
        "service.token hunter2",
        "hunter2",
        "service.token = hunter2\nservice.token = hunter2",
        "service.token = hunter2 #3",
        "service.token = 'hunter2'",
        "service.token = @hunter2",
        "service.token = hunter2\\\nmore",
        "health.timeout = 1s\\\nservice.token = hunter2",
        "zookeeper.auth = hunter2",
        "zookeeper.acl = hunter2",
        "member.b.service = http://host-b?token=hunter2",
        "member.b.service = http://ops:hunter2@host-b:9000"
      })
  void neverShowsASecret(String lines) {
    String content = lines.startsWith("member") ? with(lines) : MINIMAL + lines;

    assertThatThrownBy(() -> load(content))
        .isInstanceOf(ConfigException.class)
        .hasMessageMatching(".*zkfc.properties:[789]: .*")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void refusesWhatOnlySeveralLinesMakeWrong() {
    assertThatThrownBy(() -> load(MINIMAL + "cluster = other"))
        .hasMessageContaining(":8: cluster: this key is already set on line 1");
    assertThatThrownBy(() -> load(with("member.a.priority = 0", "member.b.priority = 0")))
        .hasMessageContaining("none could be elected");
    assertThatThrownBy(() -> load(with("fencing.1 = sshfence", "fencing.timeout = 2s")))
        .hasMessageContaining("lower fencing.ssh.connect-timeout");
  }

  @Test
  void refusesWhatIsPastALimit() {
    String ids = IntStream.range(0, 65).mapToObj(n -> "m" + n).collect(Collectors.joining(","));

    assertThatThrownBy(() -> load(with("members = " + ids))).hasMessageContaining("limit is 64");
    assertThatThrownBy(() -> load(MINIMAL + "#".repeat(Settings.MAX_FILE_BYTES)))
        .hasMessageContaining("limit of 256 KiB");
  }

  @Test
  void findsTheLocalMemberOnlyIfThereIsExactlyOne() throws IOException {
    String elsewhere = MINIMAL.replace("host-a", "203.0.113.1").replace("host-b", "203.0.113.2");
    Setup none = load(elsewhere);
    Setup one = load(elsewhere.replace("203.0.113.2", "127.0.0.2"));
    Setup both = load(elsewhere.replace("203.0.113", "127.0.0"));

    assertThat(LocalMember.of(one, null).id()).isEqualTo("b");
    assertThat(LocalMember.of(both, "a").id()).isEqualTo("a");
    assertThatThrownBy(() -> LocalMember.of(none, null))
        .hasMessageContaining("no member's")
        .hasFieldOrPropertyWithValue("temporary", true);
    assertThatThrownBy(() -> LocalMember.of(both, null))
        .hasMessageContaining("several members")
        .hasFieldOrPropertyWithValue("temporary", false);
    assertThatThrownBy(() -> LocalMember.of(one, "c")).hasMessageContaining("--id c is not");
  }
}
