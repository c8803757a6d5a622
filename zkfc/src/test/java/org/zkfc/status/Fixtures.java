package org.zkfc.status;

import java.net.InetSocketAddress;
import java.net.URI;
import org.zkfc.config.Member;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.health.Position;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;

final class Fixtures {
  private Fixtures() {}

  static Member member(String cluster, String id, int port) {
    InetSocketAddress address = InetSocketAddress.createUnresolved("127.0.0.1", port);
    return new Member(
        cluster, id, address, address, URI.create("http://service"), 100, null, null, null);
  }

  static StatusReport report(Role role, boolean healthy, boolean holding, String reason) {
    return report(role, healthy, holding, reason, null);
  }

  static StatusReport report(
      Role role, boolean healthy, boolean holding, String reason, String replicationFault) {
    ServiceStatus service =
        new ServiceStatus(role, healthy, true, "one", 7, new Position(7, 42), null, "");
    return new StatusReport(
        "a",
        role.label(),
        healthy,
        7,
        holding ? "a" : null,
        reason,
        "CODE",
        "phase",
        false,
        true,
        holding,
        0,
        null,
        role == Role.STANDBY && healthy && replicationFault == null,
        replicationFault,
        replicationFault,
        service,
        "1.2.3");
  }
}
