package org.zkfc.postgresql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;
import org.zkfc.rig.Command;
import org.zkfc.rig.Ports;
import org.zkfc.rig.Programs;
import org.zkfc.rig.Rig;

/**
 * Runs the commands of {@code docs/patroni.md} on real Patroni, while three kinds of client write.
 */
class PatroniIT {
  private static final Pattern BLOCK =
      Pattern.compile("(?s)```sh\n# on (.*?)\n(.*?)```\n(?:\n```text\n(.*?)\n```)?");

  /** There is no systemd, so the test does what the script has asked of it. */
  private static final String STAND_INS =
      """
      systemctl() { echo "systemctl $*"; }
      runuser() { shift 3; "$@"; }
      haadmin() { "$HAADMIN" --config "$CONFIG" "$@"; }
      patronictl() { printf 'orders\\nYes I am aware\\na\\n' | command patronictl "$@"; }
      """;

  private static final String SLOTS = "SELECT slot_name FROM pg_replication_slots ORDER BY 1";

  private final Map<Postgres, Child> patronis = new HashMap<>();
  private final List<Child> psqls = new ArrayList<>();
  private PgCluster cluster;
  private Postgres primary;

  @AfterEach
  void close() {
    if (cluster != null) {
      cluster.close();
    }
  }

  @Test
  void theGuideMovesThereAndBackWithNoRestartAndNoLoss() throws Exception {
    Programs.assumeInstalled("patroni", "patroni");
    cluster = new PgCluster("PatroniIT", "a", "b", "c");
    startUnderPatroni();
    startPsql("host=" + Ports.HOST + " port=" + startHaproxy());
    startPsql(
        "host=%1$s,%1$s,%1$s target_session_attrs=read-write port=".formatted(Ports.HOST)
            + cluster.members().stream().map(member -> "" + member.port()).collect(joining(",")));
    try (Writer jdbc = new Writer(cluster, "on")) {
      awaitEveryClient(jdbc);

      Rig.Result check =
          cluster.rig().run(primary.sidecarCommand(cluster.config(primary)).plus("-check"));
      assertThat(check.out().lines().filter(line -> line.startsWith("FAIL")))
          .hasSize(3)
          .allMatch(line -> line.contains("what answers there is not a zkfc status server"));

      List<String> starts = starts();
      follow("Move to zkfc");
      assertThat(cluster.awaitSteady()).isEqualTo(primary);
      awaitEveryClient(jdbc);
      assertThat(starts()).isEqualTo(starts);
      primary.awaitAnswer(SLOTS, "zkfc_a\nzkfc_b\nzkfc_c");

      // It comes back by its files alone, with none of the options that Patroni gave it.
      Postgres old = primary;
      old.crash();
      primary = cluster.awaitPrimary(cluster.others(old));
      old.start();
      awaitEveryClient(jdbc);
      primary = cluster.awaitSteady();

      starts = starts();
      follow("Move back");
      awaitSynchronousStandby();
      awaitEveryClient(jdbc);
      assertThat(starts()).isEqualTo(starts);
      for (Postgres member : cluster.members()) {
        member.awaitAnswer(
            "SELECT count(*) FROM pg_replication_slots WHERE slot_name ~ '^zkfc'", "0");
      }

      old = primary;
      old.crash();
      primary = cluster.awaitPrimary(cluster.others(old));
      awaitEveryClient(jdbc);
    }
    cluster.assertNothingLost(primary);
    for (Child psql : psqls) {
      List<String> acknowledged = rowsOf(psql);
      assertThat(primary.ask("SELECT n FROM rows WHERE n < 0").lines()).containsAll(acknowledged);
    }
  }

  /** Patroni clones and starts all three itself. */
  private void startUnderPatroni() throws Exception {
    primary = cluster.startPrimary("");
    primary.stop();
    startPatroni(primary);
    cluster.awaitPrimary(List.of(primary));
    for (Postgres standby : cluster.others(primary)) {
      startPatroni(standby);
    }
    primary.awaitAnswer(
        "SELECT count(*) FROM pg_stat_replication WHERE application_name IN ('b', 'c') AND state = 'streaming'",
        "2");
    awaitSynchronousStandby();
  }

  private static Patroni patroni(Postgres member) {
    return new Patroni(member.id(), Ports.HOST, member.port(), member.statusPort(), member.data());
  }

  private void startPatroni(Postgres member) throws Exception {
    Command command =
        patroni(member)
            .command(cluster.rig(), cluster.zookeeper().connectString(), Patroni.PATIENT);
    patronis.put(member, cluster.rig().start("patroni-" + member.id(), command));
  }

