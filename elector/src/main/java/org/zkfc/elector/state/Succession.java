package org.zkfc.elector.state;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * What one holder tells the next.
 *
 * @param previous the last member that was active
 * @param cause why it no longer is
 * @param proof what showed that it had stopped; empty until something has
 * @param releaseMillis how long its sidecar took from noticing to resigning
 * @param prefer who should claim; the others hold back for one lease
 * @param returnTo who gave way in a handover, and comes first if that fails
 */
public record Succession(
    @Nullable String previous,
    String cause,
    String proof,
    long releaseMillis,
    @Nullable String prefer,
    @Nullable String returnTo) {

  public Succession {
    requireNonNull(cause, "cause");
    requireNonNull(proof, "proof");
  }

  public static Succession after(@Nullable String previous, String cause) {
    return new Succession(previous, cause, "", 0, null, null);
  }

  public Succession because(String why) {
    return new Succession(previous, why, proof, releaseMillis, prefer, returnTo);
  }

  public Succession provedBy(String found) {
    return new Succession(previous, cause, found, releaseMillis, prefer, returnTo);
  }

  public Succession preferring(@Nullable String member) {
    return new Succession(previous, cause, proof, releaseMillis, member, returnTo);
  }
}
