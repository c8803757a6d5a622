package org.zkfc.status;

import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.zkfc.address.TcpKind;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.core.turn.Timing;
import org.zkfc.elector.state.Layout;
import org.zkfc.elector.state.NodeNames;
import org.zkfc.elector.zookeeper.ZooKeeperSettings;
import org.zkfc.fencing.FenceSettings;
import org.zkfc.fencing.NodeFencer;
import org.zkfc.health.HAService;
import org.zkfc.health.Position;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;

final class Fixtures {
  private static final Duration TIME = Duration.ofSeconds(10);

  private Fixtures() {}

  static Member member(String cluster, String id, int port) {
    InetSocketAddress address = InetSocketAddress.createUnresolved("127.0.0.1", port);
    URI uri = URI.create("tcp://service:1");
    HAService service = new TcpKind().open(cluster, id, uri, Map.of("floating-ip", "192.0.2.1/24"));
    NodeFencer fencer = NodeFencer.parse(List.of(), new FenceSettings(List.of(), TIME, Map.of()));
    return new Member(cluster, id, address, address, uri, 100, service, fencer, null);
  }

  static Setup setup(List<Member> members) {
    ZooKeeperSettings zookeeper =
        new ZooKeeperSettings(
            "zk:2181", new Layout("/zkfc/orders"), TIME, "", "", Map.of(), NodeNames.PLAIN);
    Timing timing = new Timing(TIME, TIME, TIME, TIME, TIME, TIME, TIME, TIME);
    return new Setup("orders", zookeeper, members, timing, TIME, null);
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
