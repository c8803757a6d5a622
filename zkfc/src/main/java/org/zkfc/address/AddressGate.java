package org.zkfc.address;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.zkfc.gate.BootClock;
import org.zkfc.gate.LeasedTable;
import org.zkfc.gate.Nft;

/** Lets the floating IP send, receive and answer its neighbours only while the lease runs. */
final class AddressGate implements AutoCloseable {
  /** The reset by which {@code reject} ends a connection comes back through the loopback. */
  private static final String RESET = "tcp flags & rst == rst";

  private static final long TRIAL_MILLIS = 10_000;

  private final Cidr cidr;
  private final String hex;
  private final Nft nft = new Nft();
  private final List<LeasedTable> tables;

  AddressGate(Cidr cidr) {
    this.cidr = cidr;
    hex = HexFormat.of().formatHex(cidr.address().getAddress());
    tables = tables("zkfc-address-" + hex);
  }

  /** Has the kernel take the rules, in tables of their own that stop nothing. */
  void trial() throws IOException {
    String name = "zkfc-trial-" + hex + "-" + ProcessHandle.current().pid();
    for (LeasedTable table : tables(name)) {
      table.remove();
    }
    // A lease is tried apart from the rules, as it would end and stop an address that is in use.
    LeasedTable bare = new LeasedTable(nft, "ip " + name, List::of);
    bare.runUntil(BootClock.now() + TRIAL_MILLIS, "a trial");
    bare.remove();
  }

  /** {@code until} is by {@link System#nanoTime}. This also undoes a flush of the rules. */
  void openUntil(long until) throws IOException {
    long end = BootClock.now() + NANOSECONDS.toMillis(until - System.nanoTime());
    for (LeasedTable table : tables) {
      table.runUntil(end, "the floating IP answers only under the lease");
    }
  }

  /** Until the next {@link #openUntil}. */
  void dropNewConnections() throws IOException {
    tables.get(0).change(List.of("insert rule $T lease tcp flags & (syn|ack) == syn drop"));
  }

  void remove() throws IOException {
    for (LeasedTable table : tables) {
      table.remove();
    }
  }

  private List<LeasedTable> tables(String name) {
    if (cidr.isIpv6()) {
      // An advertisement for the address may be sent from another.
      String advertisement = "icmpv6 type nd-neighbor-advert @th,64,128 0x" + hex + " jump lease";
      return List.of(new LeasedTable(nft, "ip6 " + name, () -> packetRules("ip6", advertisement)));
    }
    return List.of(
        new LeasedTable(nft, "ip " + name, () -> packetRules("ip")),
        new LeasedTable(nft, "arp " + name, this::arpRules));
  }

  private List<String> packetRules(String family, String... departures) {
    String to = family + " daddr " + cidr.host() + " jump lease";
    String from = family + " saddr " + cidr.host();
    List<String> rules = new ArrayList<>();
    rules.add("flush chain $T shut");
    rules.add("add rule $T shut iif lo " + RESET + " accept");
    rules.add("add rule $T shut oif lo " + RESET + " accept");
    // A reply that was only dropped would be sent again if the gate opened.
    rules.add("add rule $T shut " + from + " meta l4proto tcp reject with tcp reset");
    rules.add("add rule $T shut drop");
    // Before the address is translated, as it is for a container or by a balancer.
    rules.addAll(chain("arrivals", "prerouting priority -310", to));
    rules.addAll(chain("departures", "output priority 0", from + " jump lease"));
    for (String rule : departures) {
      rules.add("add rule $T departures " + rule);
    }
    return rules;
  }

  private List<String> arpRules() {
    List<String> rules = new ArrayList<>(List.of("flush chain $T shut", "add rule $T shut drop"));
    rules.addAll(
        chain("departures", "output priority 0", "arp saddr ip " + cidr.host() + " jump lease"));
    return rules;
  }

  private static List<String> chain(String name, String hook, String... rules) {
    List<String> commands = new ArrayList<>();
    commands.add("add chain $T %s { type filter hook %s; }".formatted(name, hook));
    commands.add("flush chain $T " + name);
    for (String rule : rules) {
      commands.add("add rule $T " + name + " " + rule);
    }
    return commands;
  }

  @Override
  public void close() {
    nft.close();
  }
}
