package org.zkfc.controller;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.zkfc.config.Addresses;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.core.turn.ControllerConfig;

/** Takes from a configuration what the decisions need. */
final class ControllerConfigs {
  private ControllerConfigs() {}

  static ControllerConfig of(Setup setup, Member self) {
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
        Long.toHexString(ThreadLocalRandom.current().nextLong()),
        place(self),
        setup.zookeeper().layout().base(),
        priorities,
        addresses,
        setup.timing(),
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
