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
 */
final class PortGate {
  static final int HOLD_MILLIS = 500;

  /** Keeps each transaction short. */
  private static final int FLOWS_AT_ONCE = 200;

  private static final String TO_4 = "ip saddr . tcp sport . ip daddr . tcp dport";
  private static final String TO_6 = "ip6 saddr . tcp sport . ip6 daddr . tcp dport";
  private static final String FROM_4 = "ip daddr . tcp dport . ip saddr . tcp sport";
  private static final String FROM_6 = "ip6 daddr . tcp dport . ip6 saddr . tcp sport";
  private static final String HOLD =
      "tcp flags & (syn|ack) == syn update @newcomers { tcp sport } update @held { tcp sport } accept";
  private static final String ENDS = "tcp flags & (fin|rst) != 0";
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

  /** The client port of the tripwire; 0 if there is none. */
  private volatile int wire;

  PortGate(Nft nft, String name, Set<Integer> ports) {
    this.ports = ports;
    table = new LeasedTable(nft, "inet " + name, this::rules);
  }

  private List<String> rules() {
    List<String> all = new ArrayList<>();
    for (String set : List.of("wires", "broken", "newcomers")) {
      all.add("add set $T " + set + " { type inet_service; flags dynamic; size 65536; }");
    }
    for (String set : List.of("own4", "own6", "barred4", "barred6")) {
      String end = (set.endsWith("4") ? "ipv4_addr" : "ipv6_addr") + " . inet_service";
      all.add(
          "add set $T %s { type %s . %s; flags dynamic; size 65536; }".formatted(set, end, end));
    }
    all.add(
        "add set $T held { type inet_service; flags dynamic; timeout %dms; size 65536; }"
            .formatted(HOLD_MILLIS));
    all.add("add chain $T wire");
    // Ahead of NAT, so that a reply still has the service's own port.
    all.add("add chain $T input { type filter hook input priority -150; }");
    all.add("add chain $T output { type filter hook output priority -150; }");
    String gated = braced(ports);
    chain(
        all,
        "shut",
        "iif lo tcp dport " + gated + " " + HOLD,
        "iif lo tcp sport @held drop",
        "oif lo tcp flags & (syn|ack) == syn|ack tcp dport @held accept",
        // An idle client must hear that it was dismissed. These lengths leave no room for data.
        bareFin("ipv4", 20, 20),
        bareFin("ipv4", 20, 32),
        bareFin("ipv6", 40, 20),
        bareFin("ipv6", 40, 32),
        "meta l4proto tcp reject with tcp reset");
    chain(
        all, "tripped", HOLD, "tcp sport @held drop", "tcp sport @newcomers reject with tcp reset");
    // A new connection is not the one that had these addresses before.
    chain(
        all,
        "forget",
        "delete @own4 { " + TO_4 + " }",
        "delete @own6 { " + TO_6 + " }",
        "delete @barred4 { " + TO_4 + " }",
        "delete @barred6 { " + TO_6 + " }");
    chain(
        all,
        "to_service",
        // A sidecar that goes away takes its wire with it, and trips nothing.
        "iif lo " + ENDS + " tcp sport @wires delete @wires { tcp sport } accept",
        RESETS_PASS,
        "tcp flags & syn == syn jump forget",
        TO_4 + " @barred4 reject with tcp reset",
        TO_6 + " @barred6 reject with tcp reset",
        "iif lo " + TO_4 + " @own4 accept",
        "iif lo " + TO_6 + " @own6 accept",
        "iif lo tcp sport @wires accept",
        "jump lease",
        "jump wire");
    chain(
        all,
        "from_service",
        "oif lo "
            + ENDS
            + " tcp dport @wires add @broken { tcp dport } delete @wires { tcp dport } accept",
        RESETS_PASS,
        FROM_4 + " @barred4 reject with tcp reset",
        FROM_6 + " @barred6 reject with tcp reset",
        "oif lo " + FROM_4 + " @own4 accept",
        "oif lo " + FROM_6 + " @own6 accept",
        "oif lo tcp dport @wires accept",
        "jump lease");
    chain(all, "input", "tcp dport " + gated + " jump to_service");
    chain(all, "output", "tcp sport " + gated + " jump from_service");
    if (wire != 0) {
      all.addAll(watching(wire));
    }
    return all;
  }

  private String bareFin(String family, int ipHeader, int tcpHeader) {
    return "meta nfproto %s tcp sport %s tcp flags & fin == fin tcp doff %d meta length %d accept"
        .formatted(family, braced(ports), tcpHeader / 4, ipHeader + tcpHeader);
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
        "add rule $T wire tcp dport & 0 | " + port + " @broken goto tripped");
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
    add("barred", flows);
  }

  void unbar() throws IOException {
    table.change(List.of("flush set $T barred4", "flush set $T barred6"));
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
                      "add element $T "
                          + set
                          + (flow.ipv4() ? 4 : 6)
                          + " { "
                          + flow.element()
                          + " }")
              .toList());
    }
  }

  void shut(String note) throws IOException {
    wire = 0;
    table.shut(note, List.of("flush chain $T wire", "flush set $T wires"));
  }

  /** For a standby. */
  void open() throws IOException {
    wire = 0;
    List<String> commands = new ArrayList<>(NO_WIRE);
    commands.addAll(List.of("flush set $T own4", "flush set $T own6"));
    table.open(commands);
  }

  private static String braced(Collection<Integer> numbers) {
    return numbers.stream().map(String::valueOf).collect(joining(", ", "{ ", " }"));
  }
}
