package org.zkfc.admin;

import static java.util.stream.Collectors.toCollection;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.apache.commons.cli.CommandLine;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.config.Values;
import org.zkfc.elector.client.ClusterClient;
import org.zkfc.elector.state.Term;
import org.zkfc.status.MemberStatus;

/** {@code -drain}. */
final class DrainCommand implements Command {
  @Override
  public Usage usage() {
    return new Usage(
        "drain",
        List.of("ID"),
        List.of(),
        "Keep a member from being active, as for maintenance",
        """
        If ID is active, it first hands over to the best standby. It goes on replicating, and
        is not elected until -undrain, even after a restart. It is refused if no other member
        could be active.""");
  }

  @Override
  public void run(Setup setup, CommandLine line, Terminal terminal) throws IOException {
    Member member = Members.named(setup, line.getArgList().get(0));
    String id = member.id();
    try (ClusterClient cluster = ClusterClient.open(setup.zookeeper())) {
      if (cluster.view().control().drains(id)) {
        moveRoleAway(setup, member, cluster, terminal);
        terminal.print(id + " is already drained");
        return;
      }
      Set<String> others = othersThatCouldBeActive(setup, id, terminal);
      // First, since a drained member could not come back from a handover that fails.
      moveRoleAway(setup, member, cluster, terminal);
      cluster.drain(id, others, Notes.of("drained", id, cluster.view().epoch()));
      try {
        // It may have won an election meanwhile. From now on it cannot.
        moveRoleAway(setup, member, cluster, terminal);
      } catch (IOException e) {
        cluster.undrain(id, Notes.of("undrained", id, cluster.view().epoch()));
        throw e;
      }
      terminal.print("Drained %s: it is not elected until haadmin -undrain %1$s".formatted(id));
    }
  }

  private static Set<String> othersThatCouldBeActive(Setup setup, String id, Terminal terminal)
      throws IOException {
    Successor look =
        Successor.lookUntil(
            setup,
            each ->
                !others(each, id, each::able).isEmpty()
                    || others(each, id, each::electable).isEmpty());
    MemberStatus own =
        look.members().stream().filter(m -> m.id().equals(id)).findFirst().orElseThrow();
    if (own.source().equals("service")) {
      throw new IOException("no zkfc sidecar answers for " + id + ", and no other obeys a drain");
    }
    Set<String> others = others(look, id, look::able);
    if (others.isEmpty() && !look.able(own)) {
      // With no active, a member that is broken may be set aside for others that may be mended.
      others = Boolean.TRUE.equals(own.healthy()) ? others : others(look, id, look::electable);
    }
    if (others.isEmpty()) {
      throw new IOException(
          id + " is the last member that could be active" + look.reasons(m -> !m.id().equals(id)));
    }
    if (Successor.isOld(own)) {
      terminal.warn(
          "The sidecar of "
              + id
              + " is of an older release. Until it is upgraded, it can still be elected.");
    }
    return others;
  }

  private static Set<String> others(Successor look, String id, Predicate<MemberStatus> chosen) {
    return look.members().stream()
        .filter(member -> !member.id().equals(id) && chosen.test(member))
        .map(MemberStatus::id)
        .collect(toCollection(TreeSet::new));
  }

  /** Returns once the member neither has the role nor is on its way to it. */
  private static void moveRoleAway(
      Setup setup, Member member, ClusterClient cluster, Terminal terminal) throws IOException {
    Duration limit = setup.timing().transition();
    long deadline = System.nanoTime() + limit.toNanos();
    for (Term term = cluster.currentTerm();
        term != null && term.heldBy(member.id());
        term = cluster.currentTerm()) {
      long left = deadline - System.nanoTime();
      if (member.id().equals(term.active())) {
        Member to = Successor.best(setup);
        Handover.run(setup, null, to, false, terminal);
        terminal.print("Failover to " + to.id() + " successful");
        return;
      }
      if (left <= 0) {
        throw new IOException(
            "%s is still on its way to becoming active after %s. See -status."
                .formatted(member.id(), Values.text(limit)));
      }
      cluster.awaitChange(Duration.ofNanos(left));
    }
  }
}
