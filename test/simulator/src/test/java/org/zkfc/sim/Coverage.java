package org.zkfc.sim;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.zkfc.core.turn.ReasonCode;

/** How often each phase, proof, fault and check occurred. */
final class Coverage {
  private static final List<String> PHASES =
      List.of(
          "standby",
          "surveying",
          "claiming",
          "gathering",
          "proving",
          "comparing",
          "copying",
          "activating",
          "unadopted",
          "recovering",
          "active",
          "handingover",
          "releasing",
          "draining",
          "resigning",
          "parting");
  private static final List<ReasonCode> PROOFS =
      List.of(
          ReasonCode.STOOD_BY,
          ReasonCode.EXITED,
          ReasonCode.KILLED,
          ReasonCode.RELEASED,
          ReasonCode.LEASE_EXPIRED,
          ReasonCode.STEPPED_DOWN,
          ReasonCode.DETACHED,
          ReasonCode.FENCED,
          ReasonCode.SELF_FENCED,
          ReasonCode.STORAGE,
          ReasonCode.CONFIRMED);

  private static final List<ReasonCode> CODES =
      List.of(
          ReasonCode.COPYING,
          ReasonCode.DIVERGED,
          ReasonCode.DISCARDED,
          ReasonCode.DISCARDED_ALL,
          ReasonCode.ACTIVE_DESPITE,
          ReasonCode.AWAITING_SUCCESSOR,
          ReasonCode.HOLDER_SPARED,
          ReasonCode.UNBLOCKED,
          ReasonCode.NOT_ADOPTED,
          ReasonCode.NOT_REPLICATING,
          ReasonCode.ACTIVE_UNLISTED,
          ReasonCode.DRAINED,
          ReasonCode.WRITES_WAIT,
          ReasonCode.FEW_COPIES,
          ReasonCode.TOO_FEW_COPIES,
          ReasonCode.CHECKING_TERM);

  /** The checks that apply only at certain moments. */
  enum Check {
    EPOCH_ROSE,
    DATA_OF_LAST_EPOCH,
    WITHIN_MAX_LAG,
    BEST_CANDIDATE,
    HANDOVER_LOST_NOTHING,
    STOP_HAD_A_CAUSE,
    KILL_HAD_A_CAUSE,
    NOT_PAUSED,
    NOT_DRAINED,
    RESTORE_WITNESSED,
    PEERS_BACKED_A_GRANT,
    STOPPED_FOR_A_SUCCESSOR,
    OLD_ACTIVE_CAME_BACK,
    HAS_ALL_THAT_ANSWERS,
    HAS_EVERY_COMMIT,
    ON_THE_RECORDED_QUORUM,
    DISCARD_WAS_NOTED,
    UNFIT_IS_NO_CANDIDATE,
    STRAY_IS_NO_CANDIDATE,
    ONE_HOST_HAS_THE_ADDRESS
  }

  /** What the models did. */
  enum Event {
    FULL_COPY,
    UNBLOCKED,
    LOSS_ACCEPTED,
    QUORUM_CHANGED,
    REWOUND,
    GATE_DEMOTED,
    GATE_REOPENED,
    GRANT_CAME_TOO_LATE,
    BEYOND_THE_PROMISE
  }

  private final Map<Object, long[]> counts = new HashMap<>();

  void count(Object what) {
    counts.computeIfAbsent(what, key -> new long[1])[0]++;
  }

  long of(Object what) {
    return counts.getOrDefault(what, new long[1])[0];
  }

  synchronized void add(Coverage other) {
    other.counts.forEach((what, n) -> counts.computeIfAbsent(what, key -> new long[1])[0] += n[0]);
  }

  private static Map<String, List<?>> expected() {
    Map<String, List<?>> groups = new LinkedHashMap<>();
    groups.put("kinds", List.of(Kind.values()));
    groups.put("phases", PHASES);
    groups.put("proofs", PROOFS);
    groups.put("codes", CODES);
    groups.put("faults", List.of(Fault.values()));
    groups.put("events", List.of(Event.values()));
    groups.put("checks", List.of(Check.values()));
    return groups;
  }

  List<String> neverSeen() {
    return expected().values().stream()
        .flatMap(List::stream)
        .filter(what -> of(what) == 0)
        .map(Coverage::label)
        .toList();
  }

  String table() {
    StringBuilder table = new StringBuilder();
    expected()
        .forEach(
            (group, members) -> {
              table.append(group);
              for (int i = 0; i < members.size(); i++) {
                Object what = members.get(i);
                table.append(i % 3 == 0 ? "\n" : "");
                table.append(String.format(Locale.ROOT, "  %9d %-26s", of(what), label(what)));
              }
              table.append('\n');
            });
    return table.toString().replaceAll(" +\n", "\n");
  }

  private static String label(Object what) {
    return what.toString().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
