package org.zkfc.hadoop.cli;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.function.Supplier;
import org.apache.commons.cli.CommandLine;
import org.apache.commons.cli.Option;
import org.zkfc.admin.Command;
import org.zkfc.admin.CommandException;
import org.zkfc.admin.Terminal;
import org.zkfc.admin.Usage;
import org.zkfc.config.Setup;

/** The commands that {@code hdfs haadmin} has too, with its flags, output and exit codes. */
final class StockCommands {

  static final Option FORCE_MANUAL =
      Usage.flag("forcemanual", "do it although automatic failover is on; asks first");
  static final Option FORCE_ACTIVE =
      Usage.flag("forceactive", "do it although another node may be active");
  static final Option FORCE_UNREADY =
      Usage.flag("forceactive", "accept a target in safe mode; under controllers, asks first");
  static final Option FORCE_FENCE =
      Usage.flag("forcefence", "with no controllers: fence FROM even if it steps down");
  private static final List<String> ID = List.of("ID");

  /** What one command does. */
  private interface Action {
    void run(StockCall call) throws IOException, CommandException, InterruptedException;
  }

  private StockCommands() {}

  /**
   * @param site is asked only once a command runs
   */
  static List<Command> all(Supplier<Site> site) {
    return List.of(
        new Entry(
            new Usage("getServiceState", ID, List.of(), "Print a node's state", ""),
            site,
            StockCall::getServiceState),
        new Entry(
            new Usage(
                "getAllServiceState",
                List.of(),
                List.of(),
                "Print every node's address and state",
                "It succeeds even if a node is down."),
            site,
            StockCall::getAllServiceState),
        new Entry(
            new Usage("checkHealth", ID, List.of(), "Fail unless a node is healthy", ""),
            site,
            StockCall::checkHealth),
        new Entry(
            transition("Active", "active", FORCE_ACTIVE, FORCE_MANUAL, Usage.FORCE),
            site,
            StockCall::transitionToActive),
        new Entry(
            transition("Standby", "a standby", FORCE_MANUAL, Usage.FORCE),
            site,
            StockCall::transitionToStandby),
        new Entry(
            transition("Observer", "an observer", FORCE_MANUAL, Usage.FORCE),
            site,
            StockCall::transitionToObserver),
        new Entry(
            new Usage(
                "failover",
                List.of("[FROM]", "[TO]"),
                List.of(FORCE_UNREADY, FORCE_FENCE, FORCE_MANUAL, Usage.FORCE),
                "Hand the active role to TO, or to the best standby",
                """
                Under controllers, stock or ours, TO's own carries it out and FROM may be left
                out. With automatic failover off, this command demotes FROM, fences it if that
                fails, and promotes TO."""),
            site,
            StockCall::failover));
  }

  private static Usage transition(String state, String words, Option... flags) {
    return new Usage(
        "transitionTo" + state,
        ID,
        List.of(flags),
        "Make a node " + words + " by hand",
        "Nothing is fenced. While automatic failover is on, it needs --forcemanual.");
  }

  private record Entry(Usage usage, Supplier<Site> site, Action action) implements Command {
    @Override
    public void run(Setup setup, CommandLine line, Terminal terminal)
        throws IOException, CommandException {
      try {
        action.run(new StockCall(site.get(), setup, line, terminal));
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("interrupted");
      }
    }
  }
}
