package org.zkfc.check;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.zkfc.admin.Inquiry;
import org.zkfc.config.Addresses;
import org.zkfc.elector.zookeeper.Access;
import org.zkfc.elector.zookeeper.ZooKeeperSettings;

/** Shows what each ZooKeeper server is doing, and whether the ensemble could lose a host. */
final class EnsembleCheck {
  private static final String SUBJECT = "ensemble";
  private static final Pattern MODE = Pattern.compile("(?m)^Mode: ([a-z-]{1,20})$");
  private static final int MAX_REPLY = 4096;

  /** For a server that accepts, and does not say more: it speaks TLS, or is behind a proxy. */
  private static final String UP = "up";

  private static final String WAITING = "waiting";

  private record State(InetAddress host, String mode) {}

  private EnsembleCheck() {}

  static void run(ZooKeeperSettings settings, Findings findings) throws InterruptedIOException {
    boolean tls = settings.clientProperties().containsKey("zookeeper.client.secure");
    List<InetSocketAddress> servers = Access.servers(settings.connect());
    List<Inquiry<State>> inquiries = new ArrayList<>();
    servers.forEach(server -> inquiries.add(new Inquiry<>(() -> ask(server, tls))));
    Map<InetAddress, List<String>> votesByHost = new LinkedHashMap<>();
    List<String> roles = new ArrayList<>();
    int voters = servers.size();
    int leaders = 0;
    for (int i = 0; i < servers.size(); i++) {
      String name = Addresses.text(servers.get(i));
      State state = inquiries.get(i).answer();
      if (state == null) {
        findings.warn(
            SUBJECT,
            "%s cannot be reached (%s). Start it, or correct its address."
                .formatted(name, inquiries.get(i).failure()));
      } else if (state.mode().equals(WAITING)) {
        findings.warn(
            SUBJECT, name + " runs, but has not joined a majority of the servers. See its log.");
      } else if (state.mode().equals("observer")) {
        roles.add(name + " observer");
        voters--;
      } else {
        roles.add(name + " " + state.mode());
        leaders += state.mode().matches("leader|standalone") ? 1 : 0;
        votesByHost.computeIfAbsent(state.host(), host -> new ArrayList<>()).add(name);
      }
    }
    if (leaders > 1) {
      findings.warn(
          SUBJECT,
          "%s: more than one leads. List each server of one ensemble once in zookeeper.connect."
              .formatted(String.join(", ", roles)));
    } else if (!votesByHost.isEmpty()) {
      conclude(String.join(", ", roles), List.copyOf(votesByHost.values()), voters, findings);
    }
  }

  private static void conclude(
      String roles, List<List<String>> votesByHost, int voters, Findings findings) {
    int votes = votesByHost.stream().mapToInt(List::size).sum();
    List<String> most = Collections.max(votesByHost, Comparator.comparingInt(List::size));
    if (votes - most.size() > voters / 2) {
      findings.ok(SUBJECT, roles + "; it can lose a host");
    } else {
      findings.warn(
          SUBJECT,
          ("%s; it cannot lose a host: without that of %s, nothing would fail over. Run three"
                  + " servers on three hosts, and list them in zookeeper.connect.")
              .formatted(roles, String.join(" and ", most)));
    }
  }

  /** Every ZooKeeper answers {@code srvr}, with no login. */
  private static State ask(InetSocketAddress server, boolean tls) throws IOException {
    int patience = (int) Preflight.PATIENCE.toMillis();
    try (Socket socket = new Socket()) {
      socket.connect(new InetSocketAddress(server.getHostString(), server.getPort()), patience);
      String reply = "";
      if (!tls) {
        socket.setSoTimeout(patience);
        socket.getOutputStream().write("srvr".getBytes(US_ASCII));
        reply = new String(socket.getInputStream().readNBytes(MAX_REPLY), US_ASCII);
      }
      Matcher mode = MODE.matcher(reply);
      String otherwise = reply.contains("not currently serving") ? WAITING : UP;
      return new State(socket.getInetAddress(), mode.find() ? mode.group(1) : otherwise);
    }
  }
}
