package org.zkfc.gate;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/**
 * The rules that let TCP ports answer only under a lease.
 *
 * <p>What the service sends is never merely dropped: TCP would send it again once the gate is open,
 * and a client would take it for an acknowledgement. It is answered with a reset.
 *
 * <p>A new connection that may yet deserve an answer is <i>held</i>. It gets its handshake, and
 * what it sends is dropped for half a second, so the service knows nothing of it. That is the time
 * for the {@link Usher} or the {@link Tripwire} to let it in.
 *
 * <p>Each renewal writes a <i>shortcut</i>: one rule at the head of each hook, which accepts the
 * ordinary segments that the other chains would. Whatever else changes their verdict takes it out.
 */
final class PortGate {
  static final int HOLD_MILLIS = 500;
  static final int MAX_FLOWS = 65536;

  /** Keeps each transaction short. */
  private static final int FLOWS_AT_ONCE = 200;

  private static final String HOLD =
      "tcp flags & (syn|ack) == syn update @newcomers { tcp sport } update @held { tcp sport } accept";
  private static final String ENDS = "tcp flags & (fin|rst) != 0";
  private static final String EDGE = "tcp flags & (syn|fin|rst) != 0";

  /** The opposite. Raw, which saves asking whether it is TCP: nothing else is stopped anyway. */
  private static final String ORDINARY = "@th,104,8 & 7 == 0";

  /** A constant, as no rule can ask whether a set is empty. */
  private static final String ANY_WIRE = "th dport & 0";

  private static final String RESETS_PASS = "tcp flags & rst == rst accept";
  private static final List<String> NO_WIRE =
      List.of(
          "flush chain $T wire",
          "flush set $T wires",
          "flush set $T broken",
          "flush set $T newcomers",
          "flush set $T held");

  final LeasedTable table;
  final Set<Integer> ports;
  private final String gated;
  private final List<String> noShortcut;

  /** Whether the table may bar connections, which the shortcut would not. */
  private volatile boolean barring;

  /** The client port of the tripwire; 0 if there is none. */
  private volatile int wire;

  /** The epoch of the activation that the {@link Door} was last set for; -1 if there is none. */
  private volatile long door = -1;

  PortGate(Nft nft, String name, Set<Integer> ports) {
    this.ports = ports;
    gated = braced(ports);
    noShortcut = hooks(List.of());
    table = new LeasedTable(nft, "inet " + name, this::rules);
  }

  /** Takes over what an earlier sidecar has left. */
  void install() throws IOException {
    table.install();
    barring = barred().contains("elements = ");
  }

  private List<String> rules() {
    List<String> all = new ArrayList<>();
    for (String set : List.of("wires", "broken", "newcomers")) {
      all.add("add set $T " + set + " { type inet_service; flags dynamic; size 65536; }");
    }
    for (Family ip : Family.values()) {
      all.add(ip.flowSet("own", MAX_FLOWS));
      all.add(ip.flowSet("barred", MAX_FLOWS));
      all.add(ip.flowSet(HalfOpen.SET, HalfOpen.MAX_FLOWS));
    }
    all.add(
        "add set $T held { type inet_service; flags dynamic; timeout %dms; size 65536; }"
            .formatted(HOLD_MILLIS));
    all.add("add chain $T wire");
    all.add("add chain $T barring");
    // Ahead of NAT, so that a reply still has the service's own port.
    all.add("add chain $T input { type filter hook input priority -150; }");
    all.add("add chain $T output { type filter hook output priority -150; }");
    all.addAll(Door.rules(gated));
    chain(all, "exempt", "iif lo tcp sport @wires accept", "oif lo tcp dport @wires accept");
    // A new connection is not the one that had these addresses before.
    chain(all, "forget");
    chain(all, "refuse");
    for (Family ip : Family.values()) {
      all.add("add rule $T exempt iif lo %s @%s accept".formatted(ip.toService, ip.named("own")));
      all.add("add rule $T exempt oif lo %s @%s accept".formatted(ip.fromService, ip.named("own")));
      for (String set : List.of("own", "barred", "guests", HalfOpen.SET)) {
        all.add("add rule $T forget delete @%s { %s }".formatted(ip.named(set), ip.toService));
      }
      all.add(
          "add rule $T refuse tcp dport %s tcp flags & syn == 0 add @%s { %s }"
              .formatted(gated, ip.named(HalfOpen.SET), ip.toService));
    }
    all.add("add rule $T refuse meta l4proto tcp reject with tcp reset");
    chain(
        all,
        "shut",
        "jump exempt",
        "jump door",
        "iif lo tcp dport " + gated + " " + HOLD,
        "iif lo tcp sport @held drop",
        "oif lo tcp flags & (syn|ack) == syn|ack tcp dport @held accept",
        // An idle client must hear that it was dismissed. These lengths leave no room for data.
        bareFin("ipv4", 20, 20),
        bareFin("ipv4", 20, 32),
        bareFin("ipv6", 40, 20),
        bareFin("ipv6", 40, 32),
        "goto refuse");
    chain(
        all,
        "tripped",
        "jump exempt",
        HOLD,
        "tcp sport @held drop",
        "tcp sport @newcomers goto refuse");
    chain(
        all,
        "edge_in",
        // A sidecar that goes away takes its wire with it, and trips nothing.
        "iif lo " + ENDS + " tcp sport @wires delete @wires { tcp sport } accept",
        RESETS_PASS,
        "tcp flags & syn == syn jump forget");
    chain(
        all,
        "edge_out",
        "oif lo "
            + ENDS
            + " tcp dport @wires add @broken { "
            + ANY_WIRE
            + " } delete @wires { tcp dport } accept",
        RESETS_PASS);
    chain(all, "to_service", EDGE + " jump edge_in", "jump barring", "jump lease", "jump wire");
    chain(all, "from_service", EDGE + " jump edge_out", "jump barring", "jump lease");
    all.addAll(noShortcut);
    if (door >= 0) {
      all.addAll(Door.heeding(door));
    }
    if (wire != 0) {
      all.addAll(watching(wire));
    }
    return all;
  }

