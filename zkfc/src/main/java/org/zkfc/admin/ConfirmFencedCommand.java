package org.zkfc.admin;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.apache.commons.cli.CommandLine;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.elector.client.ClusterClient;
import org.zkfc.elector.client.ClusterView;
import org.zkfc.elector.state.Control;
import org.zkfc.elector.state.Suspect;
import org.zkfc.elector.state.Term;
import org.zkfc.health.ServiceStatus;

/** {@code -confirmFenced}. */
final class ConfirmFencedCommand implements Command {
  @Override
  public Usage usage() {
    return new Usage(
        "confirmFenced",
        List.of("ID"),
        List.of(Usage.FORCE),
        "Give your word that a former active is down",
        """
        Use it when the cluster waits for proof that ID has stopped, and you have made sure
        of that, as by powering its host off. If ID is in fact running, there will be two
        actives. If the service replicates, writes that only ID has may be lost. It is refused
        if nothing waits for ID, or ID answers that it is active.""");
  }

  @Override
  public void run(Setup setup, CommandLine line, Terminal terminal)
      throws IOException, CommandException {
    String id = line.getArgList().get(0);
    try (ClusterClient cluster = ClusterClient.open(setup.zookeeper())) {
      ClusterView view = cluster.view();
      long epoch = suspectEpoch(setup, view.credibleTerm(), id);
      Collection<Inquiry<ServiceStatus>> others =
          Members.askEach(
                  setup, m -> !m.id().equals(id), m -> Members.statusFromSidecar(m, Members.GLANCE))
              .values();
      Optional<Member> member = setup.member(id);
      if (member.isPresent()) {
        refuseIfActive(member.get());
      }
      terminal.confirm(
          line,
          ("Have you made sure that the service of %s is down? If it is not, there will be two"
                  + " actives.%s")
              .formatted(id, mayReplicate(others) ? " Writes that only it has may be lost." : ""));
      cluster.confirmFenced(id, epoch, Notes.of("confirmed as fenced", id, view.epoch()));
      terminal.print("Confirmed that " + id + " is down");
    }
  }

  private static boolean mayReplicate(Collection<Inquiry<ServiceStatus>> members)
      throws IOException {
    for (Inquiry<ServiceStatus> member : members) {
      ServiceStatus status = member.answer();
      if (status != null && status.healthy()) {
        return !status.keepsNoPosition();
      }
    }
    return true;
  }

  private static long suspectEpoch(Setup setup, @Nullable Term term, String id) throws IOException {
    Suspect suspect = term == null ? null : term.suspect(id);
    if (suspect != null) {
      return suspect.epoch();
    }
    Member member = Members.named(setup, id);
    if (term == null) {
      return Control.NO_TERM;
    }
    List<String> suspects = term.suspects().stream().map(Suspect::member).toList();
    throw new IOException(
        "%s is not a suspect, so nothing waits for it. Who may be active: %s."
            .formatted(member.id(), suspects.isEmpty() ? "nobody" : String.join(", ", suspects)));
  }

  /** The sidecar is asked too, as the service's port may be closed to the operator's host. */
  private static void refuseIfActive(Member member) throws IOException {
    List<Inquiry<ServiceStatus>> inquiries =
        List.of(
            new Inquiry<>(() -> Members.status(member, Members.GLANCE)),
            new Inquiry<>(() -> Members.statusFromSidecar(member, Members.GLANCE)));
    for (Inquiry<ServiceStatus> inquiry : inquiries) {
      ServiceStatus status = inquiry.answer();
      if (status != null && status.role().mayAct()) {
        throw new IOException(
            "the service of %s answers that it is %s. Stop it first, or use -failover."
                .formatted(member.id(), status.role().label()));
      }
    }
  }
}
