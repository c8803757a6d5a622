package org.zkfc.config;

import java.util.List;
import java.util.regex.Pattern;
import org.zkfc.fencing.AgentOptions;

/** The keys that a properties file and a Hadoop configuration both take. */
public final class CommonKeys {
  public static final Pattern FENCE_METHOD = Pattern.compile("fencing\\.(0|[1-9][0-9]{0,3})");

  /** The start of a {@code fencing.N} that names a fence agent. */
  public static final Pattern AGENT_METHOD = Pattern.compile("agent\\s*(\\(|$)");

  /** Its groups are the member, which is null for all, and the option. */
  public static final Pattern AGENT_OPTION =
      Pattern.compile("(?:fencing\\.agent|member\\.(.+)\\.fencing)\\.(" + AgentOptions.NAME + ")");

  public static final List<String> FIXED =
      List.of(
          "zookeeper.connect",
          "zookeeper.parent",
          "zookeeper.session-timeout",
          "zookeeper.auth",
          "zookeeper.acl",
          "hook.command",
          "hook.timeout",
          "health.interval",
          "health.timeout",
          "election.lease",
          "election.max-lag",
          "transition.timeout",
          "transition.step-down-timeout",
          "fencing.ssh.key",
          "fencing.ssh.connect-timeout",
          "fencing.grace",
          "fencing.timeout");

  private CommonKeys() {}
}
