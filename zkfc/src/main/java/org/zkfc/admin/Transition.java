package org.zkfc.admin;

import java.io.IOException;
import java.util.List;
import org.apache.commons.cli.CommandLine;
import org.apache.commons.cli.Option;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.health.Upstream;

/** Hadoop's manual transitions, which compete with the controllers and so need a flag. */
enum Transition implements Command {
  TO_ACTIVE,
  TO_STANDBY,
  TO_OBSERVER;

  private static final Option MANUAL =
      Usage.flag("forcemanual", "go ahead although failover is automatic");

  @Override
  public Usage usage() {
    return switch (this) {
      case TO_ACTIVE ->
          new Usage(
              "transitionToActive",
              List.of("ID"),
              List.of(MANUAL, Handover.FORCE_ACTIVE, Usage.FORCE),
              "Make a member active; prefer -failover",
              "With --forcemanual it asks, and then does the same safe handover as -failover.");
      case TO_STANDBY ->
          new Usage(
              "transitionToStandby",
              List.of("ID"),
              List.of(MANUAL, Usage.FORCE),
              "Tell a service to stand by; prefer -failover",
              """
              With --forcemanual it asks, and then calls the service itself. Unless the cluster
              is paused, an election follows, which the same member may win.""");
      case TO_OBSERVER ->
          new Usage(
              "transitionToObserver",
              List.of("ID"),
              List.of(MANUAL, Usage.FORCE),
              "Make a NameNode an observer",
              "Other kinds of service have no such role.");
    };
  }

  @Override
  public void run(Setup setup, CommandLine line, Terminal terminal)
      throws IOException, CommandException {
    Member member = Members.named(setup, line.getArgList().get(0));
    if (!line.hasOption(MANUAL)) {
      throw new CommandException(
          ("Automatic failover is enabled for %s, so manual transitions are refused. Use"
                  + " -failover, or add --forcemanual.")
              .formatted(setup.cluster()));
    }
    switch (this) {
      case TO_ACTIVE -> activate(setup, member, line, terminal);
      case TO_STANDBY -> demote(setup, member, line, terminal);
      case TO_OBSERVER ->
          throw new CommandException(
              "transitionToObserver failed! This kind of service has no observer role. To keep"
                  + " %1$s from being elected, set member.%1$s.priority = 0."
                      .formatted(member.id()));
    }
  }

  private static void activate(Setup setup, Member member, CommandLine line, Terminal terminal)
      throws IOException, CommandException {
    boolean force = line.hasOption(Handover.FORCE_ACTIVE);
    terminal.confirm(
        line,
        force ? Handover.forceQuestion(member) : "Hand the active role to " + member.id() + "?");
    Handover.run(setup, null, member, force, terminal);
  }

  private static void demote(Setup setup, Member member, CommandLine line, Terminal terminal)
      throws IOException, CommandException {
    if (!member.service().traits().reachableByPeers() || member.service().traits().quorum()) {
      throw new IOException(
          "only its own sidecar can drive the service of " + member.id() + ". Use -failover.");
    }
    terminal.confirm(
        line,
        "Tell %s to stand by, behind the controllers' backs? Writes that no standby has may be lost."
            .formatted(member.id()));
    Survey survey = Survey.take(setup);
    long epoch =
        Math.max(
            survey.observation().epoch(),
            Members.status(member, setup.timing().healthTimeout()).epoch());
    // A standby that is told of no active would stop replicating.
    String active = survey.active();
    Upstream follow =
        active == null || active.equals(member.id())
            ? null
            : new Upstream(active, Members.named(setup, active).uri());
    member.service().transitionToStandby(epoch, follow, setup.timing().transition());
  }
}
