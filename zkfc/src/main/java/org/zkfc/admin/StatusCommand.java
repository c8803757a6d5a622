package org.zkfc.admin;

import java.io.IOException;
import java.util.List;
import org.apache.commons.cli.CommandLine;
import org.jspecify.annotations.Nullable;
import org.zkfc.admin.Terminal.Tone;
import org.zkfc.config.Setup;
import org.zkfc.elector.client.ClusterView;
import org.zkfc.elector.state.Suspect;
import org.zkfc.health.Position;

/** {@code -status}. */
final class StatusCommand implements Command {
  /** The output of {@code -json}. */
  record Status(
      String cluster,
      long epoch,
      @Nullable String active,
      boolean paused,
      List<String> suspects,
      @Nullable String failoverTo,
      @Nullable String zookeeperError,
      List<MemberStatus> members) {}

  @Override
  public Usage usage() {
    return new Usage(
        "status",
        List.of(),
        List.of(Usage.JSON),
        "Show every member's role, health, position and reason",
        """
        It asks ZooKeeper and every sidecar at once, and fails only if none of them answers.
        A position is the service's own offset, then @ and the epoch of its data.""");
  }

  @Override
  public void run(Setup setup, CommandLine line, Terminal terminal) throws IOException {
    Survey survey = Survey.take(setup);
    survey.requireAnAnswer();
    ClusterView view = survey.view();
    String active = survey.active();
    Status status =
        new Status(
            setup.cluster(),
            survey.epoch(),
            active,
            survey.paused(),
            suspects(view, active),
            view == null || view.order() == null ? null : view.order().to(),
            survey.zooKeeperError(),
            survey.members());
    if (line.hasOption(Usage.JSON)) {
      terminal.printJson(status);
      return;
    }
    terminal.print(survey.headline(), active == null ? Tone.BAD : Tone.PLAIN);
    printNotes(status, terminal);
    terminal.print("");
    printMembers(status, terminal);
  }

  /** The active is always a suspect, which is no news. */
  private static List<String> suspects(@Nullable ClusterView view, @Nullable String active) {
    if (view == null || view.term() == null) {
      return List.of();
    }
    return view.term().suspects().stream()
        .map(Suspect::member)
        .filter(member -> !member.equals(active))
        .toList();
  }

  private static void printNotes(Status status, Terminal terminal) {
    if (status.zookeeperError() != null) {
      terminal.print("From the sidecars alone: " + status.zookeeperError(), Tone.BAD);
    }
    if (!status.suspects().isEmpty()) {
      terminal.print("Not proved to have stopped: " + String.join(", ", status.suspects()));
    }
    if (status.failoverTo() != null) {
      terminal.print("A failover to " + status.failoverTo() + " is in progress");
    }
  }

  private static void printMembers(Status status, Terminal terminal) {
    Table table = new Table();
    table.row("MEMBER", "ROLE", "HEALTH", "POSITION", "REASON");
    for (MemberStatus member : status.members()) {
      Position position = member.position();
      table.row(
          member.id(),
          member.state(),
          member.health(),
          position == null ? "-" : position.offset() + "@" + position.dataEpoch(),
          member.explanation());
    }
    List<String> lines = table.lines();
    terminal.print(lines.get(0));
    for (int row = 1; row < lines.size(); row++) {
      terminal.print(lines.get(row), tone(status.members().get(row - 1), status.active()));
    }
  }

  private static Tone tone(MemberStatus member, @Nullable String active) {
    if (member.error() != null || !Boolean.TRUE.equals(member.healthy())) {
      return Tone.BAD;
    }
    return member.id().equals(active) ? Tone.GOOD : Tone.PLAIN;
  }
}
