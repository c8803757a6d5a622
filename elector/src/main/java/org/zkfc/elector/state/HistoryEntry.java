package org.zkfc.elector.state;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One line of {@code history}.
 *
 * @param at the writer's wall clock in milliseconds, for people only
 * @param member whom it is about; empty if it is about the cluster
 * @param previous for a promotion, the active before it
 * @param proof for a promotion, what showed that the previous active had stopped; else empty
 * @param phases for a promotion, how long each phase took, in order
 * @param outageMillis for a promotion, how long there had been no active; null if it is not known
 */
public record HistoryEntry(
    long at,
    long epoch,
    Kind kind,
    String member,
    @Nullable String previous,
    String cause,
    String proof,
    List<Span> phases,
    @Nullable Long outageMillis) {

  /** What happened. */
  public enum Kind {
    PROMOTED,
    ADOPTED,
    RESIGNED,
    /** A holder gave up before its service was active. */
    GAVE_UP,
    /** An operator acted, or should know that writes were discarded. */
    OPERATOR
  }

  /** The time that one phase took. */
  public record Span(String phase, long millis) {
    public Span {
      requireNonNull(phase, "phase");
    }
  }

  public HistoryEntry {
    requireNonNull(kind, "kind");
    requireNonNull(member, "member");
    requireNonNull(cause, "cause");
    requireNonNull(proof, "proof");
    phases = List.copyOf(phases);
  }

  public static HistoryEntry note(long at, long epoch, Kind kind, String member, String cause) {
    return new HistoryEntry(at, epoch, kind, member, null, cause, "", List.of(), null);
  }
}