  private void awaitSynchronousStandby() {
    Await.until(
        "Patroni's synchronous standby, and the other",
        () ->
            cluster.others(primary).stream().allMatch(it -> it.get("/replica").code() == 200)
                && cluster.others(primary).stream().anyMatch(it -> it.get("/sync").code() == 200));
  }

  /**
   * Checks as they are usual with Patroni, but more often. Nothing reloads it. Returns its port.
   */
  private int startHaproxy() throws Exception {
    int port = Ports.free();
    String config =
        """
        listen primary
          bind %s:%d
          timeout connect 4s
          timeout client 30m
          timeout server 30m
          option httpchk
          http-check expect status 200
          default-server inter 500ms fall 3 rise 2 on-marked-down shutdown-sessions
        """
                .formatted(Ports.HOST, port)
            + cluster.members().stream()
                .map(
                    it ->
                        "  server %s %s:%d check port %d\n"
                            .formatted(it.id(), Ports.HOST, it.port(), it.statusPort()))
                .collect(joining());
    Path haproxy = Programs.assumeInstalled("haproxy", "haproxy");
    cluster
        .rig()
        .start("haproxy", Command.of(haproxy, "-f", cluster.rig().write("haproxy.cfg", config)));
    return port;
  }

  /** Prints the rows that were acknowledged. They are negative, unlike the writer's. */
  private void startPsql(String target) throws Exception {
    String loop =
        """
        n=$1
        while n=$((n - 1)); sleep 0.3; do
          psql -Xq "$0 connect_timeout=2" -c "INSERT INTO rows VALUES ($n)" && echo $n
        done""";
    Command psql = Command.of("sh", "-c", loop, target, -1_000_000 * psqls.size());
    psqls.add(cluster.rig().start("psql-" + psqls.size(), loggedIn(psql)));
  }

  private static Command loggedIn(Command command) throws IOException {
    return Postgres.asOwner(
        command
            .with("PATH", Postgres.bin() + ":" + System.getenv("PATH"))
            .with("PGUSER", "postgres")
            .with("PGPASSWORD", Postgres.PASSWORD));
  }

  private static List<String> rowsOf(Child psql) throws IOException {
    return psql.log().lines().filter(line -> line.matches("-\\d+")).toList();
  }

  private void awaitEveryClient(Writer jdbc) throws IOException {
    jdbc.awaitMore();
    for (Child psql : psqls) {
      int before = rowsOf(psql).size();
      Await.until("more rows from psql", () -> rowsOf(psql).size() > before + 1);
    }
  }

  private List<String> starts() throws SQLException {
    List<String> times = new ArrayList<>();
    for (Postgres member : cluster.members()) {
      times.add(member.startedAt());
    }
    return times;
  }

  /** A block with a text after it is run until it prints that. */
  private void follow(String heading) throws Exception {
    String page = Files.readString(Command.home().resolve("docs/patroni.md"));
    String section = page.split("\n## " + heading + "\n", -1)[1].split("\n## ", -1)[0];
    for (MatchResult block : BLOCK.matcher(section).results().toList()) {
      assertThat(block.group(1)).matches("the primary|every host(, the primary first)?");
      List<Postgres> hosts = new ArrayList<>(List.of(primary));
      if (block.group(1).startsWith("every")) {
        hosts.addAll(cluster.others(primary));
      }
      for (Postgres host : hosts) {
        if (block.group(3) == null) {
          actAsSystemd(host, run(host, block.group(2)).output());
        } else {
          Await.await(block.group(2))
              .untilAsserted(
                  () -> assertThat(run(host, block.group(2)).out()).contains(block.group(3)));
        }
      }
    }
  }

  private Rig.Result run(Postgres host, String commands) throws Exception {
    String script =
        commands
            .replaceAll("/(etc|var/lib)/postgresql/15/main", host.data().toString())
            .replace("/etc/patroni/config.yml", patroni(host).file(cluster.rig()).toString());
    return cluster
        .rig()
        .run(
            loggedIn(Command.of("sh", "-ec", STAND_INS + script))
                .with("HAADMIN", Command.haadmin().words().get(0))
                .with("CONFIG", cluster.config(host))
                .with("PGHOST", Ports.HOST)
                .with("PGPORT", host.port()));
  }

  private void actAsSystemd(Postgres host, String output) throws Exception {
    for (String asked : output.lines().filter(line -> line.startsWith("systemctl ")).toList()) {
      switch (asked) {
        case "systemctl disable --now patroni" -> patronis.get(host).terminate();
        case "systemctl disable --now zkfc" -> host.sidecar().terminate();
        case "systemctl enable --now patroni" -> startPatroni(host);
        case "systemctl enable --now zkfc" -> cluster.startSidecar(host);
        default -> throw new AssertionError("the test cannot do this: " + asked);
      }
    }
  }
}
