package org.zkfc.sdk;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a service implements to be failed over. It must not act before {@link #becomeActive}.
 *
 * <p>{@link #health}, {@link #position} and {@link #link} run on one thread. The other methods run
 * on a second, one at a time, and may take as long as they need.
 */
public interface ManagedService {
  /**
   * Recovers and starts acting. The service is {@code recovering} until this returns. The thread is
   * interrupted if the lease ends first. After that, or if this throws, {@link #becomeStandby}
   * runs.
   *
   * @param lease to be asked before every action, and told of progress while recovering
   */
  void becomeActive(Lease lease) throws Exception;

  /**
   * Returns once every action has ended. The lease has ended already. It must cope with an
   * activation that got only part of the way, or never began. If it throws, the service counts as
   * still acting, and the next request for standby calls it again.
   */
  void becomeStandby() throws Exception;

  /**
   * The lease ran out with no request for standby, so another member may be active by now. {@link
   * #becomeStandby} runs next, even if this throws.
   */
  default void leaseLapsed(long epoch) throws Exception {}

  /** Called for each status request. Throwing counts as unhealthy. */
  default Health health() throws Exception {
    return Health.OK;
  }

  /** How fresh the data is. A service that replicates must always give one. */
  default Optional<Position> position() throws Exception {
    return Optional.empty();
  }

  /** Whom a standby copies from, and whether that works. Without it, nobody mends a broken link. */
  default Optional<Link> link() throws Exception {
    return Optional.empty();
  }

  /**
   * Tells a standby where to replicate from: when that changes, and again while {@link #link} is
   * down or names another member. {@link #becomeActive} ends the following, with no call of this
   * method.
   *
   * @param upstream null while there is no active
   */
  default void follow(@Nullable Upstream upstream) throws Exception {}

  /**
   * The service stays active, in a higher epoch, and its lease already says so. One that reports a
   * position raises its data epoch here. If this throws, {@link #becomeStandby} runs.
   */
  default void epochRaised(long epoch) throws Exception {}
}
