package org.zkfc.controller;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.Addresses;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.core.turn.ControllerConfig;
import org.zkfc.core.turn.Timing;
import org.zkfc.elector.Candidacy;

/** Takes from each configuration of one run what the decisions need. */
final class ControllerConfigs {
  private static final Logger LOG = LogManager.getLogger(ControllerConfigs.class);

  private final String id;
  private final String incarnation = Long.toHexString(ThreadLocalRandom.current().nextLong());
  private final String place;

  /** The session timeout of the first connection; null until there has been one. */
  private @Nullable Duration grantedSession;

  ControllerConfigs(Member self) {
    id = self.id();
    place = place(self);
  }

  /** Notes the first session timeout that ZooKeeper grants. True if that changes the times. */
  boolean granted(Duration session, Setup setup) {
    if (grantedSession != null) {
      return false;
    }
    grantedSession = session;
    Timing timing = timing(setup);
    if (timing.equals(setup.timing())) {
      return false;
    }
    LOG.info(
        "ZooKeeper grants another session timeout than was asked for, so the lease is {} ms and the health timeout {} ms",
        timing.lease().toMillis(),
        timing.healthTimeout().toMillis());
    return true;
  }

  Timing timing(Setup setup) {
    return grantedSession == null ? setup.timing() : setup.timingFor().apply(grantedSession);
  }

  Candidacy candidacy(Setup setup) {
    List<String> members = setup.members().stream().map(Member::id).toList();
    return new Candidacy(setup.zookeeper().layout(), setup.zookeeper().names(), members, id, place);
  }

  ControllerConfig of(Setup setup) {
    Member self = setup.member(id).orElseThrow();
    Map<String, Integer> priorities = new HashMap<>();
    Map<String, String> addresses = new HashMap<>();
    Map<String, List<String>> fenceMethods = new HashMap<>();
    for (Member member : setup.members()) {
      priorities.put(member.id(), member.priority());
      addresses.put(member.id(), Addresses.text(member.service().address()));
      fenceMethods.put(member.id(), member.fencer().methodNames());
    }
    return new ControllerConfig(
        self.id(),
        incarnation,
        place,
        setup.zookeeper().layout().base(),
        priorities,
        addresses,
        timing(setup),
        self.service().traits(),
        fenceMethods,
        self.fencer().kills(),
        self.fencer().selfFences());
  }

  /** Two runs in the same place cannot be alive at once, as only one can bind the status port. */
  private static String place(Member self) {
    InetSocketAddress bind = self.bind();
    String address = bind.getHostString() + ":" + bind.getPort();
    try {
      return address + " on " + Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
    } catch (IOException e) {
      return address;
    }
  }
}
