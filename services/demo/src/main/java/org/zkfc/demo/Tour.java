package org.zkfc.demo;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Locale;

/** The three failovers, told as they happen. */
final class Tour {
  private final Cluster cluster;
  private final Client client = new Client();

  Tour(Cluster cluster) {
    this.cluster = cluster;
  }

  void run() throws IOException, InterruptedException {
    client.start(cluster.hosts());
    Host first = settle();
    say("   %s is active and %s is standby.", first.id(), cluster.other(first).id());
    say(
        "   A client writes a note every %d ms, to the active that the sidecars name.",
        Client.PAUSE_MILLIS);
    crash(first);
    freeze(settle());
    handOver(settle());
    settle();
    audit();
  }

  private void crash(Host old) throws IOException, InterruptedException {
    Host next = cluster.other(old);
    say("%n1. A crash: kill -9 the service on %s.", old.id());
    long start = System.nanoTime();
    old.killService();
    explain(next, client.awaitReceipt(next, start).at() - start, "the kill");
    old.restartService();
    settle();
    say("   The service on %s is started again, and stays standby.", old.id());
  }

  private void freeze(Host old) throws IOException, InterruptedException {
    Host next = cluster.other(old);
    say("%n2. A frozen host: SIGSTOP the service and the sidecar on %s.", old.id());
    say(
        "   It could wake at any moment, so %s has to wait until its lease has run out.",
        next.id());
    long start = System.nanoTime();
    old.signal("STOP");
    explain(next, client.awaitReceipt(next, start).at() - start, "the freeze");
    old.signal("CONT");
    if (!settle().equals(next)) {
      throw new DemoFailure(old.id() + " displaced " + next.id() + " after it was thawed");
    }
    say("   %s is thawed, finds that its lease is over, and becomes standby.", old.id());
  }

  private void handOver(Host old) throws IOException, InterruptedException {
    Host next = cluster.other(old);
    say("%n3. A planned handover: haadmin -failover %s", next.id());
    long start = System.nanoTime();
    cluster.handOverTo(next);
    long resumed = client.awaitReceipt(next, start).at();
    explain(
        next, resumed - client.lastReceipt(old).orElseThrow().at(), old.id() + " took its last");
  }

  private void audit() throws IOException, InterruptedException {
    List<String> acknowledged = client.stop();
    long turns = Audit.check(Files.readAllLines(cluster.notes()), acknowledged);
    say("%nChecked against the archive that both services wrote to:");
    say("   No two wrote at once: they wrote in %d turns, each in a higher epoch.", turns);
    say(
        "   The client saw no error, and each of its %,d notes is there once.",
        acknowledged.size());
  }

  /** Waits for an active and a standby, and lets the client write for a moment. */
  private Host settle() throws IOException, InterruptedException {
    Host active = cluster.awaitSteady();
    client.awaitReceipt(active, System.nanoTime() + 500_000_000);
    return active;
  }

  private void explain(Host next, long nanos, String since)
      throws IOException, InterruptedException {
    Cluster.Event promotion = Cluster.promotionOf(next::ask);
    say("   %s took its first note %,d ms after %s.", next.id(), nanos / 1_000_000, since);
    explain(promotion);
  }

  static void explain(Cluster.Event promotion) {
    say("     why:   %s", promotion.cause());
    say("     proof: %s", promotion.proof());
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the demo's class path.
  static void say(String format, Object... values) {
    System.out.println(String.format(Locale.ROOT, format, values));
  }
}
