package org.zkfc.core.turn;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;

/**
 * The body of {@code /status}, for people and for peers.
 *
 * @param state the service's role, or {@code unknown}
 * @param epoch the newest epoch that this sidecar has read or won; 0 before it has read a term
 * @param active the member that the term names as active
 * @param code the name of the reason's {@link ReasonCode}
 * @param holding it holds {@code epoch} for its service, and its control loop is turning
 * @param waitMillis for this long it will not take the lease of {@code epoch} to have expired
 * @param unfit why it could not be made active, whatever its data; null if it could
 * @param candidate it could take over now
 * @param whyNotCandidate null if it is one, or holds the role
 * @param replicationFault why this standby is not keeping up with the active; null if it is
 * @param service the service's last answer; null if it gives none
 * @param version the sidecar's; null from one that is too old to tell
 */
public record StatusReport(
    String id,
    String state,
    boolean healthy,
    long epoch,
    @Nullable String active,
    String reason,
    String code,
    String phase,
    boolean paused,
    boolean zookeeper,
    boolean holding,
    long waitMillis,
    @Nullable String unfit,
    boolean candidate,
    @Nullable String whyNotCandidate,
    @Nullable String replicationFault,
    @Nullable ServiceStatus service,
    @Nullable String version) {

  public static final String UNKNOWN_ROLE = "unknown";
  public static final String OWN_VERSION =
      requireNonNullElse(
          StatusReport.class.getPackage().getImplementationVersion(), "(not packaged)");

  public StatusReport {
    requireNonNull(id, "id");
    requireNonNull(state, "state");
    requireNonNull(reason, "reason");
  }

  /** Whether clients belong here: with an active that ails too, so long as it has no successor. */
  public boolean serving() {
    boolean active = state.equals(Role.ACTIVE.label());
    boolean ailing =
        ReasonCode.ACTIVE_DESPITE.name().equals(code)
            || ReasonCode.SEEKING_SUCCESSOR.name().equals(code);
    boolean kept = ailing && (active || state.equals(UNKNOWN_ROLE));
    return holding && ((healthy && active) || kept);
  }

  /** A control loop that is not turning neither holds the role nor could take it. */
  public StatusReport at(boolean turning, long remainingMillis) {
    return new StatusReport(
        id,
        state,
        healthy,
        epoch,
        active,
        reason,
        code,
        phase,
        paused,
        zookeeper,
        holding && turning,
        remainingMillis,
        unfit,
        candidate && turning,
        candidate && !turning ? "its sidecar is stuck" : whyNotCandidate,
        replicationFault,
        service,
        version);
  }
}
