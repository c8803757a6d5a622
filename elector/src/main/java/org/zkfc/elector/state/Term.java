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
    @Nullable String source,
    @Nullable List<Fork> forks) {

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

  /** A term that follows no failover. */
  public Term(
      long epoch,
      @Nullable Holder holder,
      Stage stage,
      List<String> members,
      long leaseMillis,
      List<Suspect> suspects,
      @Nullable Needs needs,
      Succession succession,
      @Nullable Refusal refusal) {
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
        null,
        null);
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

  /** The longest that anything granted under this term can last after it was written. */
  public long longestLeaseMillis() {
    long longest = leaseMillis;
    for (Suspect suspect : suspects) {
      longest = Math.max(longest, suspect.leaseMillis());
    }
    return longest;
  }

  public Term heldAs(long newEpoch, Holder newHolder, Stage newStage, long newLeaseMillis) {
    return new Term(
        newEpoch,
        newHolder,
        newStage,
        members,
        newLeaseMillis,
        suspects,
        needs,
        succession,
        null,
        null,
        forks);
  }

  public Term vacated(Succession next) {
    return new Term(
        epoch,
        null,
        Stage.VACANT,
        members,
        leaseMillis,
        suspects,
        needs,
        next,
        refusal,
        null,
        forks);
  }

  public Term withStage(Stage next) {
    return new Term(
        epoch,
        holder,
        next,
        members,
        leaseMillis,
        suspects,
        needs,
        succession,
        refusal,
        null,
        forks);
  }

  public Term withMembers(List<String> next) {
    return new Term(
        epoch,
        holder,
        stage,
        next,
        leaseMillis,
        suspects,
        needs,
        succession,
        refusal,
        source,
        forks);
  }

  public Term withSuspects(List<Suspect> next) {
    return new Term(
        epoch,
        holder,
        stage,
        members,
        leaseMillis,
        next,
        needs,
        succession,
        refusal,
        source,
        forks);
  }

  public Term withNeeds(@Nullable Needs next) {
    return new Term(
        epoch,
        holder,
        stage,
        members,
        leaseMillis,
        suspects,
        next,
        succession,
        refusal,
        source,
        forks);
  }

  public Term withSuccession(Succession next) {
    return new Term(
        epoch, holder, stage, members, leaseMillis, suspects, needs, next, refusal, source, forks);
  }

  public Term withRefusal(Refusal next) {
    return new Term(
        epoch,
        holder,
        stage,
        members,
        leaseMillis,
        suspects,
        needs,
        succession,
        next,
        source,
        forks);
  }

  public Term withSource(@Nullable String next) {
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
        next,
        forks);
  }

  public Term withForks(List<Fork> next) {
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
        next);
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
}
