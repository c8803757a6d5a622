package org.zkfc.check;

import java.io.IOException;
import org.zkfc.address.Cidr;
import org.zkfc.address.Listening;
import org.zkfc.config.Member;
import org.zkfc.gate.Nft;
import org.zkfc.health.HAService.HoldsAddress;
import org.zkfc.status.PeerClient;

/** Tries whether this host could hold the floating IP, and its service answer on it. */
final class FloatingIpCheck {
  private static final String SUBJECT = "floating IP";

  private FloatingIpCheck() {}

  static void run(Member self, Findings findings) {
    HoldsAddress address = self.service().ability(HoldsAddress.class).orElse(null);
    if (address == null) {
      return;
    }
    String evidence = "this host can hold " + address + ", and the lease binds it";
    try {
      address.tryAddress(Preflight.PATIENCE);
    } catch (IOException e) {
      if (!(e instanceof Nft.NotPermitted) || !sidecarHas(self, address)) {
        findings.fail(SUBJECT, "this check cannot hold " + address + ": " + e.getMessage());
        return;
      }
      evidence =
          "the running sidecar can hold " + address + "; for a trial, run this check as root";
    }
    String deaf = self.service().ability(Listening.class).map(Listening::trouble).orElse(null);
    if (deaf == null) {
      findings.ok(SUBJECT, evidence);
    } else {
      findings.fail(SUBJECT, "the service of %s: %s.".formatted(self.id(), deaf));
    }
  }

  /** It made the same trial when it started. */
  private static boolean sidecarHas(Member self, HoldsAddress address) {
    try {
      return address
          .toString()
          .equals(PeerClient.settings(self, Preflight.PATIENCE).settings().get(Cidr.KEY));
    } catch (IOException notRunning) {
      return false;
    }
  }
}
