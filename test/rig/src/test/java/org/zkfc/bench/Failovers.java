package org.zkfc.bench;

import com.google.gson.Gson;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;
import org.zkfc.rig.Ports;
import org.zkfc.rig.Web;

/** Trials of one fault, in milliseconds from the fault until the takeover. */
public final class Failovers {
  private static final List<String> REACTIONS = List.of("stepping down, because", "claiming epoch");

  // Not the product's own types, since tests of Hadoop keep those off their class path.
  private record History(List<Entry> entries) {}

  private record Entry(long at, String kind, List<Span> phases) {}

  private record Span(String phase, long millis) {}

  final Samples total = new Samples();
  final Samples teardown = new Samples();
  final Samples detection = new Samples();
  final Samples proof = new Samples();
  final Samples election = new Samples();
  final Samples service = new Samples();

  public double median() {
    return total.median();
  }

  public double p95() {
    return total.p95();
  }

  /** A trial of a peer, whose phases are not told apart. */
  public void add(Instant fault, Instant takeover) {
    total.add(Samples.millis(fault, takeover));
  }

  /**
   * A trial of zkfc, until the new active's transition begins.
   *
   * @param successor the status port of the new active
   */
  public void add(Instant fault, Instant transition, List<Child> sidecars, int successor)
      throws IOException {
    add(fault, transition);
    split(fault, transition, sidecars, promotion(successor, fault));
  }

  /** The same for a service that is timed until it has recovered. */
  public void addRecovered(Instant fault, Instant recovered, List<Child> sidecars, int successor)
      throws IOException {
    add(fault, recovered);
    Entry promotion = promotion(successor, fault);
    Instant activated = Instant.ofEpochMilli(promotion.at() - millis(promotion, "recover"));
    split(fault, activated, sidecars, promotion);
    serviceTook(Samples.millis(activated, recovered));
  }

  /** How long the service took over its transition. */
  public void serviceTook(double millis) {
    service.add(millis);
  }

  /** Detection ends at the first reaction in any log, and what is not proof is election. */
  private void split(Instant fault, Instant end, List<Child> sidecars, Entry promotion)
      throws IOException {
    List<Instant> reactions = new ArrayList<>();
    for (Child sidecar : sidecars) {
      sidecar
          .log()
          .lines()
          .filter(line -> REACTIONS.stream().anyMatch(line::contains))
          .map(Pace::loggedAt)
          .filter(fault::isBefore)
          .forEach(reactions::add);
    }
    Instant noticed = Collections.min(reactions);
    double proving = (double) millis(promotion, "release") + millis(promotion, "prove");
    detection.add(Samples.millis(fault, noticed));
    proof.add(proving);
    election.add(Samples.millis(noticed, end) - proving);
  }

  private static long millis(Entry entry, String phase) {
    return entry.phases().stream()
        .filter(span -> span.phase().equals(phase))
        .mapToLong(Span::millis)
        .sum();
  }

  private static Entry promotion(int statusPort, Instant fault) {
    return Await.await("the failover's history")
        .until(
            () ->
                new Gson()
                        .fromJson(Web.get(Ports.HOST, statusPort, "/history").body(), History.class)
                        .entries()
                        .stream()
                        .filter(entry -> entry.kind().equals("PROMOTED"))
                        .filter(entry -> entry.at() >= fault.toEpochMilli())
                        .findFirst(),
            Optional::isPresent)
        .orElseThrow();
  }
}
