package org.zkfc.metrics;

import java.util.List;
import java.util.Locale;

/** Every metric, with its help text and the names of its labels. */
public enum Figure {
  ROLE("1 for the role that this member's service reports, and 0 for the others.", "role"),
  ACTIVE("1 if clients belong at this member, as /active says."),
  HEALTHY("1 if this member's service answers and says that it is well."),
  HINDERED("1 if this member's service is healthy, but is not ready or could not change its role."),
  PAUSED("1 if an operator has paused automatic failover."),
  DRAINED("1 if an operator has drained this member."),
  DRAINED_MEMBERS("Members that an operator has drained."),
  RELOAD_REFUSED("1 if this sidecar refused its configuration at its last reload."),
  SETTINGS_DIFFERING("Keys on which the sidecars that answer this one disagree."),
  EPOCH("The newest epoch that this sidecar has read or won."),
  ZOOKEEPER_CONNECTED("1 if this sidecar can use ZooKeeper."),
  ELIGIBLE_STANDBY(
      "1 if this member could take over now: it is fit, and its data is fresh enough."),
  FIT_STANDBYS("Members whose sidecars tell this one that they could take over now."),
  NO_ACTIVE_SECONDS("For how long this sidecar has known of no active; 0 while there is one."),
  DOWNTIME_SECONDS_TOTAL("All the time in which this sidecar has known of no active."),
  PROBE_DURATION_SECONDS("How long the last 256 polls of the local service took."),
  ZOOKEEPER_DURATION_SECONDS("How long ZooKeeper took to answer the last 256 calls.", "call"),
  FAILOVERS_TOTAL("Failovers to this member, by why the former active left.", "cause"),
  FAILOVER_DURATION_SECONDS("How long the last 256 failovers to this member took."),
  FAILOVER_PHASE_SECONDS("How long each phase of those failovers took.", "phase"),
  TAKEOVERS_ABANDONED_TOTAL("Times that this member gave up before its service was active."),
  FENCE_ATTEMPTS_TOTAL("Fence methods that this sidecar has run.", "method", "outcome"),
  SENTINEL_CLIENTS("Connections to this sidecar's Sentinel port."),
  HOOK_RUNS_TOTAL("Runs of the hook command.", "outcome");

  private final String help;
  private final String labels;

  Figure(String help, String... labels) {
    this.help = help;
    this.labels = String.join(" ", labels);
  }

  /** Its name in the registry. Dropwizard has no labels, so their values follow after dots. */
  public String named(String... values) {
    StringBuilder name = new StringBuilder("zkfc_" + name().toLowerCase(Locale.ROOT));
    for (String value : values) {
      name.append('.').append(value.replaceAll("\\W", "_"));
    }
    return name.toString();
  }

  String help() {
    return help;
  }

  List<String> labels() {
    return labels.isEmpty() ? List.of() : List.of(labels.split(" ", -1));
  }
}
