package org.zkfc.health;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.zkfc.plumbing.HostNames;

/**
 * One member's service. Calls come from several threads at once, and each ends within its timeout.
 *
 * <p>A call that the service answered with "no" throws {@link ServiceRefusedException}. Any other
 * {@link IOException} means that the outcome is unknown.
 */
public interface HAService extends AutoCloseable {
  /** The port that the service's own process listens on. Unresolved: see {@link HostNames}. */
  InetSocketAddress address();

  Traits traits();

  /** Any member may ask this. It changes nothing. */
  ServiceStatus status(Duration timeout) throws IOException;

  /**
   * The status as the service's own sidecar takes it, several times a second. This is the place to
   * try what an activation needs, and to mend what a role needs.
   */
  default ServiceStatus poll(Duration timeout) throws IOException {
    return status(timeout);
  }

  /** Identifies the process that is there now, and binds a later activation to it. */
  Activation prepareActivation(Duration timeout) throws IOException;

  /**
   * Returns only once the service has stopped acting. Harmless on a standby.
   *
   * @param follow whom to replicate from: the active, or before there is one, a standby that has
   *     more. Null leaves that as it is. The call is repeated to mend a link.
   */
  void transitionToStandby(long epoch, @Nullable Upstream follow, Duration timeout)
      throws IOException;

  /**
   * Lets the other members copy from this standby in {@code epoch}, though it follows nobody. It
   * must take no writes. Any member may ask this, and more than once.
   */
  default void serveCopies(long epoch, Duration timeout) throws IOException {}

  /**
   * Tries a remedy for a service that does not answer, which is gentler than a failover.
   *
   * @return whether it ended whatever was in the way
   */
  default boolean unblock(Duration timeout) throws IOException {
    return false;
  }

  /**
   * For a service whose exit proves nothing: a shell command that succeeds on the service's host
   * only if it is standby.
   */
  default @Nullable String standbyTest() {
    return null;
  }

  /**
   * For {@code zkfc -check}: tries what a failover needs, beyond what {@link #status} tells. It
   * changes no role and no data.
   *
   * @param local the service runs on this host, so its files can be read
   */
  default List<Finding> check(List<Upstream> members, boolean local, Duration timeout)
      throws IOException {
    return List.of();
  }

  /** Lets a service that reports a clock act until that clock reads {@code until}. */
  default void grant(long epoch, String instance, long until, Duration timeout) throws IOException {
    throw new ServiceRefusedException("this kind of service does not enforce a lease");
  }

  /**
   * Holds writes back for at most {@code limit}, so that a handover's target can catch up while
   * this service is still active. It is no fence: the controller checks again after the step-down.
   */
  default void pauseWrites(Duration limit, Duration timeout) throws IOException {}

  /** Ends {@link #pauseWrites} early, because the handover is off. */
  default void resumeWrites(Duration timeout) throws IOException {}

  /**
   * Runs, with no effect, any code of an activation that a health check does not. It is called a
   * few times after the start, so that the first failover finds that code compiled.
   */
  default void exercise(Duration timeout) throws IOException {}

  @Override
  void close();
}
