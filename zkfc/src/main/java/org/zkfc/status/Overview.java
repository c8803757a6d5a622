package org.zkfc.status;

import com.codahale.metrics.Gauge;
import com.codahale.metrics.MetricRegistry;
import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonPrimitive;
import com.google.gson.JsonSerializer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.core.report.ControllerStatus;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.elector.Snapshot;
import org.zkfc.elector.state.HistoryEntry;
import org.zkfc.health.Position;
import org.zkfc.metrics.Figure;

/** The whole cluster, as this sidecar sees it: for {@code /cluster}, and for one gauge. */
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
      Verdict verdict,
      List<MemberStatus> members,
      List<HistoryEntry> history) {}

  private final Setup setup;
  private final StatusSource source;
  private final Map<String, Neighbour> neighbours = new ConcurrentHashMap<>();
  private final Gson json;

  Overview(Setup setup, StatusSource source, MetricRegistry metrics) {
    this.setup = setup;
    this.source = source;
    // As text, since a script's numbers are too small for an offset.
    JsonSerializer<Position> offset =
        (position, type, context) -> new JsonPrimitive(Long.toString(position.offset()));
    json = Wire.JSON.newBuilder().registerTypeAdapter(Position.class, offset).create();
    metrics.register(Figure.FIT_STANDBYS.named(), (Gauge<Long>) this::candidates);
  }

  JsonElement body() {
    List<HistoryEntry> history = source.history().entries();
    Observation cluster = observe(history);
    ControllerStatus current = source.controllerStatus();
    StatusReport self = current.report();
    return json.toJsonTree(
        new Body(
            setup.cluster(),
            self.id(),
            self.epoch(),
            self.active(),
            cluster.paused(),
            !current.turning(System.nanoTime()),
            source.snapshot().obstacle(),
            cluster.verdict(),
            cluster.members(),
            history));
  }

  /** The znodes would be cheaper to count, but they outlive their sidecars. */
  private long candidates() {
    Observation cluster = observe(List.of());
    return cluster.sightings().stream().filter(seen -> seen.candidateIn(cluster.epoch())).count();
  }

  private Observation observe(List<HistoryEntry> history) {
    Map<String, Neighbour.Heard> answers = askNeighbours();
    StatusReport self = source.controllerStatus().reportAt(System.nanoTime());
    Snapshot snapshot = source.snapshot();
    List<Sighting> sightings = new ArrayList<>();
    for (Member member : setup.members()) {
      Neighbour.Heard heard = answers.get(member.id());
      if (heard == null) {
        sightings.add(Sighting.bySidecar(member, self));
      } else if (heard.report() != null) {
        sightings.add(Sighting.bySidecar(member, heard.report()));
      } else {
        sightings.add(
            Sighting.byZnode(member, snapshot.members().get(member.id()), heard.failure()));
      }
    }
    return new Observation(setup, sightings, snapshot.term(), snapshot.control(), history);
  }

  private Map<String, Neighbour.Heard> askNeighbours() {
    String self = source.controllerStatus().report().id();
    for (Member member : setup.members()) {
      if (!member.id().equals(self)) {
        neighbours.computeIfAbsent(member.id(), id -> new Neighbour(member)).refresh();
      }
    }
    Map<String, Neighbour.Heard> answers = new HashMap<>();
    neighbours.forEach((id, neighbour) -> answers.put(id, neighbour.answer()));
    return answers;
  }
}
