package org.zkfc.sdk;

import static java.lang.System.Logger.Level.WARNING;

import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/**
 * The one thread that changes the service's role. The methods named after callbacks are for steps
 * on that thread, and turn a failure into a {@link Refusal}.
 */
final class Transitions implements AutoCloseable {
  interface Step {
    void run() throws Refusal, InterruptedException;
  }

  private interface Callback {
    void run() throws Exception;
  }

  private final ThreadPoolExecutor thread = Threads.serial("zkfc-transitions");
  private final ManagedService service;
  private final Vitals vitals;
  private volatile boolean inCallback;
  private @Nullable Upstream followed;
  private boolean followFailed;

  Transitions(ManagedService service, Vitals vitals) {
    this.service = service;
    this.vitals = vitals;
  }

  FutureTask<?> queue(Step step) {
    FutureTask<?> task =
        new FutureTask<>(
            () -> {
              step.run();
              return step;
            });
    thread.execute(task);
    return task;
  }

  /** Runs a step and waits for it. If the caller gives up first, it leaves no backlog. */
  void run(Step step) throws Refusal, InterruptedException {
    FutureTask<?> task = queue(step);
    try {
      await(task);
    } finally {
      thread.remove(task);
    }
  }

  /** Waits for a queued step, and fails as it did. */
  static void await(Future<?> step) throws Refusal, InterruptedException {
    try {
      step.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof Refusal refusal ? refusal : new Refusal(500, e.toString());
    } catch (CancellationException e) {
      throw new Refusal(409, "its lease ended during the activation");
    }
  }

  boolean inCallback() {
    return inCallback;
  }

  void becomeActive(Lease lease) throws Refusal {
    followed = null;
    followFailed = false;
    call("becomeActive", () -> service.becomeActive(lease));
  }

  void epochRaised(long epoch) throws Refusal {
    call("epochRaised", () -> service.epochRaised(epoch));
  }

  void leaseLapsed(long epoch) throws Refusal {
    call("leaseLapsed", () -> service.leaseLapsed(epoch));
  }

  void becomeStandby() throws Refusal {
    call("becomeStandby", service::becomeStandby);
  }

  void follow(@Nullable Upstream upstream) throws Refusal, InterruptedException {
    boolean told = !followFailed && Objects.equals(followed, upstream);
    if (told && upstream == null) {
      return;
    }
    // While follow() runs the last reading may stand in, so it must hold the final position.
    Link link = vitals.read(() -> false).link();
    if (!told || (link != null && !copiesFrom(link, upstream))) {
      followFailed = true;
      call("follow", () -> service.follow(upstream));
      followFailed = false;
      followed = upstream;
    }
  }

  private static boolean copiesFrom(Link link, @Nullable Upstream upstream) {
    return upstream != null && link.up() && link.upstream().equals(upstream.id());
  }

  private void call(String name, Callback callback) throws Refusal {
    inCallback = true;
    try {
      callback.run();
    } catch (InterruptedException e) {
      throw new Refusal(500, name + " was interrupted");
    } catch (Exception | Error e) {
      System.getLogger("org.zkfc.sdk").log(WARNING, name + " failed", e);
      throw new Refusal(500, name + " threw " + e);
    } finally {
      vitals.excuse();
      inCallback = false;
    }
  }

  /** Steps that are queued still run. */
  @Override
  public void close() {
    thread.shutdown();
  }
}
