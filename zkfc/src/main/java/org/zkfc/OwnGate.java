package org.zkfc;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.ConfigException;
import org.zkfc.config.Member;
import org.zkfc.controller.ZKFailoverController;
import org.zkfc.core.report.ControllerStatus;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.state.Suspect;
import org.zkfc.elector.state.Term;
import org.zkfc.fencing.NetAdmin;
import org.zkfc.gate.Netfence;
import org.zkfc.plumbing.Daemons;

/** Starts and stops this member's netfence, or removes the one that it no longer has. */
final class OwnGate {
  private static final Logger LOG = LogManager.getLogger(OwnGate.class);
  private static final long LOOK_EVERY = TimeUnit.SECONDS.toNanos(10);

  /** A look takes milliseconds of CPU, which the failover that an ailment starts must not lose. */
  private static final long FIRST_LOOK_AFTER = TimeUnit.SECONDS.toNanos(1);

  private final Member self;
  private final ZKFailoverController controller;
  private final @Nullable Netfence netfence;

  /** The epoch in which ZooKeeper was last seen to count on this member's lease. */
  private long leasedIn = -1;

  private long lookAt = System.nanoTime();
  private volatile boolean told;

  OwnGate(Member self, ZKFailoverController controller) {
    this.self = self;
    this.controller = controller;
    netfence = self.ownService().ability(Netfence.class).orElse(null);
  }

  void start() {
    if (netfence == null) {
      controller.subscribe(status -> observe(controller.snapshot().term()));
      controller.subscribe(this::explainAilment);
      return;
    }
    NetAdmin.reserve();
    try {
      netfence.start();
    } catch (IOException e) {
      throw new ConfigException("netfence cannot start: " + e.getMessage() + ".", e);
    }
    LOG.info("netfence guards port {}", Netfence.text(netfence.ports()));
  }

  /** The last sidecar may have had a gate, which can go once no successor would count on it. */
  private void observe(@Nullable Term term) {
    Suspect own = term == null ? null : term.suspect(self.id());
    if (own != null && own.bound() == Suspect.Bound.SERVICE) {
      leasedIn = own.epoch();
    } else if (own != null && own.epoch() == leasedIn && !own.presumed()) {
      leasedIn = -1;
      Daemons.start("netfence-removal", this::removeLeftover);
    }
  }

  private void removeLeftover() {
    try {
      if (Netfence.removeLeftover(self.cluster(), self.id())) {
        LOG.info("removed the gate that netfence had left");
      }
    } catch (IOException e) {
      LOG.error(
          "if this member had netfence, its port is about to shut, as the gate cannot be removed:"
              + " {}. Delete the table zkfc/{}/{}/PORT with nft",
          e.getMessage(),
          self.cluster(),
          self.id());
    }
  }

  /** A gate that has shut is only named: the service behind it may be active, and replaced. */
  private void explainAilment(ControllerStatus status) {
    if (status.report().healthy()) {
      told = false;
      lookAt = System.nanoTime() + FIRST_LOOK_AFTER;
    } else if (!told && status.polledAt() != Turn.LONG_AGO && System.nanoTime() - lookAt >= 0) {
      lookAt = System.nanoTime() + LOOK_EVERY;
      Daemons.start("port-check", this::nameShutLeftover);
    }
  }

  private void nameShutLeftover() {
    InetSocketAddress service = self.ownService().address();
    try {
      String table = Netfence.shutLeftover(self.cluster(), self.id(), service).orElse(null);
      if (table != null) {
        told = true;
        LOG.error(
            "port {} is shut, it seems by the gate that netfence left, and the service behind it may"
                + " still be active. Restart the service as a standby, or make sure that no other"
                + " member is active, and then run: nft delete table {}",
            service.getPort(),
            table);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  void stop() {
    try {
      if (netfence != null) {
        netfence.stop();
      }
    } catch (IOException e) {
      LOG.warn("netfence leaves its table behind, open: {}", e.getMessage());
    }
  }
}
