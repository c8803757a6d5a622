package org.zkfc.core;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.Suspect;

/**
 * The holder's side of the lease: until when no other member will take it for expired, and how much
 * of that the service may be granted.
 */
final class Lease {
  /** Clocks may run this much apart before a grant outlasts another member's wait. */
  private static final int DRIFT_PERCENT = 10;

  private record Allowance(String instance, long until, long endsAt) {}

  private final Context context;
  private final Agenda agenda;
  private final long epoch;
  private long validUntil = Agenda.LONG_AGO;
  private @Nullable Allowance allowance;
  private @Nullable Allowance sent;
  private @Nullable Call<Request.Done> grant;
  private final List<Call<StatusReport>> round = new ArrayList<>();
  private LocalService.@Nullable Reading roundReading;
  private long roundAt = Agenda.LONG_AGO;
  private boolean superseded;
  private OptionalLong refusedSince = OptionalLong.empty();

  Lease(Context context, long epoch) {
    this.context = context;
    this.agenda = context.agenda;
    this.epoch = epoch;
  }

  /**
   * Every other member waits at least {@code length} from {@code startedAt}.
   *
   * @param reading taken before {@code startedAt}, so that no delay can stretch a grant
   */
  void renewed(long startedAt, long length, LocalService.@Nullable Reading reading) {
    long safe = length / 100 * (100 - DRIFT_PERCENT);
    validUntil = Math.max(validUntil, startedAt + safe);
    if (reading == null) {
      return;
    }
    long until = reading.clock() + Agenda.millis(safe);
    if (allowance == null
        || !allowance.instance().equals(reading.instance())
        || allowance.until() < until) {
      allowance = new Allowance(reading.instance(), until, reading.receivedAt() + length);
    }
  }

  boolean valid() {
    return !agenda.reached(validUntil);
  }

  long validUntil() {
    return validUntil;
  }

  /** Whether a peer has told of a later epoch. */
  boolean superseded() {
    return superseded;
  }

  /** The second path: if every other member names our epoch, its least wait is a renewal. */
  void renewThroughPeers(boolean late) {
    if (round.stream().anyMatch(Call::pending)) {
      return;
    }
    if (!round.isEmpty()) {
      concludeRound();
      round.clear();
    }
    if (late && agenda.reached(roundAt + context.timing.eighths(1))) {
      roundAt = agenda.now();
      roundReading = context.service.reading();
      for (String peer : context.plan.peers()) {
        round.add(agenda.start(new Request.AskPeer(peer, false, context.timing.peerTimeout())));
      }
      if (round.isEmpty()) {
        concludeRound();
      }
    }
  }

  private void concludeRound() {
    long least = context.timing.lease().toMillis();
    for (Call<StatusReport> call : round) {
      StatusReport report = call.value();
      superseded |= report != null && report.epoch() > epoch;
      least = report != null && report.epoch() == epoch ? Math.min(least, report.waitMillis()) : 0;
    }
    if (least > 0) {
      renewed(roundAt, Agenda.nanos(least), roundReading);
    }
  }

  /** The time to send along with the activation of this instance, if it has been given any. */
  OptionalLong firstGrant(String instance) {
    if (allowance == null || !allowance.instance().equals(instance)) {
      return OptionalLong.empty();
    }
    spend(allowance);
    return OptionalLong.of(allowance.until());
  }

  /** Passes each renewal on to the service. Call it only while the term names this suspect. */
  void keepGranting(Suspect activated) {
    LocalService.Reading reading = context.service.reading();
    if (reading == null) {
      return;
    }
    // A grant is counted from the reading, so an old reading wastes the lease.
    long staleAt = reading.receivedAt() + context.timing.eighths(1);
    if (agenda.reached(staleAt)) {
      context.service.pollSince(staleAt);
    }
    if (allowance == null
        || !allowance.instance().equals(activated.instance())
        || (grant != null && grant.pending())) {
      return;
    }
    if (grant != null && grant.succeeded()) {
      refusedSince = OptionalLong.empty();
    } else if (grant != null && grant.answered() && !context.service.activating()) {
      refusedSince = OptionalLong.of(refusedSince.orElse(grant.startedAt));
    }
    boolean retry =
        grant != null
            && grant.failed()
            && agenda.reached(grant.startedAt + context.timing.eighths(1));
    if (retry || !allowance.equals(sent)) {
      spend(allowance);
      grant =
          agenda.start(
              new Request.Grant(
                  epoch, activated.instance(), allowance.until(), context.timing.peerTimeout()));
    }
  }

  /** Whether the service has taken no grant for a whole lease, so that it cannot be serving. */
  boolean refused() {
    return refusedSince.isPresent()
        && agenda.reached(refusedSince.getAsLong() + context.timing.eighths(8));
  }

  /** Whether the service has acknowledged all that it may be granted. */
  boolean delivered() {
    return grant != null && grant.succeeded() && Objects.equals(allowance, sent);
  }

  private void spend(Allowance spent) {
    sent = spent;
    context.service.granted(spent.endsAt());
  }
}
