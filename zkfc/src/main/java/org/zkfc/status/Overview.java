package org.zkfc.status;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.Addresses;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.elector.Snapshot;
import org.zkfc.elector.state.HistoryEntry;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.health.Position;

/** Puts together {@code /cluster}: every member, from its own sidecar or else from its znode. */
final class Overview {
  /**
   * @param active as this sidecar last read it in ZooKeeper
   * @param stuck this sidecar's control loop is not turning, so its own row is old
   */
  record Body(
      String cluster,
      String self,
      long epoch,
      @Nullable String active,
      boolean paused,
      boolean stuck,
      @Nullable String zookeeperError,
      List<Row> members,
      List<HistoryEntry> history) {}

  /**
   * @param source {@code sidecar}, {@code zookeeper} or {@code none}
   * @param whyNotCandidate null unless its own sidecar says
   * @param position as text, since a script's numbers are too small for an offset
   * @param error why its sidecar gave no answer
   */
  record Row(
      String id,
      String address,
      String source,
      String state,
      @Nullable Boolean healthy,
      boolean serving,
      boolean candidate,
      @Nullable String whyNotCandidate,
      @Nullable String position,
      String reason,
      @Nullable String error) {}

  private final Setup setup;
  private final StatusSource source;
  private final Map<String, Neighbour> neighbours = new ConcurrentHashMap<>();

  Overview(Setup setup, StatusSource source) {
    this.setup = setup;
    this.source = source;
  }

  Body body(StatusReport self, boolean turning) {
    Snapshot snapshot = source.snapshot();
    List<Row> rows = new ArrayList<>();
    for (Member member : setup.members()) {
      rows.add(member.id().equals(self.id()) ? row(member, self) : other(member, snapshot));
    }
    return new Body(
        setup.cluster(),
        self.id(),
        self.epoch(),
        self.active(),
        self.paused(),
        !turning,
        snapshot.obstacle(),
        rows,
        source.history().entries());
  }

  private Row other(Member member, Snapshot snapshot) {
    String id = member.id();
    Neighbour.Heard heard = neighbours.computeIfAbsent(id, key -> new Neighbour(member)).latest();
    if (heard != null && heard.report() != null) {
      return row(member, heard.report());
    }
    String address = Addresses.text(member.controller());
    String error = heard == null ? null : heard.failure();
    MemberRecord znode = snapshot.obstacle() == null ? snapshot.members().get(id) : null;
    if (znode == null) {
      return new Row(id, address, "none", "unknown", null, false, false, null, null, "", error);
    }
    return new Row(
        id,
        address,
        "zookeeper",
        znode.state(),
        znode.healthy(),
        false,
        znode.candidate(),
        null,
        null,
        znode.reason(),
        error);
  }

  private static Row row(Member member, StatusReport report) {
    Position position = report.service() == null ? null : report.service().position();
    return new Row(
        member.id(),
        Addresses.text(member.controller()),
        "sidecar",
        report.state(),
        report.healthy(),
        report.serving(),
        report.candidate(),
        report.whyNotCandidate(),
        position == null ? null : Long.toString(position.offset()),
        report.reason(),
        null);
  }
}
