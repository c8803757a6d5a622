package org.zkfc.fencing;

import org.jspecify.annotations.Nullable;
import org.zkfc.plumbing.HostAndPort;

/**
 * The service to stop.
 *
 * @param epoch the one that it may still be active in
 * @param wholeHost what it does may outlive its process, so killing that proves nothing
 * @param process as its own sidecar identified it, if it did. This comes from ZooKeeper, so it is
 *     evidence to check and never something to kill.
 * @param standbyTest with {@code wholeHost}, a shell command whose success on the target's host,
 *     after the kill, shows that nothing has outlived the process; null if nothing can show that.
 *     It exits with {@link #STILL_ACTS} if something has, and with another status if it cannot
 *     tell.
 */
public record FenceTarget(
    String id,
    String host,
    int port,
    long epoch,
    boolean wholeHost,
    @Nullable String process,
    @Nullable String standbyTest) {
  public static final int STILL_ACTS = 3;

  /** A target whose process was never identified. */
  public FenceTarget(String id, String host, int port, long epoch, boolean wholeHost) {
    this(id, host, port, epoch, wholeHost, null, null);
  }

  public String address() {
    return HostAndPort.text(host, port);
  }
}
