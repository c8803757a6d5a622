package org.zkfc.admin;

import java.io.IOException;
import java.util.List;
import org.apache.commons.cli.CommandLine;
import org.zkfc.config.Setup;

/** {@code -getActive}. */
final class GetActiveCommand implements Command {
  @Override
  public Usage usage() {
    return new Usage(
        "getActive",
        List.of(),
        List.of(),
        "Print the id of the active member",
        """
        It fails if there is none, and never names a member whose sidecar says that it is
        not serving. Either ZooKeeper or the sidecars may be out of reach.""");
  }

  @Override
  public void run(Setup setup, CommandLine line, Terminal terminal) throws IOException {
    Survey survey = Survey.take(setup);
    String active = survey.active();
    if (active == null) {
      survey.requireAnAnswer();
      List<String> reasons =
          survey.observation().members().stream()
              .map(member -> member.id() + ": " + member.reason())
              .toList();
      throw new IOException("no member is active (" + String.join("; ", reasons) + ")");
    }
    terminal.print(active);
  }
}
