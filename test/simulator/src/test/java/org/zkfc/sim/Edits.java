package org.zkfc.sim;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** What an operator changes in a running cluster. Each returns what undoes it. */
final class Edits {
  static final List<Fault> ALL =
      List.of(
          Fault.LEASE_IS_CHANGED,
          Fault.PRIORITY_IS_CHANGED,
          Fault.FENCING_IS_CHANGED,
          Fault.MEMBER_IS_REMOVED,
          Fault.MEMBER_IS_DRAINED);

  private Edits() {}

  /** Never above the scenario's, by which the checks allow time. To undo it is to lengthen it. */
  static Runnable lease(Host host) {
    int divisor = host.cluster.world.oneOf(List.of(2, 2, 4));
    return onSomeHosts(
        host, each -> each.file.lease(host.cluster.scenario.timing.lease().dividedBy(divisor)));
  }

  static Runnable priority(Host host) {
    int priority = host.priority == 0 ? 0 : host.cluster.world.oneOf(List.of(1, 100, 300));
    return onSomeHosts(host, each -> each.file.priority(host.id, priority));
  }

  static Runnable fencing(Host host) {
    List<String> methods =
        host.cluster.world.oneOf(
            List.of(
                List.of(), List.of(Scenario.POWER), List.of(Scenario.SSHFENCE, Scenario.POWER)));
    return onSomeHosts(host, each -> each.file.fencing(methods));
  }

  /** Its own sidecar runs on with the old file. */
  static Runnable removal(Host host) {
    List<Host> others = host.cluster.hosts().stream().filter(each -> each != host).toList();
    return onSomeHosts(
        host.cluster.world.oneOf(others),
        each -> each == host ? () -> {} : each.file.without(host.id));
  }

  static Runnable drain(Host host) {
    host.cluster.operator.drain(host.id, true);
    return () -> host.cluster.operator.drain(host.id, false);
  }

  private static Runnable onSomeHosts(Host first, Function<Host, Runnable> edit) {
    List<Runnable> undo = new ArrayList<>();
    for (Host host : first.cluster.hosts()) {
      if (host == first || host.cluster.world.chance(0.6)) {
        undo.add(edit.apply(host));
      }
    }
    return () -> undo.forEach(Runnable::run);
  }
}
