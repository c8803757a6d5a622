package org.zkfc.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.zkfc.elector.state.Samples.activeTerm;
import static org.zkfc.elector.state.Samples.vacantTerm;
import static org.zkfc.elector.zookeeper.LocalZooKeeper.LAYOUT;

import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.zkfc.elector.state.Control;
import org.zkfc.elector.state.FailoverOrder;
import org.zkfc.elector.state.Succession;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Role;

class FailoverTest extends StagedCluster {
  private static final Result SUCCESS = new Result(0, "Failover to b successful\n", "");

  @Test
  void itOrdersWaitsAndWithdraws() throws Exception {
    hand.put(LAYOUT.term(), activeTerm("a", 7).withRefusal(new Term.Refusal("earlier", "no")));
    Future<Result> command = start("", "-failover a b");
    FailoverOrder order = awaitOrder();
    assertThat(order).isEqualTo(new FailoverOrder(order.id(), "b", 7, false));
    assertThat(haadmin("-failover b").failed()).contains("a failover to b is in progress");
    assertThat(haadmin("-status").out()).contains("A failover to b is in progress");

    hand.put(LAYOUT.term(), activeTerm("b", 8));

    assertThat(command.get()).isEqualTo(SUCCESS);
    assertThat(zooKeeper.has(LAYOUT.order())).isFalse();
  }

  @Test
  void aTerminalSeesThePhasesAndALostOrderIsPlacedAgain() throws Exception {
    onTerminal = true;
    Future<Result> command = start("y\n", "-transitionToActive b --forcemanual");
    FailoverOrder order = awaitOrder();
    hand.delete(LAYOUT.order());
    assertThat(awaitOrder()).isEqualTo(order);
    hand.put(LAYOUT.term(), activeTerm("b", 8));

    assertThat(command.get().succeeded()).isEmpty();
    assertThat(command.get().err()).containsSubsequence("(Y or N)", " ms  b is active in epoch 8");
  }

  @Test
  void anActiveTargetSucceedsAtOnceUnlessAPauseHidesItsFailure() throws Exception {
    assertThat(haadmin("-failover b a").succeeded()).isEqualTo("Failover to a successful\n");

    hand.put(LAYOUT.control(), new Control(true, Map.of(), 0));
    a.role = Role.STANDBY;
    assertThat(haadmin("-failover a").failed()).contains("a has the role but is not serving");
  }

  @Test
  void itChecksBeforeItOrders() throws Exception {
    assertThat(haadmin("-failover x b").failed())
        .isEqualTo("Illegal argument: 'x' is not a member of orders. Its members are a, b.");
    assertThat(haadmin("-failover b b").failed())
        .isEqualTo("Operation failed: the active is a, not b");
    b.unfit = "its disk is full";
    assertThat(haadmin("-failover b --forceactive -force").failed()).endsWith("its disk is full");
    b.stopSidecar();
    assertThat(haadmin("-failover b").failed()).contains("cannot ask the sidecar of b");
    hand.delete(LAYOUT.term());
    assertThat(haadmin("-failover b").failed()).contains("no election yet", "b: following");
    hand.delete(LAYOUT.member("b"));
    assertThat(haadmin("-failover b").failed()).contains("b is not registered");
    assertThat(control()).as("never created, so nothing was ordered").isNull();
  }

  @Test
  void aRefusalIsPassedOn() throws Exception {
    Future<Result> command = start("", "-failover b");
    Term.Refusal refusal = new Term.Refusal(awaitOrder().id(), "b is \033[2Jbehind");
    hand.put(LAYOUT.term(), activeTerm("a", 7).withRefusal(refusal));

    assertThat(command.get().failed()).isEqualTo("Operation failed: b is \\u001b[2Jbehind");
  }

  @Test
  void theReturnOfTheOldActiveIsAFailure() throws Exception {
    Future<Result> command = start("", "-failover b");
    awaitOrder();
    hand.put(
        LAYOUT.term(),
        activeTerm("a", 9)
            .withSuccession(Succession.after("a", new Succession.Cause("b crashed", null))));

    assertThat(command.get().failed())
        .isEqualTo("Operation failed: a is active instead of b: b crashed");
  }

  @Test
  void aTargetThatOnlyAnOperatorCanHelpEndsIt() throws Exception {
    hand.put(LAYOUT.term(), vacantTerm(7));
    b.code = "FENCE_FAILED";
    b.reason = "a could not be fenced";

    assertThat(start("", "-failover b").get(20, TimeUnit.SECONDS).failed())
        .isEqualTo("Operation failed: b is not active: a could not be fenced");
  }

  @Test
  void aTargetThatGaveUpWithNobodyToComeBackEndsIt() throws Exception {
    setup = setupWith(Duration.ofSeconds(2));
    Future<Result> command = start("", "-failover b");
    awaitOrder();

    hand.put(
        LAYOUT.term(),
        vacantTerm(8)
            .withSuccession(Succession.after("a", new Succession.Cause("b crashed", null))));

    assertThat(command.get(20, TimeUnit.SECONDS).failed())
        .contains("no member is active: b crashed");
  }

  @Test
  void aStaleTargetWillDoIfItCanCopyWhatItLacks() throws Exception {
    hand.put(LAYOUT.term(), vacantTerm(7).withNeeds(new Term.Needs(7, 101)));
    a.offset = 101;

    Future<Result> command = start("", "-failover b");
    assertThat(awaitOrder().force()).isFalse();
    hand.put(LAYOUT.term(), activeTerm("b", 8));

    assertThat(command.get()).isEqualTo(SUCCESS);
  }

  @Test
  void beforeTheFirstTermForceChoosesAMemberThatIsActiveAlready() throws Exception {
    hand.delete(LAYOUT.term());
    b.role = Role.ACTIVE;
    b.unfit = "its service is not known to be standby";

    Future<Result> command = start("", "-failover b --forceactive -force");
    assertThat(awaitOrder().force()).isTrue();
    hand.put(LAYOUT.term(), activeTerm("b", 8));

    assertThat(command.get()).isEqualTo(SUCCESS);
  }

  @Test
  void theDeadlineEndsItWithTheMembersReasons() {
    setup = setupWith(Duration.ofMillis(10));

    assertThat(haadmin("-failover b").failed())
        .contains("b is not active after", "(a: serving; b: following)");
    assertThat(zooKeeper.has(LAYOUT.order())).isFalse();
  }

  @Test
  void withNoActiveAStaleTargetNeedsForceAndAYes() throws Exception {
    hand.put(LAYOUT.term(), vacantTerm(7).withNeeds(new Term.Needs(7, 101)));
    assertThat(haadmin("-failover a b").failed())
        .contains("b is stale", "position 100", "position 101", "--forceactive");
    assertThat(haadmin("-failover b --forceactive").exit()).isEqualTo(255);
    assertThat(control()).isNull();

    Future<Result> command = start("yes\n", "-failover --forceactive b");
    assertThat(awaitOrder().force()).isTrue();
    hand.put(LAYOUT.term(), activeTerm("b", 8));
    assertThat(command.get().succeeded()).isEqualTo(SUCCESS.out());
  }

  private Future<Result> start(String input, String line) {
    FutureTask<Result> command = new FutureTask<>(() -> answering(input, line));
    new Thread(command).start();
    return command;
  }

  private FailoverOrder awaitOrder() {
    return await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofSeconds(30))
        .until(() -> hand.get(LAYOUT.order(), FailoverOrder.class), Objects::nonNull);
  }
}
