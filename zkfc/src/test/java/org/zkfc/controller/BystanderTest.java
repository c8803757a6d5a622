package org.zkfc.controller;

import static java.time.Duration.ZERO;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zkfc.core.turn.ControllerConfig;
import org.zkfc.core.turn.Timing;
import org.zkfc.elector.Snapshot;
import org.zkfc.elector.state.FailoverOrder;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.elector.state.Succession;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Traits;

final class BystanderTest {
  private static final List<String> MEMBERS = List.of("a", "b", "c", "d");

  @ParameterizedTest
  @CsvSource(
      useHeadersInDisplayName = true,
      textBlock =
          """
          self, active, candidates, quorum, order, aside
          d,    a,      bcd,        false,  false, true
          c,    d,      abc,        false,  false, true
          c,    a,      bcd,        false,  false, false
          d,    a,      cd,         false,  false, false
          d,    d,      abc,        false,  false, false
          d,    ,       abcd,       false,  false, false
          d,    a,      bcd,        true,   false, false
          d,    a,      bcd,        false,  true,  false
          """)
  void onlyAStandbyBehindTwoCandidatesStandsAside(
      String self, String active, String candidates, boolean quorum, boolean order, boolean aside) {
    assertThat(Bystander.standsAside(snapshot(active, candidates, order), config(self, quorum)))
        .isEqualTo(aside);
  }

  @Test
  void aPeersQuestionEndsTheWaitAndLetsLaterWatchesPass() {
    Bystander bystander = new Bystander();
    bystander.observe(snapshot("a", "bcd", false), config("d", false));
    FutureTask<?> watches =
        new FutureTask<>(
            () -> {
              bystander.beforeWatch();
              bystander.beforeWatch();
            },
            null);
    Thread events = new Thread(watches);
    events.setDaemon(true);
    events.start();
    await().until(() -> events.getState() == Thread.State.TIMED_WAITING);

    bystander.needed();

    assertThat(watches).succeedsWithin(30, SECONDS);
  }

  private static ControllerConfig config(String self, boolean quorum) {
    Timing timing = new Timing(Duration.ofDays(1), ZERO, ZERO, ZERO, ZERO, ZERO, ZERO, ZERO);
    Traits traits = new Traits(Traits.Binding.STEP_DOWN, false, Traits.Address.FIXED, quorum);
    Map<String, Integer> priorities = Map.of("a", 1, "b", 1, "c", 1, "d", 1);
    return new ControllerConfig(
        self, "", "", "", priorities, Map.of(), timing, traits, Map.of(), false, false);
  }

  private static Snapshot snapshot(String active, String candidates, boolean order) {
    Map<String, MemberRecord> members = new TreeMap<>();
    for (String id : MEMBERS) {
      members.put(
          id, new MemberRecord(id, "", true, candidates.contains(id), 1, 0, "", null, null));
    }
    Term term =
        new Term(
            1,
            active == null ? null : new Term.Holder(active, ""),
            active == null ? Term.Stage.VACANT : Term.Stage.ACTIVE,
            MEMBERS,
            3000,
            List.of(),
            null,
            Succession.after(null, new Succession.Cause("", null)),
            null,
            null,
            null);
    FailoverOrder ordered = order ? new FailoverOrder("id", "d", 1, false) : null;
    return new Snapshot(
        null,
        term,
        null,
        false,
        null,
        members,
        null,
        ordered,
        true,
        null,
        Snapshot.CONNECTING.basis());
  }
}
