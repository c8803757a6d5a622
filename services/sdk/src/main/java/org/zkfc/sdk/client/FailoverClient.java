package org.zkfc.sdk.client;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/**
 * Sends calls to whichever member is active, over any protocol. It is safe for many threads; make
 * one for each cluster, and keep it.
 *
 * @param <T> what an operation needs to reach a member, such as an address or a connection pool
 */
public final class FailoverClient<T> implements AutoCloseable {
  static final int MAX_ATTEMPTS = 1024;

  /** One attempt at a call. It runs on one of the client's threads. */
  public interface Operation<T, R extends @Nullable Object> {
    /**
     * Makes the attempt. An unchecked exception ends the call, and reaches its caller.
     *
     * @param timeLeft for its sockets' timeouts, since an interrupt does not end every wait
     * @throws NotPerformedException if it certainly had no effect
     * @throws IOException if it may have had one
     */
    R run(Active<T> active, Duration timeLeft) throws IOException, InterruptedException;
  }

  private final ActiveTracker<T> tracker = new ActiveTracker<>();
  private final ExecutorService threads =
      new ThreadPoolExecutor(
          0,
          MAX_ATTEMPTS,
          60,
          SECONDS,
          new SynchronousQueue<>(),
          work -> ActiveTracker.daemon("zkfc-call", work));

  private FailoverClient() {}

  /** {@code cluster} is that of the sidecars' configuration. */
  public static <T> Builder<T> builder(String cluster) {
    return new Builder<>(cluster);
  }

  /** The active as now known. It asks nobody. */
  public Optional<Active<T>> active() {
    return Optional.ofNullable(tracker.active());
  }

  /** Performs an operation at most once: only an attempt that had no effect is followed by more. */
  public <R extends @Nullable Object> R call(Duration timeout, Operation<T, R> operation)
      throws NotPerformedException, OutcomeUnknownException, InterruptedException {
    return new Call<>(tracker, threads, operation, false, System.nanoTime() + timeout.toNanos())
        .run();
  }

  /**
   * Performs an operation that does no harm twice. It is repeated after any {@link IOException},
   * and as soon as there is a new active, without waiting for the old one to answer.
   */
  public <R extends @Nullable Object> R callIdempotent(Duration timeout, Operation<T, R> operation)
      throws NotPerformedException, OutcomeUnknownException, InterruptedException {
    return new Call<>(tracker, threads, operation, true, System.nanoTime() + timeout.toNanos())
        .run();
  }

  /** Ends the calls under way, and stops watching. */
  @Override
  public void close() {
    tracker.close();
    threads.shutdownNow();
  }

  /** The members of a cluster. */
  public static final class Builder<T> {
    private final String cluster;
    private final Map<Sidecar, T> members = new LinkedHashMap<>();

    private Builder(String cluster) {
      this.cluster = cluster;
    }

    /** {@code controller} is the member's {@code member.ID.controller}: {@code HOST:PORT}. */
    public Builder<T> member(String id, String controller, T target) {
      if (members.keySet().stream().anyMatch(known -> known.id().equals(id))) {
        throw new IllegalArgumentException("member " + id + " is given twice");
      }
      members.put(new Sidecar(cluster, id, controller), target);
      return this;
    }

    /** Starts watching the sidecars. None of them has to be up. */
    public FailoverClient<T> start() {
      if (members.isEmpty()) {
        throw new IllegalStateException("call member(...) for each member of " + cluster);
      }
      FailoverClient<T> client = new FailoverClient<>();
      members.forEach(client.tracker::watch);
      return client;
    }
  }
}
