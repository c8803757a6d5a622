package org.zkfc.core.local;

import org.jspecify.annotations.Nullable;
import org.zkfc.core.turn.Call;
import org.zkfc.core.turn.Request;
import org.zkfc.core.turn.Turn;

/**
 * The floating IP on this host, which answers until the instant that it was last given. It stops
 * apart from the service, so proof for one is none for the other. With no floating IP, nothing is
 * called and every answer is yes.
 */
public final class LocalAddress {
  private final Turn turn;
  private @Nullable Call<Request.Done> hold;
  private @Nullable Call<Request.Done> drop;
  private long sent;
  private boolean held;

  LocalAddress(Turn turn) {
    this.turn = turn;
  }

  private boolean unused() {
    return !turn.config().traits().hasFloatingIp();
  }

  /** Has the address answer here until this instant. Returns whether that was asked for now. */
  boolean stepHold(long until) {
    if (unused() || turn.now() >= until) {
      return false;
    }
    held = held();
    if (hold != null && until == sent && !dueAgain(hold)) {
      return false;
    }
    // One that is still out may be waiting for the interface, which must not cost a renewal.
    drop = null;
    sent = until;
    hold = turn.start(new Request.HoldAddress(until, turn.timing().lease()));
    return true;
  }

  /** Whether it has come up since it was last dropped. */
  public boolean held() {
    return unused() || held || (hold != null && hold.succeeded());
  }

  public boolean heldUntil(long until) {
    return unused() || (hold != null && hold.succeeded() && sent == until);
  }

  /** Whether it is off this host. At the start that is unknown: a crash may have left it. */
  boolean gone() {
    return unused() || (drop != null && drop.succeeded());
  }

  void stepDrop() {
    if (!gone() && (drop == null || dueAgain(drop))) {
      hold = null;
      held = false;
      drop = turn.start(new Request.DropAddress(turn.timing().lease()));
    }
  }

  private boolean dueAgain(Call<?> call) {
    return call.failed() && turn.reached(call.endedAt() + turn.timing().retryInterval());
  }
}
