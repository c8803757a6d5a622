package org.zkfc.sim;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.zkfc.health.ProcessState;

/** One member's machine: its sidecar, its service, its disk and its links. */
final class Host {
  final String id;
  final SimCluster cluster;
  final ZooKeeperRoute route;
  final SimClock clock;
  final int priority;
  final ConfigFile file;
  final Kernel kernel = new Kernel(this);
  final Vitals vitals = new Vitals(this);

  /** Anything wrong with its processes. */
  final Trouble trouble;

  SimSidecar sidecar;
  SimService service;
  Data data = Data.EMPTY;
  Promises promises = new Promises();

  /** The last epoch that it has left, though a new disk knows nothing of it. */
  long everLeft;

  /** A process that is gone, though the address that its script took is not; null if none. */
  SimService lingering;

  /** What it held when its last activation was prepared. */
  Data identifiedWith;

  long emptiedAt = Long.MIN_VALUE;
  long lockedOutAt = Long.MIN_VALUE;

  /** When its sidecar was last asked to stop. */
  long stoppedAt = Long.MIN_VALUE;

  long wallOffsetMillis;
  boolean supervised = true;

  private final World world;
  private final Map<String, Link> links = new HashMap<>();
  private final List<Quirk> quirks = new ArrayList<>();
  private final Map<String, SimService> processes = new HashMap<>();
  private final List<SimThread> scripts = new ArrayList<>();
  private boolean on = true;
  private int started;
  private long bootedAt = Long.MIN_VALUE;

  Host(SimCluster cluster, String id) {
    this.cluster = cluster;
    this.world = cluster.world;
    this.id = id;
    priority = cluster.scenario.priorities.get(id);
    route = new ZooKeeperRoute(world, longestDelay());
    clock = new SimClock(world, cluster.scenario.drift);
    trouble = new Trouble(world);
    file = new ConfigFile(this);
  }

  private long longestDelay() {
    return 3 * cluster.scenario.lease();
  }

  Link to(Host other) {
    return links.computeIfAbsent(other.id, key -> new Link(world, longestDelay()));
  }

  boolean on() {
    return on;
  }

  boolean has(Quirk quirk) {
    return quirks.contains(quirk);
  }

  /** Returns what undoes it. */
  Runnable give(Quirk quirk) {
    quirks.add(quirk);
    return () -> quirks.remove(quirk);
  }

  /** How long a grant takes to reach the kernel. */
  long lateness() {
    if (!has(Quirk.LATE_GRANTS)) {
      return 0;
    }
    long time = cluster.slowTime();
    trouble.lasts(time);
    return time;
  }

  boolean troubledSince(long instant) {
    return bootedAt >= instant || faultedSince(instant);
  }

  /** Nothing has been wrong with it, or with its way to ZooKeeper. */
  boolean calmSince(long instant) {
    return !troubledSince(instant)
        && !route.troubledSince(instant)
        && !cluster.zookeeper.trouble.since(instant);
  }

  /** As {@link #troubledSince}, but a first start is no fault. */
  boolean faultedSince(long instant) {
    return trouble.since(instant)
        || to(this).trouble.since(instant)
        || sidecarDown()
        || serviceDown();
  }

  boolean sidecarDown() {
    return sidecar == null || sidecar.dead();
  }

  boolean serviceDown() {
    return service == null || service.dead();
  }

  /** The process that listens on the service's port; null if none does. */
  SimService listener() {
    return serviceDown() || service.deaf ? null : service;
  }

  void startService() {
    if (on && (serviceDown() || service.deaf)) {
      starting(service == null);
      service = new SimService(this, id + ++started);
      processes.put(service.name, service);
      world.log(service, "starts");
    }
  }

  private void restartService() {
    if (serviceDown()) {
      startService();
    }
  }

  void startSidecar() {
    if (on && sidecarDown()) {
      starting(sidecar == null);
      sidecar = new SimSidecar(this, id + "'" + ++started);
      sidecar.start();
    }
  }

  private void starting(boolean first) {
    if (first) {
      bootedAt = world.now();
    } else {
      trouble.lasts(0);
    }
  }

  Collection<SimService> processes() {
    return processes.values();
  }

  ProcessState stateOf(String process) {
    SimService found = processes.get(process);
    if (found == null) {
      return ProcessState.UNKNOWN;
    }
    return found.dead() ? ProcessState.EXITED : ProcessState.RUNNING;
  }

  void kill(String process) {
    if (stateOf(process) == ProcessState.RUNNING) {
      processes.get(process).exit();
    }
  }

  void killService() {
    List.copyOf(processes.keySet()).stream().sorted().forEach(this::kill);
  }

  void serviceExited() {
    trouble.lasts(0);
    if (!sidecarDown()) {
      sidecar.connectionClosed();
    }
    restartSoon(this::restartService);
  }

  void sidecarExited() {
    trouble.lasts(0);
    restartSoon(this::startSidecar);
  }

  /** A script, which outlives the sidecar that started it. */
  SimThread spawnScript() {
    SimThread script = new SimThread(world);
    scripts.add(script);
    return script;
  }

  void endScripts() {
    scripts.forEach(SimThread::kill);
    scripts.clear();
  }

  void dropAddress() {
    if (lingering != null) {
      lingering.stopActing();
      lingering = null;
    }
  }

  void powerOff() {
    if (!on) {
      return;
    }
    world.log(id, "loses power");
    on = false;
    if (!sidecarDown()) {
      sidecar.kill();
    }
    killService();
    endScripts();
    dropAddress();
    kernel.powerOff();
    processes.clear();
    restartSoon(this::boot);
  }

  void boot() {
    on = true;
    restartService();
    startSidecar();
  }

  private void restartSoon(Runnable start) {
    if (supervised) {
      long lease = cluster.scenario.lease();
      world.after(world.between(lease / 100, world.chance(0.5) ? lease / 2 : 4 * lease), start);
    }
  }

  @Override
  public String toString() {
    return id;
  }
}
