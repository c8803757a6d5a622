package org.zkfc.fencing;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * What fence methods need besides their argument.
 *
 * @param sshKeys empty for ssh's own
 * @param environment added to that of a shell method or an agent
 */
public record FenceSettings(
    List<Path> sshKeys,
    Duration sshConnectTimeout,
    Map<String, String> environment,
    AgentOptions agentOptions) {

  /** With no options for an agent. */
  public FenceSettings(
      List<Path> sshKeys, Duration sshConnectTimeout, Map<String, String> environment) {
    this(sshKeys, sshConnectTimeout, environment, new AgentOptions());
  }
}
