package org.zkfc.redis;

import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.apache.logging.log4j.LogManager;
import org.jspecify.annotations.Nullable;

/** Tries, or holds ready, all that an activation and a later demotion need of the local server. */
final class Readiness {
  private static final String PRIORITY = "its replica-priority is 0, which forbids a promotion";
  private static final long INSPECT_EVERY = TimeUnit.SECONDS.toNanos(2);

  /** An activation takes one away, and polls must go on. */
  private static final int CONNECTIONS_NEEDED = 2;

  private final Endpoint endpoint;
  private final Following following;
  private String inspected = "";
  private long inspectedAt;
  private @Nullable Accounts inspectedAs;
  private @Nullable String commands;
  private volatile @Nullable String obstacle;

  Readiness(Endpoint endpoint, Following following) {
    this.endpoint = endpoint;
    this.following = following;
  }

  /** As of the last poll, if this is the sidecar that polls. */
  @Nullable String obstacle(Reading reading) {
    String known = obstacle;
    return known == null && reading.barredByPriority() ? PRIORITY : known;
  }

  /**
   * @param login the answer to a login over a connection that was open already
   */
  synchronized void renew(Info info, Reply login, Deadline deadline) throws IOException {
    boolean newProcess = !info.runId().equals(inspected);
    if (newProcess) {
      endpoint.runsHereAs(info.pid());
    }
    if (info.writableReplica()) {
      makeReadOnly(deadline);
    }
    if (!login.error().isEmpty()) {
      obstacle = login.refusal();
      return;
    }
    if (newProcess && !inspected.isEmpty()) {
      // The old process's child may keep them open.
      endpoint.pool().closeIdle();
    }
    Accounts accounts = endpoint.accounts();
    boolean due =
        newProcess
            || !accounts.equals(inspectedAs)
            || System.nanoTime() - inspectedAt >= INSPECT_EVERY;
    String connections = null;
    if (due || endpoint.pool().size() < CONNECTIONS_NEEDED) {
      connections = holdConnections(deadline);
    }
    if (due) {
      following.renewLogin(info, deadline);
      inspect(deadline);
      inspectedAs = accounts;
      inspected = info.runId();
      inspectedAt = System.nanoTime();
    }
    obstacle = commands != null ? commands : connections;
  }

  private void makeReadOnly(Deadline deadline) throws IOException {
    if (endpoint.send(new Batch().add(Demotion.READ_ONLY), deadline).get(0).error().isEmpty()) {
      LogManager.getLogger(Readiness.class)
          .warn("{} took writes as a standby; turned replica-read-only on", endpoint.address());
    }
  }

  private @Nullable String holdConnections(Deadline deadline) {
    String cause = "";
    try {
      endpoint.fillPool(deadline.early());
    } catch (IOException e) {
      // The poll itself was answered, and the next one will tell if the server has gone.
      cause = ": " + e.getMessage();
    }
    return cause.isEmpty() || endpoint.pool().size() >= CONNECTIONS_NEEDED
        ? null
        : "the sidecar has no connection to spare for an activation" + cause;
  }

  private void inspect(Deadline deadline) throws IOException {
    // So the user follows a new password, and is there when a script keeps it from being made.
    endpoint.send(new Batch().add(endpoint.accounts().defineActivator()), deadline);
    long orders = following.orders();
    Inspection inspection = Inspection.of(endpoint, deadline);
    following.note(inspection, orders);
    commands = inspection.obstacle();
  }
}
