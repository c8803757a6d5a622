package org.zkfc.admin;

import java.io.IOException;
import java.util.List;
import org.apache.commons.cli.CommandLine;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;

/** {@code -failover}. */
final class FailoverCommand implements Command {
  @Override
  public Usage usage() {
    return new Usage(
        "failover",
        List.of("[FROM]", "[TO]"),
        List.of(Handover.FORCE_ACTIVE, Usage.FORCE),
        "Hand over to TO or the best standby, losing nothing",
        """
        It checks TO, lets it catch up, and returns once TO is active or the attempt has
        failed; the old active then comes back. If FROM is given, no other member may be
        the active. It also works while the cluster is paused, or has no active. With no TO, it
        takes the standby of the highest priority that could take over.""");
  }

  @Override
  public void run(Setup setup, CommandLine line, Terminal terminal)
      throws IOException, CommandException {
    List<String> ids = line.getArgList();
    Member from = ids.size() == 2 ? Members.named(setup, ids.get(0)) : null;
    boolean force = line.hasOption(Handover.FORCE_ACTIVE);
    if (force && ids.isEmpty()) {
      throw new IllegalArgumentException("--forceactive can lose writes, so name its target.");
    }
    Member to =
        ids.isEmpty() ? Successor.best(setup) : Members.named(setup, ids.get(ids.size() - 1));
    if (force) {
      terminal.confirm(line, Handover.forceQuestion(to));
    }
    Handover.run(setup, from, to, force, terminal);
    terminal.print("Failover to " + to.id() + " successful");
  }
}
