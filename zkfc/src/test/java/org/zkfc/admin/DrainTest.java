package org.zkfc.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;
import static org.zkfc.elector.state.Samples.activeTerm;
import static org.zkfc.elector.zookeeper.LocalZooKeeper.LAYOUT;

import java.util.Set;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.zkfc.elector.client.ClusterClient;
import org.zkfc.elector.state.FailoverOrder;
import org.zkfc.elector.state.Term;

class DrainTest extends StagedCluster {
  @Test
  void aDrainedMemberThatIsDownIsToldFromABrokenOne() throws Exception {
    assertThat(haadmin("-drain b").succeeded()).startsWith("Drained b");
    assertThat(haadmin("-failover b").failed()).contains("b is drained", "-undrain b");
    b.stopSidecar();

    assertThat(haadmin("-status").succeeded())
        .contains("nobody could take over", "b is drained", "haadmin -undrain b")
        .doesNotContain("systemctl");
    assertThat(haadmin("-undrain b").succeeded()).isEqualTo("Undrained b\n");
    assertThat(haadmin("-status").succeeded()).contains("systemctl start").doesNotContain("drain");
    assertThat(haadmin("-history").succeeded()).contains("b drained by", "b undrained by");
  }

  @Test
  void ofTwoOperatorsWhoEachCountOnTheOtherMemberOneIsRefused() throws Exception {
    try (ClusterClient late = ClusterClient.open(setup.zookeeper())) {
      haadmin("-drain b").succeeded();

      assertThatIOException()
          .isThrownBy(() -> late.drain("a", Set.of("b"), Notes.of("drained", "a", 7)))
          .withMessageContaining("a is the last member that could be active");
    }
    assertThat(haadmin("-drain a").failed()).contains("the last member", "b: it is drained");
    assertThat(control().drained()).containsExactly("b");
  }

  @Test
  void anActiveWhoseHandoverFailsIsNotDrained() throws Exception {
    FutureTask<Result> command = new FutureTask<>(() -> haadmin("-drain a"));
    new Thread(command).start();
    await().until(() -> zooKeeper.has(LAYOUT.order()));
    String order = hand.get(LAYOUT.order(), FailoverOrder.class).id();

    hand.put(LAYOUT.term(), activeTerm("a", 7).withRefusal(new Term.Refusal(order, "b lags")));

    assertThat(command.get().failed()).contains("b lags");
    assertThat(control().drains("a")).isFalse();
  }

  @Test
  void aLossIsNeverAcceptedForAnUnnamedTarget() {
    assertThat(haadmin("-failover --forceactive -force").failed()).contains("name its target");
  }
}
