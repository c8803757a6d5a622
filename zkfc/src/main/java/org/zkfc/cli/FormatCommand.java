package org.zkfc.cli;

import java.io.IOException;
import org.zkfc.admin.FormatPlan;
import org.zkfc.admin.Terminal;
import org.zkfc.config.Setup;
import org.zkfc.elector.client.ClusterClient;
import org.zkfc.elector.zookeeper.NoZooKeeperException;

/** {@code zkfc -formatZK}, with Hadoop's exit codes. */
public final class FormatCommand {
  private static final int FAILED = 1;
  private static final int DECLINED = 2;
  private static final int NO_ZOOKEEPER = 6;

  private FormatCommand() {}

  /** Returns the exit code. {@code force} wins over {@code nonInteractive}. */
  public static int run(Setup setup, boolean force, boolean nonInteractive, Terminal terminal) {
    String base = setup.zookeeper().layout().base();
    try (ClusterClient cluster = ClusterClient.open(setup.zookeeper())) {
      boolean mustAsk = cluster.checkFormat() && !force;
      if (mustAsk && nonInteractive) {
        terminal.warn("Not formatted: " + base + " exists. Add -force to replace it.");
        return DECLINED;
      }
      FormatPlan plan = FormatPlan.survey(setup);
      if (!plan.silent().isEmpty()) {
        terminal.warn(
            "No answer from %s. Formatting is your word that what does not answer is not active."
                .formatted(String.join(", ", plan.silent())));
      }
      if (mustAsk && !terminal.ask(base + " exists. Erase all of it but its history?")) {
        terminal.warn("Not formatted: nothing was changed. -force answers yes.");
        return DECLINED;
      }
      plan.apply(cluster);
      terminal.warn("Formatted " + base + " in ZooKeeper at " + setup.zookeeper().connect());
      return 0;
    } catch (IOException e) {
      terminal.warn("Cannot format " + base + ": " + e.getMessage());
      return e instanceof NoZooKeeperException ? NO_ZOOKEEPER : FAILED;
    }
  }
}
