package org.zkfc.ensemble;

import java.net.InetSocketAddress;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.Addresses;

/**
 * An ensemble as one of its servers knows it.
 *
 * @param id that server's place in the list, from 1
 * @param servers each as {@code HOST:PORT}
 */
record Roster(int id, List<String> servers) {
  static Roster of(List<InetSocketAddress> servers, InetSocketAddress own) {
    return new Roster(servers.indexOf(own) + 1, servers.stream().map(Addresses::text).toList());
  }

  /** The opposite of {@link #toString}, or null. */
  static @Nullable Roster parse(String text) {
    String[] words = text.strip().split(" ", 4);
    if (!text.strip().matches("server [1-9] of [!-~ ]++")) {
      return null;
    }
    Roster roster = new Roster(Integer.parseInt(words[1]), List.of(words[3].split(", ", -1)));
    return roster.id <= roster.servers.size() ? roster : null;
  }

  /** Empty if there is no such server. */
  String server(int number) {
    return number <= servers.size() ? servers.get(number - 1) : "";
  }

  String own() {
    return server(id);
  }

  /** The servers that the other has replaced, added or removed. */
  List<Integer> differences(Roster other) {
    return IntStream.rangeClosed(1, Math.max(servers.size(), other.servers.size()))
        .filter(number -> !server(number).equals(other.server(number)))
        .boxed()
        .toList();
  }

  /** With more than one difference, each list could find a majority without the other's data. */
  boolean isSameEnsemble(Roster other) {
    int differences = differences(other).size();
    return differences <= 1 && differences < Math.max(servers.size(), other.servers.size());
  }

  /** Whether each of the two has the other in the place that it claims. */
  boolean agreesWith(Roster peer) {
    return id != peer.id && server(peer.id).equals(peer.own()) && peer.server(id).equals(own());
  }

  @Override
  public String toString() {
    return "server " + id + " of " + String.join(", ", servers);
  }
}
