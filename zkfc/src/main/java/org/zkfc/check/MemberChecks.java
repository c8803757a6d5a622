package org.zkfc.check;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.zkfc.admin.Inquiry;
import org.zkfc.config.Addresses;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.elector.client.ClusterView;
import org.zkfc.health.Finding;
import org.zkfc.health.PeerService.Checks;
import org.zkfc.health.ServiceRefusedException;
import org.zkfc.health.ServiceStatus;
import org.zkfc.health.Upstream;
import org.zkfc.status.PeerClient;
import org.zkfc.status.SharedSettings;
import org.zkfc.status.Words;

/** Checks each member's service, its sidecar, and the settings that the sidecar runs with. */
final class MemberChecks {
  private final Setup setup;
  private final Member self;
  private final Findings findings;
  private final List<Questions> asked = new ArrayList<>();

  /**
   * @param service null if only its own host can ask it
   */
  private record Questions(
      Member member,
      @Nullable Inquiry<ServiceStatus> service,
      Inquiry<List<Finding>> details,
      Inquiry<StatusReport> sidecar,
      Inquiry<SharedSettings> settings) {}

  /** Starts to ask. */
  MemberChecks(Setup setup, Member self, Findings findings) {
    this.setup = setup;
    this.self = self;
    this.findings = findings;
    Duration hungAfter = setup.timing().healthTimeout();
    Duration timeout = Collections.max(List.of(hungAfter, Preflight.PATIENCE));
    List<Upstream> all =
        setup.members().stream().map(member -> new Upstream(member.id(), member.uri())).toList();
    for (Member member : setup.members()) {
      boolean local = member.equals(self);
      boolean reachable = local || member.service().traits().reachableByPeers();
      Checks checks = member.service().ability(Checks.class).orElse(null);
      asked.add(
          new Questions(
              member,
              reachable ? new Inquiry<>(() -> member.service().status(timeout)) : null,
              new Inquiry<>(
                  () ->
                      reachable && checks != null
                          ? checks.check(all, local, hungAfter, timeout)
                          : List.of()),
              new Inquiry<>(() -> PeerClient.ask(member, false, Preflight.PATIENCE)),
              new Inquiry<>(() -> PeerClient.settings(member, Preflight.PATIENCE))));
    }
  }

  /** Returns the answers of the services that gave one, by member. */
  Map<String, ServiceStatus> services(Takeovers takeovers) throws InterruptedIOException {
    Map<String, ServiceStatus> answers = new LinkedHashMap<>();
    for (Questions questions : asked) {
      ServiceStatus status = service(questions);
      if (status != null) {
        answers.put(questions.member().id(), status);
        describe(questions.member(), status);
      }
    }
    boolean led = answers.values().stream().anyMatch(status -> status.role().mayAct());
    for (Questions questions : asked) {
      Member member = questions.member();
      ServiceStatus status = answers.get(member.id());
      StatusReport sidecar = questions.sidecar().answer();
      if (status != null) {
        takeovers.judge(member, status, details(questions), sidecar, led);
      }
      if (sidecar != null) {
        takeovers.hear(member, sidecar);
      }
    }
    takeovers.compare(answers);
    return answers;
  }

  private static List<Finding> details(Questions questions) throws InterruptedIOException {
    List<Finding> details = questions.details().answer();
    if (details != null) {
      return details;
    }
    if (turnedAway(questions)) {
      // The sidecar tries the same over the connections that it keeps, and says what fails.
      return List.of();
    }
    String failure = questions.details().failure();
    return List.of(
        new Finding(Finding.Kind.OBSTACLE, "what a failover needs cannot be tried: " + failure));
  }

  /** Whether the service answers its sidecar, and not this command. */
  private static boolean turnedAway(Questions questions) throws InterruptedIOException {
    StatusReport report = questions.sidecar().answer();
    Inquiry<ServiceStatus> direct = questions.service();
    return direct != null && direct.answer() == null && report != null && report.service() != null;
  }

  private @Nullable ServiceStatus service(Questions questions) throws InterruptedIOException {
    Member member = questions.member();
    String subject = "service " + member.id();
    Inquiry<ServiceStatus> direct = questions.service();
    if (direct != null && direct.answer() != null) {
      return direct.answer();
    }
    StatusReport report = questions.sidecar().answer();
    ServiceStatus polled = report == null ? null : report.service();
    if (direct != null) {
      findings.fail(subject, whyNoStatus(member, direct, polled));
    } else if (report == null) {
      findings.warn(subject, "only its own host can ask it. Run zkfc -check there.");
    } else if (polled == null) {
      findings.fail(
          subject, Words.sentence("its sidecar says: " + report.reason()) + " Start or mend it.");
    }
    return polled;
  }

