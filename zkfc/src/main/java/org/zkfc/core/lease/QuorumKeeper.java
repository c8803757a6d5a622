package org.zkfc.core.lease;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.cluster.Quorums;
import org.zkfc.core.local.Facts;
import org.zkfc.core.turn.Call;
import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.Request;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.state.RecordedQuorum;
import org.zkfc.health.Quorum;
import org.zkfc.health.QuorumStatus;
import org.zkfc.health.ServiceStatus;

/**
 * Keeps an active's quorum as it should be, and the term true of it at every moment. A change has
 * three steps: the term is made to cover both the old and the new; the service changes, and waits
 * until the new has every write; the term names the new alone.
 */
public final class QuorumKeeper {
  private final Facts facts;
  private final Turn turn;
  private final HeldTerm held;
  private long awakeSince;
  private long lastTurnAt;
  private boolean excused;
  private @Nullable Quorum asked;
  private @Nullable Call<Request.Done> change;
  private OptionalLong shortSince = OptionalLong.empty();

  QuorumKeeper(Facts facts, HeldTerm held) {
    this.facts = facts;
    this.held = held;
    turn = facts.turn();
    awakeSince = turn.now();
    lastTurnAt = awakeSince;
  }

  /** For each turn in which the service is meant to be active. */
  public void step() {
    QuorumStatus status = status();
    if (status == null) {
      return;
    }
    if (asked != null && change != null && change.succeeded()) {
      record(asked, false);
      change = null;
    }
    Quorum wanted = wanted(status);
    boolean failed =
        change != null
            && change.failed()
            && turn.reached(change.endedAt() + turn.timing().retryInterval());
    if (wanted == null || (wanted.equals(asked) && !failed)) {
      return;
    }
    turn.cancel(change);
    change = null;
    asked = null;
    Quorum known = Quorums.covering(recorded(), wanted, facts.self());
    record(known, recorded().presumed());
    if (held.quorumStored()) {
      asked = wanted;
      change =
          turn.start(
              new Request.ChangeQuorum(held.epoch(), known, wanted, turn.timing().transition()));
    }
  }

  /** Fewer copies only after a while: standbys take a moment to follow a new active. */
  private @Nullable Quorum wanted(QuorumStatus status) {
    List<String> members = facts.config().members();
    Quorum wanted = Quorums.wanted(members, status.minCopies(), live(status));
    if (Quorums.full(members, status.minCopies()).equals(wanted)) {
      shortSince = OptionalLong.empty();
      return wanted;
    }
    shortSince = OptionalLong.of(shortSince.orElse(turn.now()));
    return turn.reached(shortSince.getAsLong() + turn.timing().renewalInterval()) ? wanted : null;
  }

  private void record(Quorum quorum, boolean presumed) {
    RecordedQuorum before = recorded();
    RecordedQuorum next =
        new RecordedQuorum(
            quorum.members(), quorum.copies(), before.epoch(), before.dataEpoch(), presumed);
    if (!next.equals(before)) {
      held.write(held.term().withQuorum(next));
    }
  }

  /**
   * Whether the service has probably been replaced: its lease has run out, and too few follow it.
   * It can acknowledge nothing, but clients would read old data from it, and wait there. Ask in
   * each turn.
   */
  public boolean deserted() {
    // A sidecar that has stood still may need a new session before it can renew. It is excused
    // once for each lapse of the lease.
    if (!excused && turn.now() - lastTurnAt > turn.timing().halfLease()) {
      awakeSince = turn.now();
      excused = true;
    }
    excused &= !held.lease.valid();
    lastTurnAt = turn.now();
    QuorumStatus status = status();
    return status != null
        && live(status).size() < recorded().copies()
        && !held.lease.valid()
        && !facts.cluster().paused()
        && turn.reached(awakeSince + turn.timing().leaseNanos());
  }

  /** What an operator should know of the writes; null if they get all their copies. */
  public @Nullable Reason trouble() {
    QuorumStatus status = status();
    if (status == null) {
      return null;
    }
    List<String> live = live(status);
    String absent =
        String.join(
            ", ", facts.config().members().stream().filter(id -> !live.contains(id)).toList());
    int full = Quorums.full(facts.config().members(), status.minCopies()).copies();
    if (live.size() < recorded().copies() || (live.size() < full && status.confirmed() == null)) {
      return ReasonCode.WRITES_WAIT.with(held.epoch(), absent);
    }
    return recorded().copies() < full
        ? ReasonCode.FEW_COPIES.with(
            held.epoch(),
            recorded().copies(),
            full,
            live.size() < full ? "not replicating: " + absent : "the standbys are catching up")
        : null;
  }

  private List<String> live(QuorumStatus status) {
    return facts.config().members().stream()
        .filter(id -> id.equals(facts.self()) || status.followers().contains(id))
        .toList();
  }

  private RecordedQuorum recorded() {
    return requireNonNull(held.term().quorum());
  }

  private @Nullable QuorumStatus status() {
    ServiceStatus status = facts.service().status();
    return status != null && facts.service().mayAct() && held.term().quorum() != null
        ? status.quorum()
        : null;
  }
}
