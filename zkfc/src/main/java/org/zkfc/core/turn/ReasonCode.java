package org.zkfc.core.turn;

import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;

/** Every kind of reason, with its sentence. */
public enum ReasonCode {
  // All is well.
  ACTIVE("active in epoch %d%s"),
  FOLLOWING("standby: %s is active%s"),
  OBSERVING("observer: this member is neither elected nor demoted"),

  ACTIVE_WITHOUT_ZOOKEEPER("active in epoch %d, but there can be no failover: %s"),

  WRITES_WAIT("active in epoch %d, but writes wait for a standby (not replicating: %s)"),
  FEW_COPIES("active in epoch %d, but writes are sure of only %d of %d copies (%s)"),
  // An active that ails.
  SEEKING_SUCCESSOR("%s; seeing whether to fail over"),
  ACTIVE_DESPITE("still active, although %s; %s"),
  AWAITING_SUCCESSOR("not failing over, although %s; %s"),
  UNBLOCKED("ended what was blocking the service of %s, in place of a failover"),
  // Waiting as a standby.
  NOT_REPLICATING("standby: %s is active, but this member is not replicating: %s"),
  ACTIVE_UNLISTED(
      "standby: %s is active, but cannot be followed as it %s; make the files agree, and reload"),
  DRAINED("drained: not elected until haadmin -undrain %s%s"),
  CHECKING_TERM("asking the other members whether ZooKeeper's state is current"),
  HOLDER_RECONNECTING(
      "standby: %s is active, and its sidecar has restarted and has yet to reach ZooKeeper"),
  HOLDER_SPARED(
      "standby: the sidecar of %s is silent, but its service may be working, and is left alone as %s; start that sidecar, or run haadmin -failover %s --forceactive"),
  DISCARDED(
      "rejoins, and discards %d of its position (%d to %d of epoch %d; bytes, for Redis): writes that the active never received"),
  DISCARDED_ALL("rejoins, and discards its own data (%s), which is unrelated to the active's"),
  SET_ASIDE("rejoins, and sets aside %s"),
  STARTING("starting: waiting for the first answer of the service"),
  NO_ZOOKEEPER("cannot take over: %s"),
  REGISTERING("registering in ZooKeeper"),
  ID_IN_USE(
      "the id %s is in use by the sidecar at %s; stop that one, or start this one with its own --id"),
  STOCK_LOCK(
      "standby: a stock Hadoop controller holds the lock for %s; if none runs, delete %s/ActiveStandbyElectorLock"),
  STANDING_BY("making sure that the service is standby"),
  HOLDER_BUSY("standby: %s is taking over"),
  HOLDER_LATE("standby: %s has stopped renewing; waiting for its lease to run out"),
  PREFERRED_FIRST("standby: waiting for %s to take over"),
  PAUSED("paused: nothing is promoted, demoted or fenced until haadmin -resume"),
  UNFIT("cannot be active: %s"),
  AILING("cannot be active: %s"),
  BACKING_OFF("holding back so that others go first, after: %s"),
  STALE(
      "not eligible: it has %s, and a successor needs %s, which %s had; bring that member back if it still has that, or accept the loss with haadmin -failover %s --forceactive, or with the member that has more"),

  // With no term.
  ASKING_EVERYONE("ZooKeeper does not say who is active in %s; waiting to hear from %s"),
  FOUNDING("starting the record in ZooKeeper afresh, at epoch %d"),
  SURVEYING("ZooKeeper does not say who is active in %s, so any member may be; waiting %s%s"),
  AWAITING_ADOPTION(
      "ZooKeeper does not say who is active in %s; the service of %s is, and its own sidecar must take charge of it"),
  NOT_ADOPTED(
      "%s is active and is left as it is, but there can be no failover until its sidecar can take charge of it: %s"),
  DIVERGED(
      "not electing: the members hold unrelated data (%s); choose the one to keep with haadmin -failover ID --forceactive, which erases the others'"),
  FIRST_TERM("the cluster is new, or its state in ZooKeeper was lost"),

