package org.zkfc.check;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.gate.GatedStatus;
import org.zkfc.gate.Netfence;
import org.zkfc.gate.Nft;
import org.zkfc.health.ServiceStatus;
import org.zkfc.status.PeerClient;

/** Tries netfence on this host, and says what it cannot stop. */
final class NetfenceCheck {
  private static final String SUBJECT = "netfence";

  /** Whether it is listed, works here, and misses no member's clients. The best comes first. */
  enum Proof {
    YES,
    UNKNOWN,
    NO
  }

  private NetfenceCheck() {}

  /**
   * Adds its findings.
   *
   * @param answering the members whose services gave a status
   */
  static Proof run(Setup setup, Member self, Set<String> answering, Findings findings)
      throws InterruptedException {
    Netfence own = self.service().ability(Netfence.class).orElse(null);
    if (own == null) {
      return Proof.NO;
    }
    String evidence = "a trial gate let a reply out during its lease, and none after";
    try {
      own.trial();
    } catch (IOException e) {
      if (!(e instanceof Nft.NotPermitted) || !sidecarHasGate(self)) {
        findings.fail(SUBJECT, e.getMessage() + ". The sidecar does not start without that.");
        return Proof.NO;
      }
      evidence = "the running sidecar has its gate; for a trial, run this check as root";
    }
    findings.ok(
        SUBJECT,
        "%s. It guards port %s, and cannot stop Unix sockets, shared disks or connections that the service opens"
            .formatted(evidence, Netfence.text(own.ports())));
    Proof worst = Proof.YES;
    for (Member member : setup.members()) {
      if (answering.contains(member.id())) {
        worst = Collections.max(List.of(worst, tight(member, member.equals(self), findings)));
      }
    }
    return worst;
  }

  private static boolean sidecarHasGate(Member self) {
    try {
      ServiceStatus polled = PeerClient.ask(self, false, Preflight.PATIENCE).service();
      return polled != null && (polled.clock() != null || GatedStatus.isOff(polled));
    } catch (IOException notRunning) {
      return false;
    }
  }

  private static Proof tight(Member member, boolean local, Findings findings) {
    Netfence netfence = member.service().ability(Netfence.class).orElseThrow();
    try {
      String leak = netfence.leak(local, Preflight.PATIENCE);
      if (leak != null) {
        findings.fail(SUBJECT, "it is no proof for %s: %s.".formatted(member.id(), leak));
      }
      return leak == null ? Proof.YES : Proof.NO;
    } catch (IOException e) {
      findings.warn(
          SUBJECT, "cannot tell whether it covers %s: %s".formatted(member.id(), e.getMessage()));
      return Proof.UNKNOWN;
    }
  }
}
