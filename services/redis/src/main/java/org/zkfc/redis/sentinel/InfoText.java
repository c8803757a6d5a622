package org.zkfc.redis.sentinel;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.stream.Collectors.joining;

import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;
import org.zkfc.config.Addresses;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.plumbing.HostAndPort;

/** The texts of {@code INFO} and {@code CLIENT LIST}. */
final class InfoText {
  private static final Set<String> EVERY_SECTION = Set.of("all", "default", "everything");
  private static final int MAX_LISTED = 500;
  private static final int MAX_NAME = 64;

  private InfoText() {}

  static Object of(Group group, Clients clients, List<String> sections) {
    List<String> wanted = sections.stream().map(Commands::lower).toList();
    boolean all = wanted.isEmpty() || wanted.stream().anyMatch(EVERY_SECTION::contains);
    long uptime = NANOSECONDS.toSeconds(System.nanoTime() - group.startedAt);
    Node master = group.lastMaster();
    List<List<String>> text =
        List.of(
            List.of(
                "# Server",
                "redis_version:" + Commands.VERSION,
                "redis_mode:sentinel",
                "zkfc_version:" + StatusReport.OWN_VERSION,
                "process_id:" + ProcessHandle.current().pid(),
                "run_id:" + group.idOf(group.port().member()),
                "tcp_port:" + group.port().address().getPort(),
                "uptime_in_seconds:" + uptime,
                "uptime_in_days:" + uptime / 86_400),
            List.of(
                "# Clients",
                "connected_clients:" + clients.count(),
                "maxclients:" + clients.limit()),
            List.of(
                "# Stats",
                "total_connections_received:" + clients.arrivals(),
                "rejected_connections:" + clients.refusals()),
            List.of(
                "# Sentinel",
                "sentinel_masters:1",
                "sentinel_tilt:0",
                "sentinel_tilt_since_seconds:-1",
                "sentinel_running_scripts:0",
                "sentinel_scripts_queue_length:0",
                "sentinel_simulate_failure_flags:0",
                "master0:name=%s,status=%s,address=%s,slaves=%d,sentinels=%d"
                    .formatted(
                        group.name(),
                        group.topology.master() == null ? "odown" : "ok",
                        HostAndPort.text(master.host(), master.port()),
                        group.topology.replicasOf(master).size(),
                        group.others().size() + 1)));
    return text.stream()
        .filter(section -> all || wanted.contains(Commands.lower(section.get(0).substring(2))))
        .map(section -> String.join("\r\n", section) + "\r\n")
        .collect(joining("\r\n"));
  }

  static Object list(Clients clients) {
    return new Resp.Text(
        clients.all().stream().limit(MAX_LISTED).map(InfoText::line).collect(joining()));
  }

  static String line(Session session) {
    long patterns = session.topics.stream().filter(Subscriptions.Topic::pattern).count();
    return "id=%d addr=%s name=%s sub=%d psub=%d resp=%d\n"
        .formatted(
            session.id,
            session.channel.remoteAddress() instanceof InetSocketAddress from
                ? Addresses.text(from)
                : "",
            session.name.substring(0, Math.min(session.name.length(), MAX_NAME)),
            session.topics.size() - patterns,
            patterns,
            session.resp3 ? 3 : 2);
  }
}
