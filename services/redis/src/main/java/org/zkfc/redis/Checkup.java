package org.zkfc.redis;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.Finding;
import org.zkfc.health.Finding.Kind;
import org.zkfc.health.Upstream;
import org.zkfc.redis.sentinel.Probe;
import org.zkfc.redis.sentinel.SentinelPort;

/** What {@code zkfc -check} has to say about one Redis. */
final class Checkup {
  private Checkup() {}

  static List<Finding> of(
      Endpoint endpoint,
      Reading reading,
      List<Upstream> members,
      boolean local,
      Duration hungAfter,
      @Nullable SentinelPort sentinel,
      Deadline deadline)
      throws IOException {
    Info info = reading.info();
    List<Address> known = members.stream().map(member -> Address.of(member.service())).toList();
    List<Finding> findings = new ArrayList<>();
    Inspection inspection = Inspection.of(endpoint, deadline);
    String obstacle = inspection.obstacle();
    findings.add(
        obstacle == null
            ? new Finding(Kind.OK, "it would run the commands of a failover")
            : new Finding(Kind.OBSTACLE, obstacle));
    if (info.writableReplica()) {
      findings.add(
          new Finding(
              Kind.UNSAFE,
              "it takes writes as a standby, and they are lost. Set replica-read-only yes."));
    }
    String threshold = inspection.silenceBeyond(hungAfter);
    if (threshold != null) {
      findings.add(
          new Finding(
              Kind.WARNING,
              "its busy-reply-threshold is %s, so a script that outlasts health.timeout counts as a hang. Set it to %d."
                  .formatted(threshold, hungAfter.toMillis() / 2)));
    }
    // Another host may know the members by other addresses.
    if (local && info.linkUp() && !among(known, info.upstream())) {
      findings.add(
          new Finding(
              Kind.OBSTACLE, "it replicates from " + info.upstream() + ", which is no member"));
    }
    for (Address replica : info.replicas()) {
      if (!among(known, replica)) {
        findings.add(outsider(replica, sentinel, deadline));
      }
    }
    if (local) {
      findings.add(StartupConfig.judge(info.configFile(), info.pid()));
    }
    return findings;
  }

  private static Finding outsider(
      Address replica, @Nullable SentinelPort sentinel, Deadline deadline) {
    String its = "its replica at " + replica + " is no member";
    if (sentinel == null) {
      return new Finding(
          Kind.WARNING,
          its
              + ", so it will not follow a failover. Make it a member with priority 0, or point it at the balancer.");
    }
    String obstacle;
    try (Probe probe = sentinel.probes().apply(replica.unresolved())) {
      obstacle = probe.whyNotRedirected(Duration.ofMillis(Math.min(1000, deadline.millisLeft())));
    } catch (IOException e) {
      obstacle = e.getMessage();
    }
    return obstacle == null
        ? new Finding(Kind.OK, its + ", and will be pointed at each new master")
        : new Finding(
            Kind.WARNING,
            "%s, and will not follow a failover (%s). Mend that, or make it a member with priority 0."
                .formatted(its, obstacle));
  }

  private static boolean among(List<Address> members, Address server) {
    return members.stream()
        .anyMatch(member -> member.port() == server.port() && member.resolvesLike(server.host()));
  }
}
