package org.zkfc.gate;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.HAService;
import org.zkfc.health.PeerService;

/**
 * The method {@code netfence}, for one member. It is an ability of the service that {@link #around}
 * returns, which changes nothing until the member's own sidecar calls {@link #start}.
 */
public final class Netfence {
  private static final Pattern LINE = Pattern.compile("netfence\\s*(?:\\((.*)\\))?");
  private static final int MAX_PORTS = 64;

  private final HAService service;
  private final String name;
  private final Set<Integer> ports;
  private volatile Duration stepDownLimit;
  private volatile @Nullable Gatekeeper keeper;

  private Netfence(HAService service, String name, Set<Integer> ports, Duration stepDownLimit) {
    this.service = service;
    this.name = name;
    this.ports = ports;
    this.stepDownLimit = stepDownLimit;
  }

  /**
   * The further ports that a line of {@code fencing.N} gives; empty if it is another method.
   *
   * @throws IllegalArgumentException naming the value and the fix
   */
  public static Optional<Set<Integer>> parse(String method) {
    Matcher line = LINE.matcher(method.strip());
    if (!line.matches()) {
      return Optional.empty();
    }
    Set<Integer> ports = new TreeSet<>();
    if (line.group(1) != null && !line.group(1).isBlank()) {
      for (String word : line.group(1).split(",", -1)) {
        int port = word.strip().matches("[0-9]{1,5}") ? Integer.parseInt(word.strip()) : 0;
        if (port < 1 || port > 65535 || (ports.add(port) && ports.size() > MAX_PORTS)) {
          throw new IllegalArgumentException(
              "netfence takes up to %d ports between commas, such as netfence(8080, 8443), not '%.40s'."
                  .formatted(MAX_PORTS, word.strip()));
        }
      }
    }
    return Optional.of(ports);
  }

  /** Does no I/O. {@code more} are gated beside the service's own port. */
  public static HAService around(
      HAService service, String cluster, String member, Set<Integer> more, Duration stepDownLimit) {
    Set<Integer> ports = new TreeSet<>(more);
    ports.add(service.address().getPort());
    return new GatedService(
        service,
        new Netfence(
            service, name(cluster, member), Collections.unmodifiableSet(ports), stepDownLimit));
  }

  private static String name(String cluster, String member) {
    return "zkfc/" + cluster + "/" + member + "/";
  }

  /** Of one with the same ports, after a reload. */
  public void takeSettingsOf(Netfence fresh) {
    stepDownLimit = fresh.stepDownLimit;
    Gatekeeper started = keeper;
    if (started != null) {
      started.stepDownLimit = stepDownLimit;
    }
  }

  public Set<Integer> ports() {
    return ports;
  }

  /** The ports as a message gives them. */
  public static String text(Set<Integer> ports) {
    return ports.stream().map(String::valueOf).collect(joining(", "));
  }

  /**
   * Installs the gate, or takes it over. No other sidecar of this member may be running.
   *
   * @throws IOException saying what to install or grant
   */
  public void start() throws IOException {
    Nft nft = new Nft();
    try {
      requireOwnPort(nft);
      Gatekeeper started =
          new Gatekeeper(new PortGate(nft, table(), ports), service, stepDownLimit);
      started.start();
      keeper = started;
    } catch (IOException e) {
      nft.close();
      throw e;
    }
  }

  /** Removes the gate of a standby. One that guards a service that may be active stays. */
  public void stop() throws IOException {
    Gatekeeper started = keeper;
    if (started != null) {
      started.stop();
    }
  }

  /**
   * Tries a gate on a port of its own, and leaves the service's alone.
   *
   * @throws IOException saying what went wrong, and the fix
   */
  public void trial() throws IOException, InterruptedException {
    try (Nft nft = new Nft()) {
      requireOwnPort(nft);
      Trial.run(nft, name + "trial");
    }
  }

  /**
   * How clients are known to reach the service past the gate, and the fix; null if they are not.
   */
  public @Nullable String leak(boolean local, Duration timeout) throws IOException {
    // A script's service need not run while it is standby.
    if (local && service.traits().reachableByPeers() && !Sockets.endsHere(service.address())) {
      return "the service is on another host or in another network namespace; run the sidecar"
          + " beside it";
    }
    var tells = service.ability(PeerService.TellsItsListeners.class);
    return tells.isEmpty() ? null : tells.get().listenerBeside(ports, timeout);
  }

  /** For a sidecar with no netfence: removes what one with it has left for this member. */
  public static boolean removeLeftover(String cluster, String member) throws IOException {
    try (Nft nft = new Nft()) {
      boolean found = false;
      for (String table : tables(nft)) {
        if (table.startsWith(name(cluster, member))) {
          nft.run(List.of("delete table inet " + table));
          found = true;
        }
      }
      return found;
    }
  }

  /**
   * For a sidecar with no netfence: the table to blame, if the service's port behaves as behind a
   * shut gate. It needs neither nft nor a capability, and takes up to a few seconds.
   */
  public static Optional<String> shutLeftover(
      String cluster, String member, InetSocketAddress service) throws InterruptedException {
    try {
      return Sockets.behindAShutGate(service)
          ? Optional.of("inet " + name(cluster, member) + service.getPort())
          : Optional.empty();
    } catch (IOException downOrHung) {
      return Optional.empty();
    }
  }

  private String table() {
    return name + service.address().getPort();
  }

  /** A gate holds for every address of the host, so two on one port would shut each other out. */
  private void requireOwnPort(Nft nft) throws IOException {
    for (String other : tables(nft)) {
      if (!other.equals(table()) && ports.stream().anyMatch(port -> other.endsWith("/" + port))) {
        throw new IOException(
            ("the nftables table %s gates the same port. Give each service on this host a port of"
                    + " its own. If that member is gone, run: nft delete table inet %1$s")
                .formatted(other));
      }
    }
  }

  private static List<String> tables(Nft nft) throws IOException {
    return nft.run(List.of("list tables inet"))
        .lines()
        .filter(line -> line.matches("table inet zkfc/[\\w./-]+/[0-9]+"))
        .map(line -> line.substring("table inet ".length()))
        .toList();
  }

  /** Null except in the member's own sidecar. */
  @Nullable Gatekeeper keeper() {
    return keeper;
  }
}
