package org.zkfc.admin;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.List;
import org.apache.commons.cli.CommandLine;
import org.jspecify.annotations.Nullable;
import org.zkfc.admin.Terminal.Tone;
import org.zkfc.config.Setup;
import org.zkfc.elector.client.ClusterView;
import org.zkfc.status.MemberStatus;
import org.zkfc.status.Observation;
import org.zkfc.status.Verdict;

/** {@code -status}. */
final class StatusCommand implements Command {
  private static final String NOTHING = "-";

  /** The output of {@code -json}. */
  record Status(
      String cluster,
      long epoch,
      @Nullable String active,
      boolean paused,
      List<String> suspects,
      @Nullable String failoverTo,
      @Nullable String zookeeperError,
      Verdict verdict,
      List<MemberStatus> members) {}

  @Override
  public Usage usage() {
    return new Usage(
        "status",
        List.of(),
        List.of(Usage.JSON),
        "Show who is active, who could take over, and what to do next",
        """
        It asks ZooKeeper and every sidecar at once, and fails only if none of them answers.
        TAKEOVER says whether a member could take over now. LINK and LAG are its replication.""");
  }

  @Override
  public void run(Setup setup, CommandLine line, Terminal terminal) throws IOException {
    Survey survey = Survey.withSettings(setup);
    survey.requireAnAnswer();
    ClusterView view = survey.view();
    Observation cluster = survey.observation();
    Status status =
        new Status(
            setup.cluster(),
            cluster.epoch(),
            cluster.active(),
            cluster.paused(),
            cluster.suspects(),
            view == null || view.order() == null ? null : view.order().to(),
            survey.zooKeeperError(),
            cluster.verdict(),
            cluster.members());
    if (line.hasOption(Usage.JSON)) {
      terminal.printJson(status);
      return;
    }
    printVerdict(status, terminal);
    if (view != null) {
      view.members().keySet().stream()
          .filter(id -> setup.member(id).isEmpty())
          .forEach(
              id ->
                  terminal.print(
                      "A sidecar is registered as " + id + ", which this host's file lacks."));
    }
    printTable(status.members(), terminal);
    printReasons(status.members(), terminal);
    printSteps(status.verdict().steps(), terminal);
  }

  private static void printVerdict(Status status, Terminal terminal) {
    Verdict verdict = status.verdict();
    terminal.print(
        "%s: %s (%s)".formatted(status.cluster(), verdict.headline(), verdict.level()),
        tone(verdict.level()));
    verdict.details().forEach(terminal::print);
    if (status.zookeeperError() != null) {
      terminal.print("From the sidecars alone: " + status.zookeeperError());
    }
    if (!status.suspects().isEmpty()) {
      terminal.print("Not proved to have stopped: " + String.join(", ", status.suspects()));
    }
    if (status.failoverTo() != null) {
      terminal.print("A failover to " + status.failoverTo() + " is in progress");
    }
  }

  private static void printTable(List<MemberStatus> members, Terminal terminal) {
    Table table = new Table();
    table.row("MEMBER", "ROLE", "HEALTH", "TAKEOVER", "LINK", "LAG", "ADDRESS", "VERSION");
    for (MemberStatus member : members) {
      table.row(
          member.id(),
          member.state(),
          member.error() == null ? member.health() : "no answer",
          takeover(member),
          requireNonNullElse(member.link(), NOTHING),
          member.lag() == null ? NOTHING : member.lag().text(),
          member.address(),
          requireNonNullElse(member.version(), NOTHING));
    }
    List<String> lines = table.lines();
    terminal.print("");
    terminal.print(lines.get(0));
    for (int row = 1; row < lines.size(); row++) {
      terminal.print(lines.get(row), tone(members.get(row - 1).level()));
    }
  }

  private static String takeover(MemberStatus member) {
    if (member.drained()) {
      return "drained";
    }
    if (member.candidate()) {
      return "yes";
    }
    return member.whyNotCandidate() == null ? NOTHING : "no";
  }

  private static void printReasons(List<MemberStatus> members, Terminal terminal) {
    terminal.print("");
    for (MemberStatus member : members) {
      String caveat =
          member.healthy() == null || member.error() == null
              ? ""
              : " (from ZooKeeper; its sidecar does not answer at " + member.error() + ")";
      terminal.print(member.id() + ": " + member.reason() + caveat);
    }
  }

  private static void printSteps(List<Verdict.Step> steps, Terminal terminal) {
    if (!steps.isEmpty()) {
      terminal.print("");
      terminal.print("What to do:");
    }
    for (Verdict.Step step : steps) {
      terminal.print("  " + step.text());
      if (step.command() != null) {
        terminal.print("      " + step.command());
      }
    }
  }

  private static Tone tone(Verdict.Level level) {
    return switch (level) {
      case OK -> Tone.GOOD;
      case WARNING -> Tone.DOUBTFUL;
      case CRITICAL -> Tone.BAD;
    };
  }
}
