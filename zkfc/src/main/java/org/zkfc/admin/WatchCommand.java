package org.zkfc.admin;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.commons.cli.CommandLine;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.Setup;
import org.zkfc.elector.client.ClusterClient;
import org.zkfc.elector.state.HistoryEntry;
import org.zkfc.status.MemberStatus;
import org.zkfc.status.Observation;

/** {@code -watch}. */
final class WatchCommand implements Command {
  /** How often the status servers are asked while ZooKeeper is out of reach. */
  private static final Duration POLL = Duration.ofSeconds(1);

  @Override
  public Usage usage() {
    return new Usage(
        "watch",
        List.of(),
        List.of(),
        "Print changes as they happen, until Ctrl-C",
        "While ZooKeeper is out of reach, it asks the sidecars once a second.");
  }

  @Override
  public void run(Setup setup, CommandLine line, Terminal terminal) throws IOException {
    try (ClusterClient cluster = Survey.connect(setup)) {
      List<String> shown = List.of();
      List<HistoryEntry> known = null;
      while (!terminal.closed()) {
        Survey survey = Survey.preferringZooKeeper(setup, cluster);
        List<HistoryEntry> events = survey.view() == null ? known : events(cluster, known);
        List<String> state = describe(survey);
        for (String fact : state) {
          if (!shown.contains(fact)) {
            terminal.print(HistoryCommand.time(System.currentTimeMillis()) + "  " + fact);
          }
        }
        if (known != null && events != null) {
          printNew(events, known, terminal);
        }
        shown = state;
        known = events;
        cluster.awaitChange(POLL);
      }
    }
  }

  /** An unreadable history is no reason to stop watching, and {@code -history} explains it. */
  private static @Nullable List<HistoryEntry> events(
      ClusterClient cluster, @Nullable List<HistoryEntry> known) {
    try {
      return cluster.history().entries();
    } catch (IOException e) {
      return known;
    }
  }

  private static void printNew(
      List<HistoryEntry> events, List<HistoryEntry> known, Terminal terminal) {
    for (HistoryEntry event : events) {
      if (!known.contains(event)) {
        HistoryCommand.lines(event).forEach(terminal::print);
      }
    }
  }

  private static List<String> describe(Survey survey) throws IOException {
    List<String> facts = new ArrayList<>();
    String error = survey.zooKeeperError();
    facts.add(error == null ? "watching ZooKeeper" : "watching the sidecars: " + error);
    Observation cluster = survey.observation();
    facts.add(headline(cluster));
    for (MemberStatus member : cluster.members()) {
      facts.add(
          "%s: %s, %s: %s"
              .formatted(member.id(), member.state(), member.health(), member.reason()));
    }
    return facts;
  }

  private static String headline(Observation cluster) {
    return "%s: %s is active%s%s"
        .formatted(
            cluster.setup().cluster(),
            Objects.requireNonNullElse(cluster.active(), "no member"),
            cluster.epoch() == 0 ? "" : " in epoch " + cluster.epoch(),
            cluster.paused() ? "; automatic failover is paused" : "");
  }
}
