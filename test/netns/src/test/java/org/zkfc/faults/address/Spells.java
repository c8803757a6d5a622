package org.zkfc.faults.address;

import java.util.HashMap;
import java.util.Map;

/**
 * Names each host's spells with the address, from its answers alone. Only a silence of its own ends
 * one, so hosts that answer at once have spells that overlap, which is "two actives".
 */
final class Spells {
  private static final class Host {
    private int spell;
    private long answeredAt = Long.MIN_VALUE;
    private boolean ended = true;
  }

  private final Map<String, Host> hosts = new HashMap<>();
  private String latestHost = "";

  synchronized String answered(String name, long at) {
    Host host = hosts.computeIfAbsent(name, unused -> new Host());
    host.spell += host.ended ? 1 : 0;
    host.ended = false;
    host.answeredAt = at;
    latestHost = name;
    return Integer.toString(host.spell);
  }

  /** A question from before its last answer says nothing of the spell that gave it. */
  synchronized void silent(String name, long askedAt) {
    Host host = hosts.get(name);
    if (host != null && askedAt > host.answeredAt) {
      host.ended = true;
    }
  }

  synchronized String latestHost() {
    return latestHost;
  }
}
