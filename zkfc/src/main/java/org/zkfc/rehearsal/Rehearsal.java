package org.zkfc.rehearsal;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.FailoverOrder;
import org.zkfc.elector.state.ZnodeCodec;
import org.zkfc.elector.zookeeper.Znodes;

/**
 * Plays crashes and handovers on a cluster that exists only in this object. The code of a failover
 * runs at no other time, and a JVM takes several times as long over code that it meets anew.
 */
final class Rehearsal {
  private static final List<String> MEMBERS = List.of("a", "b", "c");
  static final int ROUNDS = 10;

  /** Many times what a scene takes. */
  private static final int MAX_STEPS = 20_000;

  private final Stage stage = new Stage();
  private final Map<String, Actor> cast = new TreeMap<>();
  private int takeovers;

  private Rehearsal(boolean replicates, boolean quorum) {
    for (String id : MEMBERS) {
      cast.put(id, new Actor(id, MEMBERS, replicates, quorum, stage, this::actor));
    }
  }

  /** Does no I/O, and touches nothing that the real controller uses. Returns the takeovers. */
  static int run(boolean quorum) {
    return new Rehearsal(quorum, quorum).play() + new Rehearsal(true, quorum).play();
  }

  private Actor actor(String id) {
    return requireNonNull(cast.get(id));
  }

  private int play() {
    cast.values().forEach(Actor::start);
    Actor active = awaitSuccessorOf(null);
    for (int round = 0; round < ROUNDS; round++) {
      active.crashService();
      Actor successor = awaitSuccessorOf(active);
      active.restartService();
      handOver(successor, active);
    }
    return takeovers;
  }

  private void handOver(Actor from, Actor to) {
    runUntil(() -> to.report().candidate());
    long epoch = from.report().epoch();
    byte[] order = ZnodeCodec.encode(new FailoverOrder("order " + epoch, to.id, epoch, false));
    stage.write(List.of(new Znodes.Create(Actor.LAYOUT.order(), order, false)), 0);
    awaitSuccessorOf(from);
    stage.write(List.of(new Znodes.Delete(Actor.LAYOUT.order(), -1)), 0);
  }

  private Actor awaitSuccessorOf(@Nullable Actor former) {
    Predicate<Actor> succeeded = actor -> !actor.equals(former) && actor.report().serving();
    runUntil(() -> cast.values().stream().anyMatch(succeeded));
    takeovers++;
    return cast.values().stream().filter(succeeded).findFirst().orElseThrow();
  }

  private void runUntil(BooleanSupplier done) {
    for (int i = 0; i < MAX_STEPS; i++) {
      if (!stage.step()) {
        if (done.getAsBoolean()) {
          return;
        }
        stage.skipTo(cast.values().stream().mapToLong(Actor::wakeAt).min().orElseThrow());
        cast.values().forEach(Actor::poll);
      }
    }
    throw new IllegalStateException("the rehearsal is stuck: " + actor("a").report().reason());
  }
}
