package org.zkfc.controller;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.turn.ReasonCode;

/** The kinds of cause of a failover, as the metrics count them. */
enum Cause {
  NOT_RESPONDING(ReasonCode.SERVICE_SILENT),
  UNHEALTHY(ReasonCode.SERVICE_UNHEALTHY),
  RESTARTED(ReasonCode.SERVICE_RESTARTED),
  DEMOTED(ReasonCode.SERVICE_DEMOTED, ReasonCode.GRANTS_REFUSED),
  LEASE_LOST(ReasonCode.LEASE_LOST),
  SIDECAR_SILENT(ReasonCode.HOLDER_SILENT),
  TAKEOVER_FAILED(ReasonCode.ACTIVATION_FAILED, ReasonCode.HANDOVER_FAILED, ReasonCode.TIMED_OUT),
  HANDOVER(ReasonCode.HANDOVER, ReasonCode.CEDED),
  SHUTDOWN(ReasonCode.STOPPING),
  OTHER;

  @SuppressWarnings("ImmutableEnumChecker") // toList() gives an unmodifiable list
  private final List<String> codes;

  Cause(ReasonCode... codes) {
    this.codes = Arrays.stream(codes).map(ReasonCode::name).toList();
  }

  /** The code comes from another sidecar, so it may be missing or unknown. */
  static Cause of(@Nullable String code) {
    for (Cause cause : values()) {
      if (code != null && cause.codes.contains(code)) {
        return cause;
      }
    }
    return OTHER;
  }

  String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
