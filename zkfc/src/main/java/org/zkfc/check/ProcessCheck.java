package org.zkfc.check;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.Member;
import org.zkfc.fencing.Command;
import org.zkfc.gate.Netfence;
import org.zkfc.health.LockedOutException;
import org.zkfc.health.Processes;
import org.zkfc.health.ServiceStatus;

/** Checks what this host's sidecar could do to its own service's process. */
final class ProcessCheck {
  /** What the sidecar can do with that process. */
  enum Grip {
    /** This command cannot try it. */
    UNKNOWN,
    NONE,
    SEES,
    KILLS
  }

  private final String user = Processes.ownUser();
  private final Member self;
  private final Findings findings;
  private final String subject;

  ProcessCheck(Member self, Findings findings) {
    this.self = self;
    this.findings = findings;
    subject = "process " + self.id();
  }

  Grip run(ServiceStatus status) throws InterruptedException {
    if (self.service().traits().addressIsTheRole()) {
      return Grip.NONE; // It is the address that is stopped, never the process.
    }
    String sidecar = userAt(self.bind());
    if (sidecar != null && !sidecar.equals(user)) {
      besideAnotherUsersSidecar(sidecar);
      return Grip.UNKNOWN;
    }
    return self.service().traits().scripted() && portIsClosed() ? idle(status) : running();
  }

  /** A script gives a status for a program that does not run. */
  private Grip idle(ServiceStatus status) {
    String closed = "nothing listens on port " + self.service().address().getPort();
    if (!status.role().mayAct() || !status.healthy()) {
      findings.ok(subject, closed + " now, so there is no process to try");
      return self.fencer().kills() ? Grip.KILLS : Grip.SEES;
    }
    if (!fencesByPort()) {
      findings.ok(subject, closed + ", so script.status alone says whether the service works");
      return Grip.NONE;
    }
    hinders(
        "script.status says active and healthy, but "
            + closed
            + ". Have it look at the program, or correct the port in this member's service.");
    return Grip.NONE;
  }

  /** Otherwise the service need have no port, as a mount or a link has none. */
  private boolean fencesByPort() {
    return self.fencer().kills()
        || self.fencer().methodNames().contains("sshfence")
        || self.service().ability(Netfence.class).isPresent();
  }

  private Grip running() throws InterruptedException {
    String pids;
    try {
      pids =
          Processes.of(self.service(), Preflight.PATIENCE).stream()
              .map(String::valueOf)
              .collect(joining(" "));
    } catch (IOException e) {
      if (e.getCause() instanceof LockedOutException) {
        findings.warn(subject, "it cannot be tried now: " + e.getMessage());
        return Grip.UNKNOWN;
      }
      hinders(
          "user %s cannot identify the service's process, to kill it or see it exit: %s."
              .formatted(user, e.getMessage()));
      return Grip.NONE;
    }
    if (!self.fencer().kills()) {
      findings.ok(subject, "user %s can see process %s; kill is not listed".formatted(user, pids));
      return Grip.SEES;
    }
    if (maySignal(pids)) {
      findings.ok(subject, "user %s can see and kill process %s".formatted(user, pids));
      return Grip.KILLS;
    }
    findings.fail(
        subject,
        "user %s may not kill process %s. Run the sidecar as user %s."
            .formatted(user, pids, userAt(self.service().address())));
    return Grip.SEES;
  }

  /** What this command may do says little of a sidecar that runs as somebody else. */
  private void besideAnotherUsersSidecar(String sidecar) {
    String service = userAt(self.service().address());
    if (service == null || service.equals(sidecar) || sidecar.equals("root")) {
      findings.warn(
          subject,
          "this check runs as %s, but the sidecar as %s. Check again with sudo -u %s."
              .formatted(user, sidecar, sidecar));
    } else {
      hinders(
          "the sidecar runs as %s, so it cannot kill a process of %s. Run it as user %s."
              .formatted(sidecar, service, service));
    }
  }

  private void hinders(String text) {
    if (self.fencer().kills()) {
      findings.fail(subject, text);
    } else {
      findings.warn(subject, text);
    }
  }

  private boolean portIsClosed() {
    try {
      return Processes.userAt(self.service().address()) == null;
    } catch (IOException notOfThisHost) {
      return false;
    }
  }

  private static @Nullable String userAt(InetSocketAddress address) {
    try {
      return Processes.userAt(address);
    } catch (IOException notOfThisHost) {
      return null;
    }
  }

  private static boolean maySignal(String pids) throws InterruptedException {
    Command signalZero =
        Command.shell("for pid in $pids; do kill -0 \"$pid\"; done", Map.of("pids", pids));
    try {
      return signalZero.run(Preflight.PATIENCE).status() == 0;
    } catch (IOException | TimeoutException e) {
      return false;
    }
  }
}
