package org.zkfc.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.zkfc.elector.zookeeper.LocalZooKeeper.LAYOUT;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.zkfc.cli.FormatCommand;
import org.zkfc.config.Setup;
import org.zkfc.elector.state.Control;
import org.zkfc.elector.state.Layout;
import org.zkfc.elector.state.NodeNames;
import org.zkfc.elector.state.Samples;
import org.zkfc.elector.state.Suspect;
import org.zkfc.elector.zookeeper.ZooKeeperSettings;
import org.zkfc.health.Role;
import org.zkfc.health.Traits;

/** The commands that change something, but for a failover. */
class OrdersTest extends StagedCluster {
  private static final String USER = System.getProperty("user.name");

  @Test
  void pauseAndResumeAreRecordedOnce() throws Exception {
    assertThat(haadmin("-pause").succeeded()).startsWith("Paused orders");
    assertThat(haadmin("-pause").succeeded()).contains("already paused");
    assertThat(control().paused()).isTrue();
    assertThat(haadmin("-status").out())
        .contains("automatic failover is paused", "was paused by ", "haadmin -resume");

    assertThat(haadmin("-resume").succeeded()).isEqualTo("Resumed orders\n");
    assertThat(control().paused()).isFalse();
    assertThat(haadmin("-history").out())
        .hasLineCount(2)
        .containsSubsequence("epoch 7  paused by ", USER, "epoch 7  resumed by ", USER);
  }

  @Test
  void onlyASuspectThatIsNotSeenActiveCanBeConfirmed() throws Exception {
    assertThat(haadmin("-confirmFenced b -force").failed()).contains("b is not a suspect");
    assertThat(haadmin("-confirmFenced x -force").failed()).startsWith("Illegal argument: 'x'");
    a.reachable = false;
    assertThat(haadmin("-confirmFenced a -force").failed()).contains("answers that it is active");
    a.reachable = true;
    a.role = Role.RECOVERING;
    a.stopSidecar();
    assertThat(haadmin("-confirmFenced a -force").failed()).contains("that it is recovering");
    a.reachable = false;
    assertThat(haadmin("-confirmFenced a").exit()).as("end of input").isEqualTo(255);
    Result declined = answering("n\n", "-confirmFenced a");
    assertThat(declined.exit()).isEqualTo(255);
    assertThat(declined.err()).contains("two actives", "Writes that only it has may be lost");
    assertThat(control()).isNull();

    assertThat(answering("y\n", "-confirmFenced a").succeeded()).contains("a is down");
    assertThat(control().confirmed()).isEqualTo(Map.of("a", 7L));
    assertThat(haadmin("-history").out()).containsSubsequence("a confirmed as fenced by ", USER);
  }

  @Test
  void aDepartedSuspectAndAFirstStartCanBeConfirmed() throws Exception {
    hand.put(LAYOUT.term(), Samples.vacantTerm(9).suspecting(Suspect.foreign("gone", 5)));
    haadmin("-force -confirmFenced gone").succeeded();
    assertThat(control().confirmed()).isEqualTo(Map.of("gone", 5L));
    hand.put(LAYOUT.term(), "damaged");
    haadmin("-confirmFenced b -force").succeeded();

    assertThat(control().confirmed()).isEqualTo(Map.of("b", Control.NO_TERM));
  }

  @Test
  void aRestoredTermCountsAsNoneForAConfirmation() throws Exception {
    hand.put(LAYOUT.term(), Samples.vacantTerm(3));

    haadmin("-confirmFenced b -force").succeeded();

    assertThat(control()).isEqualTo(new Control(false, Map.of("b", Control.NO_TERM), 7));
  }

  @Test
  void manualTransitionsNeedTheFlagAndAYes() {
    for (String role : List.of("Active", "Standby", "Observer")) {
      assertThat(haadmin("-transitionTo" + role + " b").failed()).contains("--forcemanual");
      assertThat(haadmin("-transitionTo" + role + " b -forcemanual").exit()).isEqualTo(255);
    }
    assertThat(haadmin("-transitionToObserver b --forcemanual -force").failed())
        .startsWith("transitionToObserver failed! ");
    assertThat(b.calls).isEmpty();
    assertThat(zooKeeper.has(LAYOUT.control())).isFalse();
  }

  @Test
  void toStandbyCallsTheServiceAtTheCurrentEpoch() {
    b.epoch = 3;
    assertThat(answering("y\n", "-transitionToStandby --forcemanual a").succeeded()).isEmpty();
    assertThat(haadmin("-transitionToStandby --forcemanual b -force").succeeded()).isEmpty();
    b.binding = Traits.Binding.SENDER;
    assertThat(haadmin("-transitionToStandby --forcemanual b -force").failed())
        .contains("only its own sidecar");

    assertThat(a.calls).containsExactly("standby in 7 following null");
    assertThat(b.calls).containsExactly("standby in 7 following test://a");
  }

  @Test
  void formatRefusesLiveControllersAndAsksBeforeItErases() throws Exception {
    Result live = format("", true, false);
    assertThat(live.exit()).isEqualTo(1);
    assertThat(live.err()).contains("live for a (host:8019), b (host:8019)").hasLineCount(1);
    stopControllers();
    assertThat(format("y\n", false, true).exit()).isEqualTo(2);
    assertThat(format("n\n", false, false).exit()).isEqualTo(2);
    assertThat(format("", false, false).exit()).isEqualTo(2);
    assertThat(zooKeeper.has(LAYOUT.term())).isTrue();

    b.epoch = 2 * System.currentTimeMillis();
    assertThat(format("y\n", false, false).succeeded()).isEmpty();
    assertThat(zooKeeper.has(LAYOUT.term())).isFalse();
    assertThat(control()).isEqualTo(new Control(false, Map.of("b", Control.NO_TERM), b.epoch));
  }

  @Test
  void formatIsTheOperatorsWordOnSilentMembers() throws Exception {
    stopControllers();
    a.reachable = false;

    Result result = format("", true, true);

    assertThat(result.exit()).isZero();
    assertThat(result.err()).contains("No answer from a.");
    assertThat(control().confirmed()).containsOnlyKeys("a", "b");
  }

  @Test
  void formatOfANewClusterAsksNothingButNeedsZooKeeper() throws Exception {
    useNewCluster(Duration.ofSeconds(30));
    assertThat(format("", false, true).exit()).isZero();
    assertThat(zooKeeper.has("/new/orders/control")).isTrue();

    useNewCluster(Duration.ofSeconds(1));
    zooKeeper.stop();
    Result down = format("", true, false);
    assertThat(down.exit()).isEqualTo(6);
    assertThat(down.err()).contains("ZooKeeper at " + zooKeeper.address());
  }

  private void useNewCluster(Duration session) {
    ZooKeeperSettings settings =
        new ZooKeeperSettings(
            zooKeeper.address(),
            new Layout("/new/orders"),
            session,
            "",
            "",
            Map.of(),
            NodeNames.PLAIN);
    setup =
        new Setup(
            "orders", settings, setup.members(), setup.timing(), setup.healthInterval(), null);
  }

  private void stopControllers() throws IOException {
    hand.delete(LAYOUT.member("a"));
    hand.delete(LAYOUT.member("b"));
  }

  private Result format(String input, boolean force, boolean nonInteractive) {
    return capture(
        input,
        new ByteArrayOutputStream(),
        terminal -> FormatCommand.run(setup, force, nonInteractive, terminal));
  }
}
