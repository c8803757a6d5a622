package org.zkfc.sim;

import java.time.Duration;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.zkfc.core.turn.Outcome;

/** One call. It ends once, but what it has sent goes on. */
final class Exchange<R> {
  private final Consumer<Outcome<R>> onEnd;
  private final SimSidecar sidecar;
  private final Host host;
  private final World world;
  private UnaryOperator<Outcome<R>> wrappers = outcome -> outcome;
  boolean ended;

  Exchange(SimSidecar sidecar, Duration timeout, Consumer<Outcome<R>> onEnd) {
    this.sidecar = sidecar;
    host = sidecar.host;
    world = host.cluster.world;
    this.onEnd = onEnd;
    sidecar.workers.after(
        host.clock.trueTimeFor(timeout.toNanos()),
        () -> end(new Outcome.Failed<>("timed out", false)));
  }

  void end(Outcome<R> outcome) {
    if (!ended) {
      ended = true;
      onEnd.accept(wrappers.apply(outcome));
    }
  }

  void cancel() {
    ended = true;
    Outcome<R> unused = wrappers.apply(new Outcome.Failed<>("cancelled", false));
  }

  /** Wraps the call, outside of the earlier wrappers. Each sees its end, even by a cancellation. */
  void passThrough(UnaryOperator<Outcome<R>> outer) {
    UnaryOperator<Outcome<R>> inner = wrappers;
    wrappers = outcome -> outer.apply(inner.apply(outcome));
  }

  void mapValue(UnaryOperator<R> change) {
    passThrough(end -> end instanceof Outcome.Ok<R> ok ? ok(change.apply(ok.value())) : end);
  }

  /** A worker may be frozen just before it sends. */
  void send(Host to, Consumer<Consumer<Outcome<R>>> handler) {
    Consumer<Outcome<R>> reply =
        outcome -> to.to(host).send(() -> sidecar.workers.run(() -> end(outcome)));
    sidecar.workers.after(
        0,
        () -> {
          if (!ended) {
            host.to(to)
                .send(
                    () -> {
                      if (to.on()) {
                        handler.accept(reply);
                      }
                    });
          }
        });
  }

  void reachService(Host to, BiConsumer<SimService, Consumer<Outcome<R>>> handler) {
    if (to != host && !sidecar.plan.traits().reachableByPeers()) {
      throw new Violation("P1", host + " called a service that only its own host can reach");
    }
    send(
        to,
        reply -> {
          SimService service = to.listener();
          if (service == null) {
            if (to == host || !to.has(Quirk.SLOW_TEARDOWN)) {
              reply.accept(refused());
            }
          } else if (shutOutBy(to)) {
            reply.accept(new Outcome.Failed<>("connection reset", false));
          } else {
            Consumer<Outcome<R>> throughTheGate =
                outcome -> {
                  if (!shutOutBy(to)) {
                    reply.accept(outcome);
                  }
                };
            service.thread.run(() -> handler.accept(service, throughTheGate));
          }
        });
  }

  private boolean shutOutBy(Host to) {
    return to != host && to.kernel.shut() && !to.kernel.hasDoor();
  }

  /** As {@link #reachService}, for a call that needs a login and a service that is not busy. */
  void askService(Host to, BiConsumer<SimService, Consumer<Outcome<R>>> handler) {
    reachService(
        to,
        (service, reply) -> {
          if (to.has(Quirk.LOCKED_OUT) || (to == host && to.has(Quirk.STALE_PASSWORD))) {
            reply.accept(lockedOut(to));
          } else if (to.has(Quirk.STALE_PASSWORD)) {
            service.thread.after(30 * World.MILLISECOND, () -> handler.accept(service, reply));
          } else if (service.blocked()) {
            reply.accept(new Outcome.Busy<>("busy"));
          } else {
            handler.accept(service, reply);
          }
        });
  }

  static <R> Outcome<R> ok(R value) {
    return new Outcome.Ok<>(value);
  }

  Outcome<R> lockedOut(Host by) {
    by.lockedOutAt = world.now();
    return new Outcome.LockedOut<>("too many clients");
  }

  static <R> Outcome<R> refused() {
    return new Outcome.Failed<>("connection refused", false);
  }
}
