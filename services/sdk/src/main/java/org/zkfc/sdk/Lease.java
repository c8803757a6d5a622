package org.zkfc.sdk;

import static java.util.Objects.requireNonNull;

import java.util.OptionalLong;
import java.util.function.LongSupplier;

/** One activation's right to act. Once it has ended it stays ended: the next one gets its own. */
public final class Lease {
  /** Never allows anything: a first value for the field that holds the lease. */
  public static final Lease NONE = new Lease(() -> 0, 0, Long.MIN_VALUE);

  private record Grant(OptionalLong epoch, long until) {}

  private final LongSupplier clock;
  private volatile Grant grant;
  private volatile String progress = "";

  Lease(LongSupplier clock, long epoch, long until) {
    this.clock = clock;
    this.grant = new Grant(OptionalLong.of(epoch), until);
  }

  /**
   * The epoch to act in, or empty if the service may not act now. It only reads clocks. It depends
   * on no timer, so it is right at once after a pause of the process or a suspension of the host.
   */
  public OptionalLong actingEpoch() {
    Grant current = grant;
    return clock.getAsLong() < current.until() ? current.epoch() : OptionalLong.empty();
  }

  /**
   * Says how far {@link ManagedService#becomeActive} has got. Operators see the text, and each
   * change of it restarts the sidecar's {@code transition.timeout}. It never blocks.
   */
  public void reportProgress(String text) {
    progress = requireNonNull(text, "text");
  }

  String progress() {
    return progress;
  }

  long until() {
    return grant.until();
  }

  void replace(long epoch, long until) {
    grant = new Grant(OptionalLong.of(epoch), until);
  }

  void end() {
    grant = new Grant(OptionalLong.empty(), Long.MIN_VALUE);
  }
}
