package org.zkfc.gate;

/** IPv4 or IPv6, in the words of nftables. Each needs sets and rules of its own. */
enum Family {
  V4("ip", "4"),
  V6("ip6", "6");

  final String addressType;
  final String source;

  /** The key of a {@link Flow}, in a packet of its client. */
  final String toService;

  final String fromService;
  private final String version;

  Family(String header, String version) {
    this.version = version;
    addressType = "ipv" + version + "_addr";
    source = header + " saddr";
    toService = "%1$s saddr . tcp sport . %1$s daddr . tcp dport".formatted(header);
    fromService = "%1$s daddr . tcp dport . %1$s saddr . tcp sport".formatted(header);
  }

  /** This family's one of a pair of sets. */
  String named(String set) {
    return set.concat(version);
  }

  /** The command that makes a set of flows. */
  String flowSet(String set, int size) {
    String end = addressType + " . inet_service";
    return "add set $T %s { type %s . %2$s; flags dynamic; size %3$d; }"
        .formatted(named(set), end, size);
  }
}
