package org.zkfc.health;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What any member may ask of a member's service; {@link HAService} adds what only its own sidecar
 * does. Calls come from several threads at once, and each ends within its timeout.
 *
 * <p>A call that the service answered with "no" throws {@link ServiceRefusedException}. Any other
 * {@link IOException} means that the outcome is unknown.
 */
public interface PeerService {
  /** The port that the service's own process listens on. Unresolved. */
  InetSocketAddress address();

  Traits traits();

  /** It changes nothing. */
  ServiceStatus status(Duration timeout) throws IOException;

  /**
   * Returns only once the service has stopped acting. Harmless on a standby.
   *
   * @param follow whom to replicate from: the active, or before there is one, a standby that has
   *     more. Null leaves that as it is. The call is repeated to mend a link.
   */
  void transitionToStandby(long epoch, @Nullable Upstream follow, Duration timeout)
      throws IOException;

  /**
   * One of the interfaces nested here or in {@link HAService}, if the service has it. Ask this, not
   * {@code instanceof}: a wrapper answers with the abilities that it adds, and else with those of
   * the service inside.
   */
  default <T> Optional<T> ability(Class<T> type) {
    return type.isInstance(this) ? Optional.of(type.cast(this)) : Optional.empty();
  }

  /** A service whose offsets count bytes. */
  interface CountsBytes {}

  /** A standby that must be told before others can copy from it. */
  interface ServesCopies {
    /**
     * Lets the other members copy from this standby in {@code epoch}, though it follows nobody. It
     * must take no writes. It may be asked more than once. It refuses if it lacks {@code least}, as
     * after a restart with no data: a replica that still follows it would copy that.
     */
    void serveCopies(long epoch, Position least, Duration timeout) throws IOException;
  }

  /** A service whose exit proves nothing. */
  interface HasStandbyTest {
    /** A shell command that succeeds on the service's host only if it is standby. */
    String standbyTest();
  }

  /** A service that is one process, and can say which. That is asked only if /proc hides it. */
  interface TellsItsProcess {
    ProcessClaim process(Duration timeout) throws IOException;
  }

  /** A service that can say where it takes requests. */
  interface TellsItsListeners {
    /** Where it does so apart from these TCP ports, and the fix; null if nowhere that is known. */
    @Nullable String listenerBeside(Set<Integer> ports, Duration timeout) throws IOException;
  }

  /** A service with findings of its own for {@code zkfc -check}. */
  interface Checks {
    /**
     * Tries what a failover needs, beyond what the status tells. It changes no role and no data.
     *
     * @param local the service runs on this host, so its files can be read
     * @param hungAfter the health timeout
     */
    List<Finding> check(List<Upstream> members, boolean local, Duration hungAfter, Duration timeout)
        throws IOException;
  }
}
