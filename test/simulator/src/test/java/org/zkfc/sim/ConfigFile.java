package org.zkfc.sim;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.zkfc.core.turn.ControllerConfig;
import org.zkfc.core.turn.Timing;

/** One host's configuration, which an operator edits and reloads while it runs. */
final class ConfigFile {
  /** Where a host that is not in the cluster is, and where nothing answers. */
  static final String ELSEWHERE = "elsewhere";

  final Map<String, Integer> priorities;
  final Map<String, String> addresses = new TreeMap<>();
  Duration lease;
  List<String> fenceMethods;
  boolean selfFences;
  private final Host host;

  ConfigFile(Host host) {
    this.host = host;
    Scenario scenario = host.cluster.scenario;
    priorities = new TreeMap<>(scenario.priorities);
    priorities.keySet().forEach(id -> addresses.put(id, id));
    if (scenario.newcomer != null && !scenario.newcomer.equals(host.id)) {
      priorities.remove(scenario.newcomer);
    }
    lease = scenario.timing.lease();
    fenceMethods = scenario.fenceMethods;
    selfFences = scenario.selfFences;
  }

  ControllerConfig read(String incarnation) {
    Scenario scenario = host.cluster.scenario;
    Map<String, List<String>> methods = new HashMap<>();
    priorities.keySet().forEach(member -> methods.put(member, fenceMethods));
    Timing t = scenario.timing;
    return new ControllerConfig(
        host.id,
        incarnation,
        "host " + host.id,
        SimSidecar.LAYOUT.base(),
        priorities,
        addresses,
        new Timing(
            lease,
            t.maxLag(),
            t.transition(),
            t.stepDown(),
            t.fenceGrace(),
            t.fenceTimeout(),
            t.healthTimeout(),
            t.session()),
        scenario.traits(),
        methods,
        scenario.kills,
        selfFences);
  }

  void edit(String what, Runnable change) {
    host.cluster.world.log("operator", "edits the file of " + host + ": " + what);
    host.cluster.scenario.edited = true;
    change.run();
    if (!host.sidecarDown()) {
      host.sidecar.reload();
    }
  }

  /** Each of the following returns what undoes it. */
  Runnable lease(Duration length) {
    edit("lease " + length.toMillis(), () -> lease = length);
    return () -> edit("the old lease", () -> lease = host.cluster.scenario.timing.lease());
  }

  Runnable priority(String member, int priority) {
    edit(member + " has priority " + priority, () -> priorities.replace(member, priority));
    int usual = host.cluster.scenario.priorities.get(member);
    return () -> edit(member + " has its old priority", () -> priorities.replace(member, usual));
  }

  Runnable without(String member) {
    // For the checks, a member that cannot be asked is as one that is cut off.
    Trouble unreachable = host.to(host.cluster.host(member)).trouble;
    unreachable.begin();
    edit("no " + member, () -> priorities.remove(member));
    return () -> {
      unreachable.end();
      add(member);
    };
  }

  void add(String member) {
    if (!priorities.containsKey(member)) {
      host.to(host.cluster.host(member)).trouble.lasts(0);
    }
    edit(
        "with " + member,
        () -> priorities.putIfAbsent(member, host.cluster.scenario.priorities.get(member)));
  }

  Runnable moving(String member) {
    edit(member + " is elsewhere", () -> addresses.put(member, ELSEWHERE));
    return () -> edit(member + " is back", () -> addresses.put(member, member));
  }

  Runnable fencing(List<String> methods) {
    edit("fencing " + methods, () -> fenceMethods = methods);
    return () -> edit("the old fencing", () -> fenceMethods = host.cluster.scenario.fenceMethods);
  }
}
