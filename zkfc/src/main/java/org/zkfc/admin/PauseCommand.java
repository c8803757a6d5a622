package org.zkfc.admin;

import java.io.IOException;
import java.util.List;
import org.apache.commons.cli.CommandLine;
import org.zkfc.config.Setup;
import org.zkfc.elector.client.ClusterClient;
import org.zkfc.elector.client.ClusterView;

/** {@code -pause}, or {@code -resume}. */
record PauseCommand(boolean pause) implements Command {
  @Override
  public Usage usage() {
    return pause
        ? new Usage(
            "pause",
            List.of(),
            List.of(),
            "Stop automatic transitions and fencing",
            """
            Until -resume, a failed active is not replaced. -failover still works, and a
            sidecar can be restarted without touching its service.""")
        : new Usage("resume", List.of(), List.of(), "End a pause", "");
  }

  @Override
  public void run(Setup setup, CommandLine line, Terminal terminal) throws IOException {
    try (ClusterClient cluster = ClusterClient.open(setup.zookeeper())) {
      ClusterView view = cluster.view();
      if (view.control().paused() == pause) {
        terminal.print(setup.cluster() + (pause ? " is already paused" : " is not paused"));
        return;
      }
      cluster.setPaused(pause, Notes.of(pause ? "paused" : "resumed", "", view.epoch()));
      terminal.print(
          pause
              ? "Paused " + setup.cluster() + ": there is no automatic failover until -resume"
              : "Resumed " + setup.cluster());
    }
  }
}
