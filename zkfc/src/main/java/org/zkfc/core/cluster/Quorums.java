package org.zkfc.core.cluster;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.RecordedQuorum;
import org.zkfc.health.Quorum;

/** The arithmetic of quorum replication. A {@code minCopies} of 0 stands for a majority. */
public final class Quorums {
  private Quorums() {}

  public static Quorum of(RecordedQuorum recorded) {
    return new Quorum(recorded.members(), recorded.copies());
  }

  /** Any member may have been active alone, so all of them must be heard. */
  public static RecordedQuorum presumed(List<String> members, long epoch, long dataEpoch) {
    return new RecordedQuorum(members, 1, epoch, dataEpoch, true);
  }

  /** What the operator wants while enough members are up. */
  public static Quorum full(List<String> members, int minCopies) {
    return new Quorum(
        members, Math.min(Math.max(members.size() / 2 + 1, minCopies), members.size()));
  }

  /** With fewer members than this, no write is acknowledged. */
  public static int least(List<String> members, int minCopies) {
    return minCopies == 0 ? full(members, 0).copies() : Math.min(minCopies, members.size());
  }

  /**
   * What an active should change to. Null to leave it as it is: a loss of members lowers nothing
   * unless the operator allows that, and nothing is raised to what would stop the writes.
   *
   * @param live the active, and the members that follow it
   */
  public static @Nullable Quorum wanted(List<String> members, int minCopies, List<String> live) {
    Quorum full = full(members, minCopies);
    if (live.size() >= full.copies()) {
      return full;
    }
    return live.size() >= least(members, minCopies) ? new Quorum(live, live.size()) : null;
  }

  /**
   * What a promotion starts with. Members that the last quorum left out join only once they follow:
   * they may never have had a copy, and should the promotion fail, the next would wait for them.
   */
  public static Quorum first(
      RecordedQuorum last, List<String> members, int minCopies, String active) {
    List<String> kept = members.stream().filter(last.members()::contains).toList();
    Quorum full = full(members, minCopies);
    boolean willDo =
        !last.presumed()
            && last.copies() > 1
            && kept.contains(active)
            && kept.size() >= Math.max(last.copies(), least(members, minCopies));
    return willDo ? new Quorum(kept, Math.min(full.copies(), kept.size())) : full;
  }

  /**
   * What must be on record before this active goes by {@code next}. It holds of every earlier
   * write, of every later one, and of one in between, which may go by the members of one quorum and
   * the count of the other. That is {@code known} itself if it can be.
   */
  public static Quorum covering(Quorum known, Quorum next, String active) {
    if (known.members().contains(active)
        && known.members().containsAll(next.members())
        && next.copies() >= known.copies()
        && known.copies() > 1) {
      return known;
    }
    int copies = Math.min(known.copies(), next.copies());
    if (copies == 1) {
      // The active has everything, and to wait for it alone is the least that can be asked.
      return new Quorum(List.of(active), 1);
    }
    List<String> both = new ArrayList<>(known.members());
    both.addAll(next.members());
    return new Quorum(both, copies);
  }

  /** As above. One that is presumed goes on asking everybody, as nobody is known to be whole. */
  public static Quorum covering(RecordedQuorum known, Quorum next, String active) {
    if (!known.presumed()) {
      return covering(of(known), next, active);
    }
    List<String> all = new ArrayList<>(known.members());
    all.add(active);
    return new Quorum(all, 1);
  }

  /** Why these members could not replace the active and go on writing; null if they could. */
  public static @Nullable String shortage(
      RecordedQuorum recorded, int least, Collection<String> up) {
    Quorum quorum = of(recorded);
    List<String> missing = quorum.members().stream().filter(id -> !up.contains(id)).toList();
    if (quorum.members().size() - missing.size() < quorum.witnesses()) {
      return "acknowledged writes may be on %s alone".formatted(String.join(" and ", missing));
    }
    return up.size() < least
        ? "a write needs %d members, and only %d would be left".formatted(least, up.size())
        : null;
  }
}