  // Taking over.
  CLAIMING("claiming epoch %d"),
  ASKING_TO_STEP_DOWN("not promoting yet: asking %s to step down, before any fencing"),
  AWAITING_RELEASE(
      "not promoting: %s may be active, and is not fenced when nothing is known of it (%s); start it, or if it is down run haadmin -confirmFenced %1$s"),
  AWAITING_LEASE("not promoting yet: waiting for the lease of %s to run out, which fences it"),
  AWAITING_ADDRESS("not promoting yet: the floating IP may still answer on %s"),
  FENCING("not promoting yet: fencing %s with %s"),
  FENCE_FAILED(
      "not promoting: %s may still be active and could not be fenced (%s); make sure that it is down, then run haadmin -confirmFenced %1$s"),
  SUSPECT_UNKNOWN(
      "not promoting: %s may still be active, and cannot be fenced as it %s; make sure that it is down, then run haadmin -confirmFenced %1$s"),
  COMPARING("comparing positions with the other candidates"),
  COPYING(
      "not promoting yet: copying writes that only %s has, up to %s; to do without them, run haadmin -failover %s --forceactive"),
  DETACHING("not promoting yet: waiting for %s to stop replicating, and to report a position"),
  TOO_FEW_COPIES(
      "not promoting: acknowledged writes may be only on members that have not reported; waiting for %s, with its sidecar; or accept the loss with haadmin -failover %s --forceactive"),
  TOO_FEW_MEMBERS(
      "not promoting: a write needs %d members; start more of them, with their sidecars (missing: %s)"),
  FORCED("an operator forces the promotion of %s, although %s; acknowledged writes may be lost"),
  SOURCE_UNLISTED(
      "not promoting: %s has writes that cannot be copied, as it %s; make the files agree, and reload"),
  CHOSEN("an operator chose %s"),
  UNRECORDED_ACTIVE("%s says that it is active, which ZooKeeper has no record of"),
  OUTRANKED("%s is the better candidate"),
  ACTIVATING("activating the service in epoch %d"),
  RECOVERING("the service is recovering%s"),

  // Proofs that a former active has stopped.
  STOOD_BY("released: the service of %s acknowledged standby"),
  EXITED("released: the process of %s exited"),
  KILLED("released: the process of %s was killed by its sidecar"),
  RELEASED("released: the sidecar of %s says so"),
  LEASE_EXPIRED("lease expired: %s enforces the lease"),
  STEPPED_DOWN("stepped down: the service of %s acknowledged standby in epoch %d"),
  DETACHED("detached: without %s, the old active can acknowledge nothing"),
  FENCED("fenced: %s, by %s"),
  SELF_FENCED("selffence: the sidecar of %s is trusted to have demoted it"),
  STORAGE("storage: %s could not be fenced, but the store rejects its writes"),
  CONFIRMED("confirmed: an operator said that %s is down"),

  // Giving up the role.
  SERVICE_SILENT("the service of %s is not responding: %s"),
  SERVICE_UNHEALTHY("the service of %s is unhealthy: %s"),
  LOCKED_OUT("the service of %s is running, but does not let its sidecar in: %s"),
  SERVICE_RESTARTED("the service of %s was restarted"),
  SERVICE_DEMOTED("the service of %s became %s without being told to by its sidecar%s"),
  GRANTS_REFUSED("the service of %s says that it is active, but refuses its lease"),
  LEASE_LOST("%s reached neither ZooKeeper nor every member, so its lease ran out"),
  HOLDER_SILENT("the sidecar of %s stopped renewing its lease"),
  RETAKEN("nobody was active, and %s was the last to try"),
  SIDECAR_RESTARTED("the sidecar of %s lost track of its takeover, and starts over"),
  ACTIVATION_FAILED("the activation of %s failed: %s"),
  TIMED_OUT("%s did not finish %s within %d ms"),
  STRAY_BREADCRUMB("a stock Hadoop controller has made %s active"),
  DEPOSED("%s has been replaced, and its epoch %d is over"),
  HANDOVER("an operator ordered a handover from %s to %s"),
  HANDOVER_FAILED("the handover to %s failed: %s"),
  CEDED("%s was asked to give up the active role"),
  STOPPING("the sidecar of %s was asked to stop"),
  HANDING_OVER("active, and waiting for %s to be ready to take over"),
  DRAINING("stepped down; waiting for %s to receive the last writes"),
  PAUSED_DESPITE("paused, so not failing over although %s; run haadmin -resume"),
  RELEASING("stepping down, because %s"),
  KILLING("killing the service, which is not known to have stopped (%s)"),
  RESIGNING("leaving the election, because %s"),

