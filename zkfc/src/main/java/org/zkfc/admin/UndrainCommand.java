package org.zkfc.admin;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.cli.CommandLine;
import org.zkfc.config.Setup;
import org.zkfc.elector.client.ClusterClient;
import org.zkfc.elector.client.ClusterView;
import org.zkfc.status.Disagreements;

/** {@code -undrain}. */
final class UndrainCommand implements Command {
  @Override
  public Usage usage() {
    return new Usage(
        "undrain",
        List.of("ID"),
        List.of(Usage.FORCE),
        "Let a drained member be elected again",
        """
        It causes no failover. It asks first if a sidecar has another address for ID, and so
        could not follow it. ID may be a member that has since been removed.""");
  }

  @Override
  public void run(Setup setup, CommandLine line, Terminal terminal)
      throws IOException, CommandException {
    String id = line.getArgList().get(0);
    try (ClusterClient cluster = ClusterClient.open(setup.zookeeper())) {
      ClusterView view = cluster.view();
      if (!view.control().drains(id)) {
        terminal.print(Members.named(setup, id).id() + " is not drained");
        return;
      }
      Disagreements files = Survey.withSettings(setup).observation().disagreements();
      List<String> addresses =
          Stream.of("member." + id + ".service", "member." + id + ".controller")
              .filter(files.keys()::contains)
              .map(files::sentence)
              .toList();
      if (!addresses.isEmpty()) {
        terminal.confirm(
            line,
            "%s A member with a wrong address cannot follow %s, until haadmin -reload. Undrain it all the same?"
                .formatted(String.join(" ", addresses), id));
      }
      cluster.undrain(id, Notes.of("undrained", id, view.epoch()));
      terminal.print("Undrained " + id);
    }
  }
}
