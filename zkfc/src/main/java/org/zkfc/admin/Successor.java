package org.zkfc.admin;

import static java.util.Comparator.naturalOrder;
import static java.util.Comparator.nullsFirst;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.elector.client.ClusterView;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.status.MemberStatus;

/** Who could have the role, by what the sidecars say now. */
public final class Successor {
  /** Just after a failover, standbys need a moment to follow the new active. */
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  private static final Duration LOOK_EVERY = Duration.ofMillis(100);

  private final Setup setup;
  private final ClusterView view;
  private final List<MemberStatus> members;

  private Successor(Setup setup) throws IOException {
    Survey survey = Survey.take(setup);
    ClusterView read = survey.view();
    if (read == null) {
      throw new IOException(survey.zooKeeperError());
    }
    this.setup = setup;
    view = read;
    members = survey.observation().members();
  }

  /**
   * The standby of the highest priority that could take over, and among those the freshest. Any of
   * them catches up in a handover.
   *
   * @throws IOException saying why there is none
   */
  public static Member best(Setup setup) throws IOException {
    Successor look = lookUntil(setup, each -> !each.standbys().isEmpty());
    List<MemberStatus> standbys = look.standbys();
    if (standbys.isEmpty()) {
      throw new IOException("no standby could take over" + look.reasons(m -> !m.serving()));
    }
    Comparator<MemberStatus> rank =
        Comparator.<MemberStatus>comparingInt(m -> look.priority(m.id()))
            .thenComparing(MemberStatus::position, nullsFirst(naturalOrder()));
    return Members.named(setup, Collections.max(standbys, rank).id());
  }

  /** The first look that is good enough, or the last one within {@link #PATIENCE}. */
  static Successor lookUntil(Setup setup, Predicate<Successor> enough) throws IOException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    Successor look = new Successor(setup);
    while (!enough.test(look) && System.nanoTime() < deadline) {
      LockSupport.parkNanos(LOOK_EVERY.toNanos());
      look = new Successor(setup);
    }
    return look;
  }

  List<MemberStatus> members() {
    return members;
  }

  /** Whether it is not drained, and its priority lets it be elected. */
  boolean electable(MemberStatus member) {
    return !member.drained() && priority(member.id()) > 0;
  }

  /** Whether it is serving, or could take over. */
  boolean able(MemberStatus member) {
    return !member.drained() && (member.serving() || candidate(member));
  }

  String reasons(Predicate<MemberStatus> chosen) {
    List<String> reasons =
        members.stream()
            .filter(chosen)
            .map(m -> m.id() + ": " + requireNonNullElse(m.whyNotCandidate(), m.reason()))
            .toList();
    return reasons.isEmpty() ? "" : " (" + String.join("; ", reasons) + ")";
  }

  private List<MemberStatus> standbys() {
    return members.stream().filter(member -> !member.drained() && candidate(member)).toList();
  }

  /** A sidecar of the first release tells only ZooKeeper. */
  private boolean candidate(MemberStatus member) {
    MemberRecord znode = view.members().get(member.id());
    return member.candidate()
        || (isOld(member)
            && znode != null
            && znode.candidate()
            && !member.id().equals(view.active()));
  }

  static boolean isOld(MemberStatus member) {
    return member.source().equals("sidecar") && member.version() == null;
  }

  private int priority(String id) {
    return Members.named(setup, id).priority();
  }
}