  // The end.
  LEFT_ACTIVE("stopping, and leaving the service active for the next sidecar: %s"),
  STOPPED("stopped"),
  CONTROL_FAILED("the control loop failed: %s"),
  MONITOR_FAILED("the health monitor failed: %s");

  /** Services' and commands' words end up in znodes, so a reason has a size limit. */
  private static final int MAX_CHARS = 500;

  private static final Set<ReasonCode> ALARMING =
      EnumSet.of(
          ACTIVE_WITHOUT_ZOOKEEPER,
          WRITES_WAIT,
          FEW_COPIES,
          TOO_FEW_COPIES,
          TOO_FEW_MEMBERS,
          FORCED,
          ACTIVE_DESPITE,
          AWAITING_SUCCESSOR,
          UNBLOCKED,
          NOT_REPLICATING,
          ACTIVE_UNLISTED,
          SOURCE_UNLISTED,
          HOLDER_SPARED,
          DISCARDED,
          DISCARDED_ALL,
          SET_ASIDE,
          NOT_ADOPTED,
          DIVERGED,
          NO_ZOOKEEPER,
          ID_IN_USE,
          HOLDER_LATE,
          AILING,
          STALE,
          SURVEYING,
          AWAITING_RELEASE,
          FENCING,
          KILLING,
          FENCE_FAILED,
          SUSPECT_UNKNOWN,
          DEPOSED,
          HANDOVER_FAILED,
          PAUSED_DESPITE,
          BACKING_OFF);

  private static final Set<ReasonCode> BLOCKING =
      EnumSet.of(
          STALE,
          TOO_FEW_COPIES,
          TOO_FEW_MEMBERS,
          SURVEYING,
          NOT_ADOPTED,
          DIVERGED,
          FENCE_FAILED,
          SUSPECT_UNKNOWN,
          HOLDER_RECONNECTING,
          HOLDER_SPARED);

  private final String template;

  ReasonCode(String template) {
    this.template = template;
  }

  /** Whether an operator should know of it even when not looking. */
  public boolean alarming() {
    return ALARMING.contains(this);
  }

  /**
   * Whether this {@link StatusReport#code} means that no election will end unless something is
   * done.
   */
  public static boolean blocks(String code) {
    return BLOCKING.stream().anyMatch(why -> why.name().equals(code));
  }

  /** One bounded line, whatever the values hold. */
  public Reason with(Object... values) {
    Object[] shown = values.clone();
    for (int i = 0; i < shown.length; i++) {
      if (shown[i] instanceof String words) {
        shown[i] = oneLine(words, MAX_CHARS * 2 / 3);
      }
    }
    return new Reason(this, oneLine(String.format(Locale.ROOT, template, shown), MAX_CHARS));
  }

  private static String oneLine(String words, int limit) {
    String cut = words.length() > limit ? words.substring(0, limit) + "..." : words;
    StringBuilder line = new StringBuilder(cut.length());
    for (int i = 0; i < cut.length(); i = cut.offsetByCodePoints(i, 1)) {
      int c = cut.codePointAt(i);
      // Half a surrogate pair would not come back from a znode as it was written.
      boolean half = Character.getType(c) == Character.SURROGATE;
      line.appendCodePoint(
          half || Character.isISOControl(c) || c == '\u2028' || c == '\u2029' ? ' ' : c);
    }
    return line.toString();
  }
}
