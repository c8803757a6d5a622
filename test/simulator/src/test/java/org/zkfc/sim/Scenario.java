package org.zkfc.sim;

import static java.time.Duration.ofMillis;

import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.zkfc.core.turn.Timing;
import org.zkfc.health.Traits;

/** A cluster's configuration: the defaults for a story, or all of it drawn from a seed. */
final class Scenario {
  /** Kills the service's process, over the network. */
  static final String SSHFENCE = "sshfence";

  /** Powers the host off. */
  static final String POWER = "shell";

  final Map<String, Integer> priorities = new TreeMap<>();
  Kind kind = Kind.EPOCH_CHECKING;
  Timing timing = timing(3000, 10_000, 60_000, 1000, 5000, 10_000);
  long pollInterval = 250 * World.MILLISECOND;
  List<String> fenceMethods = List.of();
  boolean kills;
  boolean selfFences;
  boolean replicates;
  boolean tellsLink;

  /** A script's effect, such as an address or a mount, outlives the service's process. */
  boolean lingers;

  /** It has {@code netfence}. */
  boolean gated;

  boolean floats;
  boolean processesVisible = true;
  boolean sharedWithStock;
  int drift;

  /** With quorum replication; 0 for a majority. */
  int minCopies;

  /** The operator edits files and drains members, among the faults. */
  boolean edited;

  /** A member that the others' files lack at first; null if none. */
  String newcomer;

  static Scenario of(String... members) {
    Scenario scenario = new Scenario();
    Stream.of(members).forEach(member -> scenario.priorities.put(member, 100));
    return scenario;
  }

  static Scenario redis(String... members) {
    return of(members).kind(Kind.CONNECTION_BOUND).replicating().kill();
  }

  static Scenario random(World world) {
    Scenario scenario = new Scenario();
    List<String> ids =
        List.of("a", "b", "c", "d", "e")
            .subList(
                0,
                world.oneOf(
                    world.hasQuorum()
                        ? List.of(2, 3, 3, 3, 3, 4, 5, 5)
                        : List.of(2, 2, 2, 3, 3, 3, 4, 5)));
    for (String id : ids) {
      scenario.priorities.put(
          id, world.oneOf(List.of(100, 100, 100, 50, 200, id.equals("c") ? 0 : 100)));
    }
    scenario.kind =
        world.chance(0.25)
            ? Kind.LEASE_ENFORCING
            : world.oneOf(Stream.of(Kind.values()).filter(kind -> kind != Kind.QUORUM).toList());
    SplittableRandom aside = world.aside();
    if (aside.nextInt(5) == 0) {
      scenario.kind = aside.nextInt(3) == 0 ? Kind.SCRIPT : Kind.CONNECTION_BOUND;
      scenario.gated = aside.nextInt(6) != 0;
      scenario.floats = !scenario.gated || aside.nextInt(4) == 0;
    }
    if (world.hasQuorum()) {
      scenario.kind = Kind.QUORUM;
      scenario.gated = false;
      scenario.floats = aside.nextInt(8) == 0;
      scenario.minCopies = world.oneOf(List.of(0, 0, 0, 1, 1, 2, 3));
    }
    long lease = world.oneOf(List.of(1000L, 3000L, 3000L, 10_000L));
    scenario.timing =
        timing(
            lease,
            lease * world.between(1, 4),
            lease * world.between(3, 8),
            lease / world.between(2, 10),
            lease * world.between(3, 10) / 5,
            lease * world.between(2, 10) / 2);
    scenario.pollInterval = lease * World.MILLISECOND / world.between(3, 12);
    scenario.fenceMethods =
        world.oneOf(
            List.of(List.of(), List.of(SSHFENCE), List.of(POWER), List.of(SSHFENCE, POWER)));
    // Without these two, only an operator can end an unanswered activation of this kind.
    scenario.kills = scenario.kind == Kind.PROCESS_BOUND || world.chance(0.5);
    scenario.processesVisible = scenario.kind == Kind.PROCESS_BOUND || world.chance(0.85);
    scenario.selfFences = !scenario.gated && world.chance(0.15);
    scenario.lingers = scenario.kind == Kind.SCRIPT && !scenario.gated && world.chance(0.4);
    scenario.replicates =
        scenario.kind.traits().binding() != Traits.Binding.EXIT
            && !scenario.lingers
            && world.chance(scenario.kind == Kind.CONNECTION_BOUND ? 0.9 : 0.5);
    scenario.tellsLink = scenario.kind == Kind.CONNECTION_BOUND || world.chance(0.3);
    scenario.sharedWithStock = scenario.kind.traits().binding() == Traits.Binding.EXIT;
    scenario.drift = world.oneOf(List.of(0, 4));
    scenario.edited = aside.nextInt(3) == 0;
    if (scenario.quorum()) {
      scenario.replicates = true;
      scenario.tellsLink = true;
      scenario.selfFences = false;
      scenario.edited |= aside.nextBoolean();
    }
    if (ids.size() > 2 && world.chance(0.15)) {
      scenario.newcomer = ids.get(ids.size() - 1);
    }
    return scenario;
  }

