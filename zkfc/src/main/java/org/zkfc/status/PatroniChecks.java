package org.zkfc.status;

import static java.util.Objects.requireNonNullElse;

import java.net.URI;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;
import org.zkfc.logging.Printable;

/**
 * The health checks of Patroni, so that a load balancer which was set up for it needs no change.
 */
final class PatroniChecks {
  static final Set<String> PATHS =
      Set.of("/primary", "/master", "/leader", "/read-write", "/replica", "/read-only");

  private static final Pattern LAG = Pattern.compile("(?:^|&)lag=([^&]*)");
  private static final Pattern SIZE = Pattern.compile("(\\d{1,15}) ?([kMGT]?)B?");

  private PatroniChecks() {}

  static Reply reply(URI uri, StatusReport report) {
    boolean replicas = uri.getPath().equals("/replica") || uri.getPath().equals("/read-only");
    if (report.serving() && !uri.getPath().equals("/replica")) {
      return Reply.text(200, Printable.line(report.reason()));
    }
    long limit = Long.MAX_VALUE;
    Matcher lag = LAG.matcher(requireNonNullElse(uri.getQuery(), ""));
    if (replicas && lag.find()) {
      Matcher size = SIZE.matcher(lag.group(1));
      if (!size.matches()) {
        return Reply.text(400, "lag must be a size, such as 1048576, 64kB or 16MB");
      }
      int power = size.group(2).isEmpty() ? 0 : "kMGT".indexOf(size.group(2)) + 1;
      limit = (long) (Long.parseLong(size.group(1)) * Math.pow(1024, power));
    }
    String whyNot = replicas ? whyNoReplica(report, limit) : report.reason();
    return Reply.text(
        whyNot == null ? 200 : 503, Printable.line(requireNonNullElse(whyNot, report.reason())));
  }

  private static @Nullable String whyNoReplica(StatusReport report, long limit) {
    ServiceStatus service = report.service();
    if (service == null || !report.healthy() || service.role() != Role.STANDBY) {
      return report.reason();
    }
    if (report.replicationFault() != null) {
      return report.replicationFault();
    }
    if (service.link() != null && !service.link().up()) {
      return "it is not replicating";
    }
    long behind = service.quorum() == null ? 0 : service.quorum().behind();
    return behind > limit ? "it is " + Lag.bytes(behind) + " behind" : null;
  }
}
