package org.zkfc.redis.sentinel;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The way to one Redis, over connections of its own, which a gate treats as any client's. */
public interface Probe extends AutoCloseable {
  Sight look(Duration timeout) throws IOException;

  /**
   * Points a replica that is no member at the master, if it follows another of the members.
   *
   * @return whether it did
   */
  boolean redirect(InetSocketAddress master, List<InetSocketAddress> members, Duration timeout)
      throws IOException;

  /** Null if {@link #redirect} would work. */
  @Nullable String whyNotRedirected(Duration timeout) throws IOException;

  @Override
  void close();

  /**
   * What a Redis says of itself.
   *
   * @param activated it is a master, and is so by a sidecar's activation
   * @param upstream null for a master
   * @param copying its link is up, and has shown life
   * @param history its replication id
   * @param announced its {@code replica-announced}
   */
  record Sight(
      String runId,
      boolean activated,
      @Nullable InetSocketAddress upstream,
      boolean copying,
      String history,
      long offset,
      long priority,
      boolean announced,
      List<InetSocketAddress> replicas) {}
}
