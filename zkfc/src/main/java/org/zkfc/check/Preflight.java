package org.zkfc.check;

import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.zkfc.admin.Members;
import org.zkfc.admin.Terminal;
import org.zkfc.admin.Terminal.Tone;
import org.zkfc.check.ProcessCheck.Grip;
import org.zkfc.config.Hook;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.elector.client.ClusterView;
import org.zkfc.fencing.FenceCheck.Reach;
import org.zkfc.fencing.FenceException;
import org.zkfc.fencing.ShellCheck;
import org.zkfc.gate.Netfence;
import org.zkfc.health.QuorumStatus;
import org.zkfc.health.ServiceStatus;

/** {@code zkfc -check}, from the place of one member's sidecar. */
public final class Preflight {
  /** For one call. It is long, because the first of a kind also loads its classes. */
  static final Duration PATIENCE = Duration.ofSeconds(10);

  private final Setup setup;
  private final Member self;
  private final Terminal terminal;
  private final Findings findings;
  private final Takeovers takeovers;

  private Preflight(Setup setup, Member self, Terminal terminal) {
    this.setup = setup;
    this.self = self;
    this.terminal = terminal;
    this.findings = new Findings(terminal);
    this.takeovers = new Takeovers(setup.members(), findings);
  }

  /** Returns the exit code: 1 if a check failed, else 0. */
  public static int run(Setup setup, Member self, Terminal terminal) throws InterruptedException {
    try {
      return new Preflight(setup, self, terminal).run();
    } catch (InterruptedIOException e) {
      throw new InterruptedException(e.getMessage());
    }
  }

  private int run() throws InterruptedIOException, InterruptedException {
    String ids = String.join(", ", Members.ids(setup));
    findings.ok(
        "configuration",
        "cluster %s has the members %s, and this is %s".formatted(setup.cluster(), ids, self.id()));
    ClusterView view = new ZooKeeperChecks(setup.zookeeper(), findings).run();
    MemberChecks members = new MemberChecks(setup, self, findings);
    FenceChecks fences = new FenceChecks(setup, self, findings);
    Map<String, ServiceStatus> services = members.services(takeovers);
    members.sidecars(view);
    ServiceStatus own = services.get(self.id());
    Grip grip = own == null ? Grip.UNKNOWN : new ProcessCheck(self, findings).run(own);
    Set<Reach> methods = fences.methods();
    NetfenceCheck.Proof gate = NetfenceCheck.run(setup, self, services.keySet(), findings);
    FloatingIpCheck.run(self, findings);
    checkHook();
    takeovers.conclude();

    terminal.print("");
    terminal.print(findings.tally(), findings.failed() ? Tone.BAD : Tone.GOOD);
    terminal.print("");
    terminal.print("With a healthy standby and every sidecar running, this set-up survives:");
    verdicts(services, grip, methods, gate)
        .forEach(line -> terminal.print("  " + line, tone(line)));
    return findings.failed() ? 1 : 0;
  }

  private List<String> verdicts(
      Map<String, ServiceStatus> services,
      Grip grip,
      Set<Reach> methods,
      NetfenceCheck.Proof gate) {
    if (setup.members().stream().filter(member -> member.priority() > 0).count() < 2) {
      return List.of("any fault: no, because only one member can be elected. Add another.");
    }
    if (grip == Grip.UNKNOWN || gate == NetfenceCheck.Proof.UNKNOWN) {
      return List.of("unknown, because this check could not try the service. See the lines above.");
    }
    QuorumStatus quorum =
        services.values().stream()
            .map(ServiceStatus::quorum)
            .filter(Objects::nonNull)
            .findAny()
            .orElse(null);
    if (quorum != null) {
      return takeovers.qualify(Survival.byQuorum(Members.ids(setup), quorum.minCopies()));
    }
    boolean leased =
        self.service().traits().addressIsTheRole()
            || gate == NetfenceCheck.Proof.YES
            || services.values().stream().allMatch(status -> status.clock() != null);
    Survival survival =
        new Survival(
            self.service().traits(),
            leased,
            grip,
            methods,
            self.fencer().kills(),
            self.fencer().selfFences());
    boolean listed = self.service().ability(Netfence.class).isPresent();
    return takeovers.qualify(
        survival.lines().stream()
            .map(
                line ->
                    listed ? line.replace(Survival.ADD_NETFENCE, " Mend netfence, or add") : line)
            .toList());
  }

  private static Tone tone(String verdict) {
    if (verdict.contains(": no, ")) {
      return Tone.BAD;
    }
    return verdict.contains(": yes") && !verdict.contains(": yes, if") ? Tone.PLAIN : Tone.DOUBTFUL;
  }

  private void checkHook() throws InterruptedException {
    Hook hook = setup.hook();
    if (hook != null) {
      try {
        findings.ok("hook", ShellCheck.of(hook.command(), Map.of(), PATIENCE).finding());
      } catch (FenceException e) {
        findings.fail("hook", String.valueOf(e.getMessage()));
      }
    }
  }
}
