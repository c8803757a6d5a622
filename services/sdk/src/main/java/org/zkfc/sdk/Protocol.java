package org.zkfc.sdk;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.gson.JsonObject;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeoutException;
import java.util.function.LongSupplier;

/** The four calls, from request to reply. Interrupting a call ends its wait, not its effect. */
final class Protocol {
  /** A quick activation is answered with its result, which spares the sidecar a poll. */
  private static final long ACTIVATION_WAIT_MILLIS = 100;

  private static final int MAX_REASON = 1000;

  private final Vitals vitals;
  private final Transitions transitions;
  private final Lifecycle lifecycle;
  private final LongSupplier clock;
  private final boolean enforcesLease;

  Protocol(
      ManagedService service,
      LongSupplier clock,
      boolean enforcesLease,
      ScheduledExecutorService timer) {
    this.vitals = new Vitals(service);
    this.transitions = new Transitions(service, vitals);
    this.lifecycle = new Lifecycle(transitions, clock, timer);
    this.clock = clock;
    this.enforcesLease = enforcesLease;
  }

  /**
   * @param healthTimeout how long the sidecar lets a health check take, in milliseconds, if it says
   */
  JsonObject status(OptionalLong healthTimeout) throws InterruptedException {
    // The state comes first: a position that goes with "standby" must be from after the stop.
    Lifecycle.View view = lifecycle.view();
    Vitals.Reading reading =
        enforcesLease && view.state() == Lifecycle.State.ACTIVE && healthTimeout.isPresent()
            ? readPromptly(healthTimeout.getAsLong())
            : vitals.read(transitions::inCallback);
    Health health = reading.health();
    JsonObject status = reasoned(reasonOf(view, health));
    status.addProperty("state", view.state().name().toLowerCase(Locale.ROOT));
    status.addProperty("healthy", health.healthy() && !view.stuck());
    status.addProperty("ready", health.ready() && !view.stopping());
    status.addProperty("instance", lifecycle.instance());
    status.addProperty("epoch", view.floor());
    if (reading.position() != null) {
      status.addProperty("dataEpoch", reading.position().dataEpoch());
      status.addProperty("position", reading.position().offset());
    }
    if (reading.link() != null && view.state() == Lifecycle.State.STANDBY) {
      JsonObject link = reasoned(reading.link().reason());
      link.addProperty("upstream", reading.link().upstream());
      link.addProperty("up", reading.link().up());
      status.add("link", link);
    }
    if (enforcesLease) {
      status.addProperty("clock", clock.getAsLong());
    }
    return status;
  }

  /**
   * Each grant needs a status, so waiting for a slow check would cost a working active its lease.
   */
  private Vitals.Reading readPromptly(long healthTimeout) throws InterruptedException {
    Vitals.Reading reading = vitals.read(() -> true);
    return !transitions.inCallback() && vitals.blockedMillis() >= healthTimeout
        ? reading.unhealthy("its health check has not returned within " + healthTimeout + " ms")
        : reading;
  }

  private static String reasonOf(Lifecycle.View view, Health health) {
    if (health.healthy() && !view.progress().isEmpty()) {
      return view.progress();
    }
    String reason = view.stuck() || health.reason().isEmpty() ? view.note() : health.reason();
    return reason.isEmpty() && view.stopping() ? "becoming standby" : reason;
  }

  void active(Request request) throws Refusal, InterruptedException {
    long until = enforcesLease ? request.until() : Long.MAX_VALUE;
    Future<?> callback = lifecycle.activate(request.epoch(), request.instance(), until);
    if (endsWithin(callback, ACTIVATION_WAIT_MILLIS)) {
      Transitions.await(callback);
    }
  }

  void standby(Request request) throws Refusal, InterruptedException {
    long epoch = request.epoch();
    Upstream upstream = request.follow();
    Transitions.await(lifecycle.standby(epoch));
    transitions.run(
        () -> {
          if (lifecycle.view().floor() == epoch) {
            transitions.follow(upstream);
          }
        });
  }

  void lease(Request request) throws Refusal {
    if (!enforcesLease) {
      throw new Refusal(409, "this service does not enforce a lease");
    }
    lifecycle.extend(request.epoch(), request.instance(), request.until());
  }

  /** Makes the service standby for good, waiting at most this long for it. */
  void close(long millis) throws InterruptedException {
    try {
      endsWithin(lifecycle.close(), millis);
    } finally {
      vitals.close();
    }
  }

  /** A reply with this reason, cut so that it cannot exceed what the sidecar reads. */
  static JsonObject reasoned(String reason) {
    JsonObject reply = new JsonObject();
    if (!reason.isEmpty()) {
      reply.addProperty("reason", reason.substring(0, Math.min(reason.length(), MAX_REASON)));
    }
    return reply;
  }

  private static boolean endsWithin(Future<?> step, long millis) throws InterruptedException {
    try {
      step.get(millis, MILLISECONDS);
      return true;
    } catch (ExecutionException | CancellationException e) {
      return true;
    } catch (TimeoutException e) {
      return false;
    }
  }
}
