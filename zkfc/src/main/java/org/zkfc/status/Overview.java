package org.zkfc.status;

import com.codahale.metrics.Gauge;
import com.codahale.metrics.MetricRegistry;
import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonPrimitive;
import com.google.gson.JsonSerializer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.core.report.ControllerStatus;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.elector.Snapshot;
import org.zkfc.elector.state.HistoryEntry;
import org.zkfc.health.Position;
import org.zkfc.metrics.Figure;

/** The whole cluster, as this sidecar sees it: for {@code /cluster}, and for some gauges. */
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

  private final Supplier<Setup> setups;
  private final BooleanSupplier refused;
  private final StatusSource source;
  private final Map<Member, Neighbour> neighbours = new ConcurrentHashMap<>();
  private final Gson json;

  Overview(
      Supplier<Setup> setups,
      BooleanSupplier refused,
      StatusSource source,
      MetricRegistry metrics) {
    this.setups = setups;
    this.refused = refused;
    this.source = source;
    // As text, since a script's numbers are too small for an offset.
    JsonSerializer<Position> offset =
        (position, type, context) -> new JsonPrimitive(Long.toString(position.offset()));
    json = Wire.JSON.newBuilder().registerTypeAdapter(Position.class, offset).create();
    metrics.register(Figure.FIT_STANDBYS.named(), (Gauge<Long>) this::candidates);
    metrics.register(
        Figure.SETTINGS_DIFFERING.named(),
        (Gauge<Integer>) () -> observe(List.of()).disagreements().keys().size());
    metrics.register(
        Figure.RELOAD_REFUSED.named(), (Gauge<Integer>) () -> refused.getAsBoolean() ? 1 : 0);
  }

  SharedSettings settings() {
    return new SharedSettings(SharedSettings.of(setups.get()).settings(), refused.getAsBoolean());
  }

  JsonElement body() {
    List<HistoryEntry> history = source.history().entries();
    Observation cluster = observe(history);
    ControllerStatus current = source.controllerStatus();
    StatusReport self = current.report();
    return json.toJsonTree(
        new Body(
            cluster.setup().cluster(),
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
    return cluster.sightings().stream().filter(cluster::candidate).count();
  }

  private Observation observe(List<HistoryEntry> history) {
    Setup setup = setups.get();
    Map<String, Neighbour.Heard> answers = askNeighbours(setup);
    Map<String, SharedSettings> settings = new LinkedHashMap<>();
    StatusReport self = source.controllerStatus().reportAt(System.nanoTime());
    Snapshot snapshot = source.snapshot();
    List<Sighting> sightings = new ArrayList<>();
    for (Member member : setup.members()) {
      Neighbour.Heard heard = answers.get(member.id());
      if (heard == null) {
        sightings.add(Sighting.bySidecar(member, self));
        settings.put(member.id(), settings());
      } else if (heard.report() != null) {
        sightings.add(Sighting.bySidecar(member, heard.report()));
        if (heard.settings() != null) {
          settings.put(member.id(), heard.settings());
        }
      } else {
        sightings.add(
            Sighting.byZnode(member, snapshot.members().get(member.id()), heard.failure()));
      }
    }
    return new Observation(
        setup,
        sightings,
        snapshot.term(),
        snapshot.control(),
        history,
        new Disagreements(settings));
  }

  private Map<String, Neighbour.Heard> askNeighbours(Setup setup) {
    neighbours.keySet().retainAll(setup.members());
    String self = source.controllerStatus().report().id();
    for (Member member : setup.members()) {
      if (!member.id().equals(self)) {
        neighbours.computeIfAbsent(member, Neighbour::new).refresh();
      }
    }
    Map<String, Neighbour.Heard> answers = new HashMap<>();
    neighbours.forEach((member, neighbour) -> answers.put(member.id(), neighbour.answer()));
    return answers;
  }
}
