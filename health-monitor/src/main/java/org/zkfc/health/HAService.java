package org.zkfc.health;

import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;

/** A service as its own sidecar drives it. The rules of {@link PeerService} hold here too. */
public interface HAService extends PeerService, AutoCloseable {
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
   * Runs, with no effect, any code of an activation that a health check does not. It is called a
   * few times after the start, so that the first failover finds that code compiled.
   */
  default void exercise(Duration timeout) throws IOException {}

  @Override
  void close();

  /**
   * A service that takes new settings while it runs. Without this, a change to any key of its kind
   * needs a restart. {@code fresh} is what the same kind has just opened from the new
   * configuration, for the same member and URL. It is closed afterwards.
   */
  interface Reloads {
    /** The keys in which {@code fresh} differs, and which it cannot take. */
    default List<String> restartKeys(Reloads fresh) {
      return List.of();
    }

    /** Does no I/O, and does not fail. Calls in flight may finish with the old settings. */
    void takeSettingsOf(Reloads fresh);
  }

  /** A service that enforces the lease. Its status reports the clock. */
  interface TakesGrants {
    /** Lets it act until its clock reads {@code until}. */
    void grant(long epoch, String instance, long until, Duration timeout) throws IOException;
  }

  /**
   * A service whose lease is enforced for it, on this host, so that its clock can be read while it
   * gives no status. A reading holds for the instance that last reported a clock.
   */
  interface KeepsClock {
    /** As {@link ServiceStatus#clock}. It does not block. Empty if only a status will do. */
    OptionalLong clock();
  }

  /**
   * A service with a floating IP. Calls may overtake each other, so one with a lower {@code order}
   * than any before it is refused. Its {@code toString} is the address.
   */
  interface HoldsAddress {
    /**
     * Shows that this process could hold the address, and changes nothing.
     *
     * @throws IOException saying what to install or grant
     */
    void tryAddress(Duration timeout) throws IOException;

    /** Lets the address answer here until {@link System#nanoTime} reads {@code until}. */
    void holdAddress(long order, long until, Duration timeout) throws IOException;

    /** Returns only once the address is off this host. */
    void dropAddress(long order, Duration timeout) throws IOException;
  }

  /** A service that names the sidecar's connections to it, so that a gate need not hold them up. */
  interface NamesItsConnections {
    /** The listener gets each new one, before anything is sent over it. */
    void onConnect(Consumer<Socket> listener);
  }

  /** A service that other members can reach through a shut gate, with sockets that it lets in. */
  interface TakesSockets {
    /** Gives unconnected sockets. */
    interface Source {
      Socket socket() throws IOException;
    }

    /** The same service, with connections of its own. It does no I/O. */
    HAService over(Source sockets);
  }

  /** A service that lets a handover's target catch up while it is still active. */
  interface PausesWrites {
    /**
     * For at most {@code limit}. It is no fence: the controller checks again after the step-down.
     */
    void pauseWrites(Duration limit, Duration timeout) throws IOException;

    /** Ends the pause early, because the handover is off. */
    void resumeWrites(Duration timeout) throws IOException;
  }

  /**
   * A service that cannot stop or recover while a connection to it has yet to say anything, so the
   * monitor holds none.
   */
  interface MindsIdleConnections {}

  /** A service with a remedy for not answering, which is gentler than a failover. */
  interface Unblocks {
    /** Returns whether it ended whatever was in the way. */
    boolean unblock(Duration timeout) throws IOException;
  }
}
