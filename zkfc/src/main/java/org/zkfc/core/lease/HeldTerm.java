package org.zkfc.core.lease;

import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.cluster.ClusterFacts;
import org.zkfc.core.cluster.Freshness;
import org.zkfc.core.local.Facts;
import org.zkfc.core.local.LocalService;
import org.zkfc.core.turn.Call;
import org.zkfc.core.turn.Request;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.Snapshot;
import org.zkfc.elector.TermWrite;
import org.zkfc.elector.state.Suspect;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Position;

/** One epoch as its holder: keeps the term saying what the phases want, and renews it. */
public final class HeldTerm {
  private record Write(
      Call<Request.Done> call,
      Term term,
      Snapshot seen,
      long length,
      LocalService.@Nullable Reading reading) {}

  public final Lease lease;
  public final QuorumKeeper quorum;
  private final Facts facts;
  private final Turn turn;
  private Term wanted;
  private @Nullable Term stored;
  private boolean urgent;
  private Duration extension = Duration.ZERO;
  private @Nullable Write write;
  private long renewedAt = Turn.LONG_AGO;

  // Of all that ZooKeeper may hold, as a write may have landed with no reply.
  private final Set<String> listed = new TreeSet<>();
  private long shortestLeaseMillis;

  public HeldTerm(
      Facts facts, Term won, Call<Request.Done> claim, LocalService.@Nullable Reading beforeClaim) {
    this.facts = facts;
    this.turn = facts.turn();
    wanted = won;
    countOnlyOn(won);
    lease = new Lease(facts, won.epoch());
    quorum = new QuorumKeeper(facts, this);
    if (claim.succeeded()) {
      stored = won;
      renewedAt = claim.startedAt;
      lease.renewed(renewedAt, Turn.nanos(won.leaseMillis()), beforeClaim);
    }
  }

  public long epoch() {
    return wanted.epoch();
  }

  public Term term() {
    return wanted;
  }

  /** Writes this as soon as possible. */
  public void write(Term next) {
    wanted = next;
    urgent = true;
  }

  /** Writes this along with the next write. */
  public void note(Term next) {
    wanted = next;
  }

  /** The old active has stopped at this position, so no successor may have less. */
  public void require(Position last) {
    if (Freshness.suffices(last, wanted)) {
      note(wanted.withNeeds(Freshness.needs(last)));
    }
  }

  /** Whether ZooKeeper has acknowledged everything that was asked for. */
  public boolean written() {
    return !urgent && wanted.equals(stored);
  }

  /** From the next write on, renewals grant this long. The term must record as much. */
  public void grantFor(Duration length) {
    extension = length;
  }

  /** Whether a renewal has only just succeeded. If not, one is asked for. */
  public boolean awaitRenewal() {
    boolean fresh = turn.now() - renewedAt <= facts.timing().renewalInterval();
    urgent |= !fresh && (write == null || !write.call().pending());
    return fresh;
  }

  public boolean lost() {
    ClusterFacts cluster = facts.cluster();
    Term term = cluster.term();
    boolean ours =
        term != null && term.epoch() == epoch() && facts.config().holder().equals(term.holder());
    return lease.superseded() || (cluster.reachable() && (!ours || cluster.stock().holdLock()));
  }

  /** Only an acknowledged write renews: one whose reply was lost may never have landed. */
  public void absorb() {
    if (write != null && write.call().succeeded()) {
      stored = write.term();
      countOnlyOn(stored);
      renewedAt = write.call().startedAt;
      if (stored.holder() != null) {
        lease.renewed(renewedAt, write.length(), write.reading());
      }
      write = null;
    }
  }

  private void countOnlyOn(Term acknowledged) {
    listed.clear();
    listed.addAll(acknowledged.members());
    shortestLeaseMillis = acknowledged.leaseMillis();
  }

  public long shortestLeaseMillis() {
    return Math.min(shortestLeaseMillis, wanted.leaseMillis());
  }

  /** Whether ZooKeeper is known to say that nothing stops this member's service. */
  public boolean storedAsUnbound() {
    Suspect own = stored == null || write != null ? null : stored.suspect(facts.self());
    return own != null && own.bound() == Suspect.Bound.NOTHING;
  }

  /** Whether ZooKeeper is known to have the quorum that is wanted, and no other can land. */
  boolean quorumStored() {
    return stored != null && write == null && Objects.equals(stored.quorum(), wanted.quorum());
  }

  /** A successor counts on this even during a pause, of whose end we may not have heard. */
  public boolean mustSelfFence(Suspect activated) {
    return activated.bound() == Suspect.Bound.SIDECAR && !lease.valid();
  }

  /** Renews through the other members while ZooKeeper does not answer. */
  public void renewThroughPeers() {
    if (stored != null) {
      lease.renewThroughPeers(renewalLate(), listed, shortestLeaseMillis());
    }
  }

  private boolean renewalLate() {
    return turn.reached(renewedAt + facts.timing().renewalOverdue())
        || (write != null && turn.reached(write.call().startedAt + facts.timing().slowWrite()));
  }

  public void flush() {
    Snapshot seen = facts.cluster().snapshot();
    if (!facts.cluster().reachable() || lost() || (write != null && !mayRetry(write, seen))) {
      return;
    }
    if (urgent
        || write != null
        || !seen.lockIsMine()
        || turn.reached(renewedAt + renewalInterval())) {
      urgent = false;
      Call<Request.Done> call =
          turn.start(new Request.WriteTerm(new TermWrite(wanted, seen, null)));
      listed.addAll(wanted.members());
      shortestLeaseMillis = shortestLeaseMillis();
      long length = Math.max(extension.toNanos(), Turn.nanos(wanted.leaseMillis()));
      turn.wakeBy(turn.now() + facts.timing().slowWrite());
      write = new Write(call, wanted, seen, length, facts.service().reading());
    }
  }

  /** Each renewal stays in ZooKeeper's log. Only an active that the lease binds needs more room. */
  private long renewalInterval() {
    Suspect own = wanted.active() == null ? null : wanted.suspect(facts.self());
    return own != null
            && own.bound() == Suspect.Bound.NOTHING
            && !facts.config().traits().hasFloatingIp()
        ? facts.timing().idleRenewalInterval()
        : facts.timing().renewalInterval();
  }

  private boolean mayRetry(Write last, Snapshot seen) {
    return last.call().failed()
        && (!seen.basis().equals(last.seen().basis())
            || turn.reached(last.call().endedAt() + facts.timing().retryInterval() / 4));
  }
}
