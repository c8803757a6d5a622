package org.zkfc.admin;

import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.commons.cli.CommandLine;
import org.zkfc.config.Setup;
import org.zkfc.elector.client.ClusterClient;
import org.zkfc.elector.state.History;
import org.zkfc.elector.state.HistoryEntry;

/** {@code -history}. */
final class HistoryCommand implements Command {
  @Override
  public Usage usage() {
    return new Usage(
        "history",
        List.of(),
        List.of(Usage.JSON),
        "Show past failovers, with cause, proof and timings",
        "ZooKeeper keeps the last " + History.LIMIT + " events. The oldest is shown first.");
  }

  @Override
  public void run(Setup setup, CommandLine line, Terminal terminal) throws IOException {
    History history;
    try (ClusterClient cluster = ClusterClient.open(setup.zookeeper())) {
      history = cluster.history();
    }
    if (line.hasOption(Usage.JSON)) {
      terminal.printJson(history);
    } else if (history.entries().isEmpty()) {
      terminal.print("Nothing has happened in " + setup.cluster() + " yet");
    } else {
      history.entries().forEach(entry -> lines(entry).forEach(terminal::print));
    }
  }

  static List<String> lines(HistoryEntry entry) {
    List<String> lines = new ArrayList<>();
    String epoch = entry.epoch() == 0 ? "" : "epoch " + entry.epoch() + "  ";
    lines.add(time(entry.at()) + "  " + epoch + event(entry));
    if (entry.kind() != HistoryEntry.Kind.OPERATOR && !entry.cause().isEmpty()) {
      lines.add("    cause: " + entry.cause());
    }
    if (!entry.proof().isEmpty()) {
      lines.add("    proof: " + entry.proof());
    }
    if (!entry.phases().isEmpty()) {
      long total = entry.phases().stream().mapToLong(HistoryEntry.Span::millis).sum();
      List<String> spans =
          entry.phases().stream().map(span -> span.phase() + " " + span.millis() + " ms").toList();
      lines.add("    took:  " + total + " ms (" + String.join(", ", spans) + ")");
    }
    if (entry.outageMillis() != null) {
      lines.add("    no active for " + duration(entry.outageMillis()));
    }
    return lines;
  }

  private static String duration(long millis) {
    if (millis < 1000) {
      return millis + " ms";
    }
    return millis < 120_000
        ? String.format(Locale.ROOT, "%.1f s", millis / 1e3)
        : Math.round(millis / 6e4) + " min";
  }

  /** In the local zone, with its offset. */
  static String time(long millis) {
    return DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSXXX", Locale.ROOT)
        .format(Instant.ofEpochMilli(millis).atZone(ZoneId.systemDefault()));
  }

  private static String event(HistoryEntry entry) {
    String member = entry.member();
    return switch (entry.kind()) {
      case PROMOTED ->
          member
              + " became active"
              + (entry.previous() == null
                  ? ""
                  : member.equals(entry.previous()) ? " again" : ", after " + entry.previous());
      case ADOPTED -> member + " was already active, and its sidecar took charge";
      case RESIGNED -> member + " stopped being active";
      case GAVE_UP -> member + " gave up before it was active";
      case OPERATOR -> (member + " " + entry.cause()).strip();
    };
  }
}
