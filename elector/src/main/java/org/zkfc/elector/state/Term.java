package org.zkfc.elector.state;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The content of the {@code term} znode.
 *
 * @param holder null once it has resigned
 * @param members whose waits the lease relies on; only they may use the lease as a proof
 * @param suspects who may still be acting
 * @param needs the data that a successor must have; null if the service does not replicate
 * @param refusal the holder's answer to the last order that it turned down
 * @param source the standby that the holder must copy from, if it needs that one's sidecar to help
 * @param forks where recent successors began, oldest first; null once every member has rejoined
 * @param quorum null unless the service replicates by quorum
 */
public record Term(
    long epoch,
    @Nullable Holder holder,
    Stage stage,
    List<String> members,
    long leaseMillis,
    List<Suspect> suspects,
    @Nullable Needs needs,
    Succession succession,
    @Nullable Refusal refusal,
    @Nullable Source source,
    @Nullable List<Fork> forks,
    @Nullable RecordedQuorum quorum) {

  /** How far the holder has come. */
  public enum Stage {
    VACANT,
    /** It found its service active with no term, and is making sure. */
    ADOPTING,
    PROVING,
    ACTIVATING,
    ACTIVE
  }

  /** A member, and which run of its sidecar. */
  public record Holder(String member, String incarnation) {
    public Holder {
      requireNonNull(member, "member");
      requireNonNull(incarnation, "incarnation");
    }
  }

  /** The least position that makes a member eligible. */
  public record Needs(long dataEpoch, long offset) {}

  /** A member, and what it was seen to have. */
  public record Source(String member, Needs has) {
    public Source {
      requireNonNull(member, "member");
      requireNonNull(has, "has");
    }
  }

  /** Why the order with this id was not carried out. */
  public record Refusal(String order, String reason) {
    public Refusal {
      requireNonNull(order, "order");
      requireNonNull(reason, "reason");
    }
  }

  /**
   * The position that the activation in {@code epoch} began from.
   *
   * @param origin null if the data's epoch names its history
   */
  public record Fork(long epoch, long dataEpoch, long offset, @Nullable Origin origin) {}

  /** A history from before the first election, and where it branched from another, if it did. */
  public record Origin(String id, String parent, long branchedAt) {
    public Origin {
      requireNonNull(id, "id");
      requireNonNull(parent, "parent");
    }
  }

  public Term {
    requireNonNull(stage, "stage");
    requireNonNull(succession, "succession");
    members = List.copyOf(members);
    suspects = List.copyOf(suspects);
    forks = forks == null || forks.isEmpty() ? null : List.copyOf(forks);
    if (epoch <= 0
        || leaseMillis <= 0
        || leaseMillis > Integer.MAX_VALUE
        || (holder == null) != (stage == Stage.VACANT)) {
      throw new IllegalArgumentException("epoch, lease, holder and stage do not fit together");
    }
  }

  /** Of a service that needs no quorum. */
  public Term(
      long epoch,
      @Nullable Holder holder,
      Stage stage,
      List<String> members,
      long leaseMillis,
      List<Suspect> suspects,
      @Nullable Needs needs,
      Succession succession,
      @Nullable Refusal refusal,
      @Nullable Source source,
      @Nullable List<Fork> forks) {
    this(
        epoch,
        holder,
        stage,
        members,
        leaseMillis,
        suspects,
        needs,
        succession,
        refusal,
        source,
        forks,
        null);
  }

  public boolean heldBy(String member) {
    return holder != null && holder.member().equals(member);
  }

  /** The holder's id, once its service has reported that it is active. */
  public @Nullable String active() {
    return holder != null && stage == Stage.ACTIVE ? holder.member() : null;
  }

  public @Nullable Suspect suspect(String member) {
    for (Suspect suspect : suspects) {
      if (suspect.member().equals(member)) {
        return suspect;
      }
    }
    return null;
  }

  public Term heldAs(long newEpoch, Holder newHolder, Stage newStage, long newLeaseMillis) {
    Draft draft = new Draft(this);
    draft.epoch = newEpoch;
    draft.holder = newHolder;
    draft.stage = newStage;
    draft.leaseMillis = newLeaseMillis;
    draft.refusal = null;
    draft.source = null;
    return draft.term();
  }

  public Term vacated(Succession next) {
    Draft draft = new Draft(this);
    draft.holder = null;
    draft.stage = Stage.VACANT;
    draft.succession = next;
    draft.source = null;
    return draft.term();
  }

  public Term withStage(Stage next) {
    Draft draft = new Draft(this);
    draft.stage = next;
    draft.source = null;
    return draft.term();
  }

  public Term withMembers(List<String> next) {
    Draft draft = new Draft(this);
    draft.members = next;
    return draft.term();
  }

  public Term withLease(long millis) {
    Draft draft = new Draft(this);
    draft.leaseMillis = millis;
    return draft.term();
  }

  public Term withSuspects(List<Suspect> next) {
    Draft draft = new Draft(this);
    draft.suspects = next;
    return draft.term();
  }

  public Term withNeeds(@Nullable Needs next) {
    Draft draft = new Draft(this);
    draft.needs = next;
    return draft.term();
  }

  public Term withSuccession(Succession next) {
    Draft draft = new Draft(this);
    draft.succession = next;
    return draft.term();
  }

  public Term withRefusal(Refusal next) {
    Draft draft = new Draft(this);
    draft.refusal = next;
    return draft.term();
  }

  public Term withSource(@Nullable Source next) {
    Draft draft = new Draft(this);
    draft.source = next;
    return draft.term();
  }

  public Term withForks(List<Fork> next) {
    Draft draft = new Draft(this);
    draft.forks = next;
    return draft.term();
  }

  public Term withQuorum(RecordedQuorum next) {
    Draft draft = new Draft(this);
    draft.quorum = next;
    return draft.term();
  }

  /** Replaces what is recorded of this suspect's member. */
  public Term suspecting(Suspect suspect) {
    List<Suspect> next = new ArrayList<>(cleared(suspect.member()).suspects);
    next.add(suspect);
    return withSuspects(next);
  }

  public Term cleared(String member) {
    List<Suspect> next = new ArrayList<>(suspects.size());
    for (Suspect suspect : suspects) {
      if (!suspect.member().equals(member)) {
        next.add(suspect);
      }
    }
    return withSuspects(next);
  }

  /** A copy that can be changed, so that a new field is added in one place. */
  private static final class Draft {
    long epoch;
    @Nullable Holder holder;
    Stage stage;
    List<String> members;
    long leaseMillis;
    List<Suspect> suspects;
    @Nullable Needs needs;
    Succession succession;
    @Nullable Refusal refusal;
    @Nullable Source source;
    @Nullable List<Fork> forks;
    @Nullable RecordedQuorum quorum;

    Draft(Term term) {
      epoch = term.epoch;
      holder = term.holder;
      stage = term.stage;
      members = term.members;
      leaseMillis = term.leaseMillis;
      suspects = term.suspects;
      needs = term.needs;
      succession = term.succession;
      refusal = term.refusal;
      source = term.source;
      forks = term.forks;
      quorum = term.quorum;
    }

    Term term() {
      return new Term(
          epoch,
          holder,
          stage,
          members,
          leaseMillis,
          suspects,
          needs,
          succession,
          refusal,
          source,
          forks,
          quorum);
    }
  }
}
