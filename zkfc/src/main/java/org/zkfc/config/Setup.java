package org.zkfc.config;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.turn.Timing;
import org.zkfc.elector.zookeeper.ZooKeeperSettings;

/**
 * A whole, checked configuration. It is the same on every member. A reload replaces it whole.
 *
 * @param timingFor the times that follow from the session timeout that ZooKeeper grants
 */
public record Setup(
    String cluster,
    ZooKeeperSettings zookeeper,
    List<Member> members,
    Timing timing,
    Function<Duration, Timing> timingFor,
    Duration healthInterval,
    @Nullable Hook hook,
    Fingerprint fingerprint) {

  /** With times that do not depend on ZooKeeper. */
  public Setup(
      String cluster,
      ZooKeeperSettings zookeeper,
      List<Member> members,
      Timing timing,
      Duration healthInterval,
      @Nullable Hook hook) {
    this(
        cluster,
        zookeeper,
        members,
        timing,
        granted -> timing,
        healthInterval,
        hook,
        Fingerprint.NONE);
  }

  public Setup withMembers(List<Member> others) {
    return new Setup(
        cluster, zookeeper, others, timing, timingFor, healthInterval, hook, fingerprint);
  }

  public Optional<Member> member(String id) {
    return members.stream().filter(member -> member.id().equals(id)).findFirst();
  }
}
