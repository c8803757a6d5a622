package org.zkfc.status;

import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.elector.state.Suspect;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;

/** Tells "this member is not the active" from "its sidecar cannot say", for a load balancer. */
final class Doubt {
  private static final Set<String> LEAVING = Set.of("releasing", "draining", "resigning");

  private Doubt() {}

  /**
   * Whether a member that is not serving may yet be the active, for all that its sidecar knows: it
   * has just started, cannot read the term, or is about to take it up again.
   */
  static boolean mayBeActive(StatusReport report, @Nullable Term term) {
    ServiceStatus service = report.service();
    if ((service != null && service.role() != Role.ACTIVE)
        || LEAVING.contains(report.phase())
        || ReasonCode.PAUSED_DESPITE.name().equals(report.code())
        || (report.active() != null && !report.active().equals(report.id()))) {
      return false;
    }
    if (term == null) {
      return true;
    }
    Suspect own = term.suspect(report.id());
    return own != null
        && (service == null || own.presumed() || own.instance().equals(service.instance()));
  }
}