  private static String whyNoStatus(
      Member member, Inquiry<ServiceStatus> direct, @Nullable ServiceStatus polled)
      throws InterruptedIOException {
    if (direct.failedWith(ServiceRefusedException.class)) {
      return "%s is running, but turns this check away: %s"
          .formatted(member.uri(), direct.failure());
    }
    String silent = "no status from %s (%s)".formatted(member.uri(), direct.failure());
    if (polled == null) {
      return silent + ". Start it, or correct its address or credentials.";
    }
    return polled.detail().isEmpty()
        ? silent
            + ", though it answers its sidecar. Open its port to this host, or correct the address or credentials here."
        : silent + ", though it answers its sidecar, and says: " + polled.detail();
  }

  private void describe(Member member, ServiceStatus status) {
    String subject = "service " + member.id();
    String state = member.uri() + " is " + status.role().label();
    if (status.healthy()) {
      String lease = status.clock() == null ? "" : ", and enforces the lease";
      findings.ok(subject, state + " and healthy" + lease);
    } else if (status.role().mayAct()) {
      findings.fail(subject, state + " and unhealthy: " + status.detail());
    } else {
      findings.fail(
          subject, member.uri() + " is unhealthy, so it cannot be elected: " + status.detail());
    }
  }

  /**
   * @param view null if ZooKeeper cannot be read
   */
  void sidecars(@Nullable ClusterView view) throws InterruptedIOException {
    for (Questions questions : asked) {
      Member member = questions.member();
      String subject = "sidecar " + member.id();
      String address = Addresses.text(member.controller());
      Inquiry<StatusReport> sidecar = questions.sidecar();
      StatusReport report = sidecar.answer();
      if (report != null) {
        if (ReasonCode.blocks(report.code())) {
          findings.fail(subject, address + " answers: " + report.reason());
        } else if (report.zookeeper()) {
          findings.ok(subject, address + " answers: " + report.reason());
        } else {
          findings.fail(
              subject,
              "%s cannot use ZooKeeper (%s). Run zkfc -check on its host."
                  .formatted(address, report.reason()));
        }
        compareSettings(member, questions.settings());
      } else if (view != null && view.members().containsKey(member.id())) {
        findings.fail(
            subject,
            "it is registered in ZooKeeper, but gives no status at %s. Open that port to this host, or correct its controller or bind address."
                .formatted(sidecar.failure()));
      } else if (!sidecar.failedWith(ConnectException.class)) {
        findings.fail(
            subject,
            "no status at %s. Open that port and keep it free, or correct its controller address."
                .formatted(sidecar.failure()));
      } else if (!member.equals(self) || canListen(subject)) {
        findings.warn(
            subject,
            "it is not running at %s. Start it, and check again to compare its settings."
                .formatted(address));
      }
    }
  }

  /** On another port, since taking the real one could keep a sidecar from starting. */
  private boolean canListen(String subject) {
    String host = self.bind().getHostString();
    try (Socket socket = new Socket()) {
      socket.bind(new InetSocketAddress(host, 0));
      return true;
    } catch (IOException e) {
      findings.fail(
          subject,
          "this host cannot listen on %s (%s). Correct --id, or this member's bind address."
              .formatted(host, e.getMessage()));
      return false;
    }
  }

  private void compareSettings(Member member, Inquiry<SharedSettings> trial)
      throws InterruptedIOException {
    String subject = "settings " + member.id();
    SharedSettings theirs = trial.answer();
    if (theirs == null) {
      findings.warn(subject, "they cannot be read at " + trial.failure() + ". Check again.");
      return;
    }
    List<String> differences = new ArrayList<>();
    SharedSettings.of(setup)
        .settings()
        .forEach(
            (key, here) -> {
              // A key that only one side has is a member, which shows in the list of members.
              String there = theirs.settings().getOrDefault(key, here);
              if (!there.equals(here)) {
                differences.add("%s is %s there and %s here".formatted(key, there, here));
              }
            });
    if (differences.isEmpty() && theirs.reloadRefused()) {
      findings.fail(subject, "it refused its file at its last reload. haadmin -reload says why.");
    } else if (differences.isEmpty()) {
      findings.ok(subject, "it runs with the same settings");
    } else {
      findings.fail(
          subject,
          String.join("; ", differences)
              + ". Give every member the same configuration, and run haadmin -reload, which names any key that needs a restart.");
    }
  }
}