  private static Timing timing(
      long lease, long maxLag, long transition, long grace, long health, long session) {
    return new Timing(
        ofMillis(lease),
        ofMillis(maxLag),
        ofMillis(transition),
        ofMillis(transition),
        ofMillis(grace),
        ofMillis(transition / 2),
        ofMillis(health),
        ofMillis(session));
  }

  boolean quorum() {
    return kind == Kind.QUORUM;
  }

  Scenario shortLease() {
    timing = timing(500, 10_000, 10_000, 250, 1000, 10_000);
    return this;
  }

  long lease() {
    return timing.lease().toNanos();
  }

  /** The service stops when its lease ends, by itself or by its gate. */
  boolean leased() {
    return gated || kind == Kind.LEASE_ENFORCING;
  }

  Traits traits() {
    Traits own = kind.traits();
    return floats
        ? new Traits(own.binding(), own.storageFences(), Traits.Address.FLOATING, own.quorum())
        : own;
  }

  /** A service that enforces the lease has no need of it. */
  boolean trustsSelfFence() {
    return selfFences && !leased();
  }

  Scenario kind(Kind chosen) {
    kind = chosen;
    tellsLink = chosen == Kind.CONNECTION_BOUND;
    sharedWithStock = chosen.traits().binding() == Traits.Binding.EXIT;
    return this;
  }

  Scenario fencing(String... methods) {
    fenceMethods = List.of(methods);
    return this;
  }

  Scenario kill() {
    kills = true;
    return this;
  }

  Scenario healthTimeout(long millis) {
    timing = timing(3000, 10_000, 60_000, 1000, millis, 10_000);
    return this;
  }

  Scenario netfence() {
    gated = true;
    return this;
  }

  Scenario floatingIp() {
    floats = true;
    return this;
  }

  Scenario selfFence() {
    selfFences = true;
    return this;
  }

  Scenario replicating() {
    replicates = true;
    return this;
  }

  Scenario lingering() {
    lingers = true;
    return this;
  }

  Scenario priority(String member, int priority) {
    priorities.put(member, priority);
    return this;
  }

  @Override
  public String toString() {
    return ("%s%s%s %s fence=%s kill=%s selffence=%s replicates=%s link=%s lingers=%s visible=%s"
            + " drift=%d%% newcomer=%s poll=%dms %s")
        .formatted(
            quorum() ? kind + " min-copies=" + minCopies : kind,
            gated ? " netfence" : "",
            floats ? " floating-ip" : "",
            priorities,
            fenceMethods,
            kills,
            selfFences,
            replicates,
            tellsLink,
            lingers,
            processesVisible,
            drift,
            newcomer,
            pollInterval / World.MILLISECOND,
            timing);
  }
}