  private List<String> hooks(List<String> shortcut) {
    List<String> all = new ArrayList<>(List.of("flush chain $T input", "flush chain $T output"));
    all.addAll(shortcut);
    all.add("add rule $T input tcp dport " + gated + " goto to_service");
    all.add("add rule $T output tcp sport " + gated + " goto from_service");
    return all;
  }

  private List<String> shortcut(String running) {
    String calm = String.join(" ", gated, ORDINARY, running);
    return List.of(
        String.join(" ", "add rule $T input th dport", calm, ANY_WIRE, "!= @broken accept"),
        String.join(" ", "add rule $T output th sport", calm, "accept"));
  }

  private String bareFin(String family, int ipHeader, int tcpHeader) {
    return "meta nfproto %s tcp sport %s tcp flags & fin == fin tcp doff %d meta length %d accept"
        .formatted(family, gated, tcpHeader / 4, ipHeader + tcpHeader);
  }

  private static void chain(List<String> commands, String name, String... rules) {
    commands.add("add chain $T " + name);
    commands.add("flush chain $T " + name);
    for (String rule : rules) {
      commands.add("add rule $T " + name + " " + rule);
    }
  }

  private static List<String> watching(int port) {
    return List.of(
        "flush chain $T wire",
        "add element $T wires { " + port + " }",
        "add rule $T wire " + ANY_WIRE + " @broken goto tripped");
  }

  /** From the moment that the service ends the connection from this port, new ones are held. */
  void watch(int port) throws IOException {
    List<String> commands = new ArrayList<>(NO_WIRE);
    commands.addAll(watching(port));
    wire = port;
    table.change(commands);
  }

  void unwatch() throws IOException {
    wire = 0;
    table.change(NO_WIRE);
  }

  boolean tripped() throws IOException {
    return table.list("set $T broken").contains("elements = ");
  }

  /** Lets these local connections through, for as long as they last. */
  void admit(List<Flow> flows) throws IOException {
    add("own", flows);
  }

  /** Resets these connections, even while the gate is open. */
  void bar(List<Flow> flows) throws IOException {
    if (flows.isEmpty()) {
      return;
    }
    barring = true;
    List<String> commands = new ArrayList<>(noShortcut);
    chain(commands, "barring");
    for (Family ip : Family.values()) {
      for (String key : List.of(ip.toService, ip.fromService)) {
        commands.add(
            "add rule $T barring %s @%s reject with tcp reset".formatted(key, ip.named("barred")));
      }
    }
    table.change(commands);
    add("barred", flows);
  }

  void unbar() throws IOException {
    table.change(List.of("flush chain $T barring", "flush set $T barred4", "flush set $T barred6"));
    barring = false;
  }

  /** The listing of the connections that are barred. */
  String barred() throws IOException {
    return table.list("set $T barred4") + table.list("set $T barred6");
  }

  private void add(String set, List<Flow> flows) throws IOException {
    for (int from = 0; from < flows.size(); from += FLOWS_AT_ONCE) {
      table.change(
          flows.subList(from, Math.min(flows.size(), from + FLOWS_AT_ONCE)).stream()
              .map(
                  flow ->
                      "add element $T " + flow.family().named(set) + " { " + flow.element() + " }")
              .toList());
    }
  }

  /** Whoever came in by the door did so while an earlier activation was known to be over. */
  void runUntil(Tenant tenant) throws IOException {
    table.runUntil(tenant.until(), tenant.note(), running -> beside(tenant.epoch(), running));
    door = tenant.epoch();
  }

  /** An activation does not wait for a shortcut. */
  private List<String> beside(long epoch, String running) {
    if (door == epoch) {
      return barring ? noShortcut : hooks(shortcut(running));
    }
    List<String> commands = new ArrayList<>(noShortcut);
    commands.addAll(Door.LOCK);
    commands.addAll(Door.heeding(epoch));
    return commands;
  }

  /** A tenant that is not evicted may yet get more time, so it keeps its tripwire. */
  void shut(Tenant tenant) throws IOException {
    List<String> commands = new ArrayList<>(noShortcut);
    if (tenant.evicted()) {
      wire = 0;
      commands.addAll(List.of("flush chain $T wire", "flush set $T wires"));
    }
    table.shut(tenant.note(), commands);
  }

  /** For a standby. */
  void open() throws IOException {
    wire = 0;
    door = -1;
    List<String> commands = new ArrayList<>(NO_WIRE);
    commands.addAll(noShortcut);
    commands.addAll(Door.LOCK);
    commands.addAll(List.of("flush set $T own4", "flush set $T own6"));
    table.open(commands);
  }

  private static String braced(Collection<Integer> numbers) {
    return numbers.stream().map(String::valueOf).collect(joining(", ", "{ ", " }"));
  }
}
