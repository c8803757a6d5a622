package org.zkfc.config;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.turn.Timing;
import org.zkfc.elector.zookeeper.ZooKeeperSettings;

/** A whole, checked configuration. It is the same on every member. */
public record Setup(
    String cluster,
    ZooKeeperSettings zookeeper,
    List<Member> members,
    Timing timing,
    Duration healthInterval,
    @Nullable Hook hook) {

  public Optional<Member> member(String id) {
    return members.stream().filter(member -> member.id().equals(id)).findFirst();
  }
}
