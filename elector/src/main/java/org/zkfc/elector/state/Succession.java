package org.zkfc.elector.state;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * What one holder tells the next.
 *
 * @param previous the last member that was active
 * @param cause why it no longer is
 * @param causeCode the same for programs; null if its writer gave none
 * @param proof what showed that it had stopped; empty until something has
 * @param releaseMillis how long its sidecar took from noticing to resigning
 * @param prefer who should claim; the others hold back for one lease
 * @param returnTo who gave way in a handover, and comes first if that fails
 * @param outage null if nobody saw it begin
 */
public record Succession(
    @Nullable String previous,
    String cause,
    @Nullable String causeCode,
    String proof,
    long releaseMillis,
    @Nullable String prefer,
    @Nullable String returnTo,
    @Nullable Outage outage) {

  /** By {@code at} on the writer's wall clock, no service had been active for {@code millis}. */
  public record Outage(long at, long millis) {}

  /** A reason, as a sentence and as a code. */
  public record Cause(String text, @Nullable String code) {}

  public Succession {
    requireNonNull(cause, "cause");
    requireNonNull(proof, "proof");
  }

  public static Succession after(@Nullable String previous, Cause cause) {
    return new Succession(previous, cause.text(), cause.code(), "", 0, null, null, null);
  }

  /** What is left to say once a successor is active. */
  public Succession concluded() {
    return after(previous, new Cause(cause, null));
  }

  public Succession because(Cause why) {
    return new Succession(
        previous, why.text(), why.code(), proof, releaseMillis, prefer, returnTo, outage);
  }

  public Succession provedBy(String found) {
    return new Succession(
        previous, cause, causeCode, found, releaseMillis, prefer, returnTo, outage);
  }

  public Succession preferring(@Nullable String member) {
    return new Succession(
        previous, cause, causeCode, proof, releaseMillis, member, returnTo, outage);
  }

  public Succession during(@Nullable Outage next) {
    return new Succession(previous, cause, causeCode, proof, releaseMillis, prefer, returnTo, next);
  }
}
