package org.zkfc.sim;

import static org.zkfc.sim.Exchange.ok;

import org.zkfc.core.turn.Outcome;
import org.zkfc.core.turn.Request.Done;

/** A sidecar's calls for the floating IP. */
final class SimAddress {
  private final SimSidecar sidecar;
  private final Host host;
  private long drops;

  SimAddress(SimSidecar sidecar) {
    this.sidecar = sidecar;
    host = sidecar.host;
  }

  void hold(Exchange<Done> exchange, long until) {
    long dropsBefore = drops;
    long sentAt = host.clock.nanos();
    sidecar.workers.after(
        host.lateness(),
        () -> {
          long end = until + (host.kernel.countsFromArrival ? host.clock.nanos() - sentAt : 0);
          if (drops != dropsBefore || host.clock.nanos() >= end) {
            exchange.end(new Outcome.Failed<>("it came too late", true));
            return;
          }
          if (!host.kernel.answersForAddress()) {
            host.cluster.world.log(host, "ANSWERS for the address");
            host.cluster.world.coverage.count(Coverage.Check.ONE_HOST_HAS_THE_ADDRESS);
          }
          host.kernel.holdAddress(end);
          exchange.end(ok(Done.DONE));
        });
  }

  void drop(Exchange<Done> exchange) {
    drops++;
    sidecar.workers.after(
        0,
        () -> {
          host.kernel.dropAddress();
          exchange.end(ok(Done.DONE));
        });
  }
}
