package org.zkfc.gate;

import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.ServiceRefusedException;
import org.zkfc.health.ServiceStatus;

/**
 * Decides the gate's state. It is open on a standby. From before an activation it has a {@link
 * Tenant}, and follows the lease. Only a step-down that a status bears out opens it again, and once
 * it has shut, this asks for that itself, as a service on the SDK would.
 *
 * <p>It has no thread and no clock of its own, so the simulator runs it too.
 */
public final class Tenancy {
  /** How often a gate that nothing changes is written again, in case the firewall was reloaded. */
  private static final long UPKEEP_MILLIS = 5000;

  /** A tenant's rules are looked for after each poll, but a burst of polls shares one look. */
  private static final long LOOK_GAP_MILLIS = 100;

  /** What carries the decisions out. All but {@link #now} are called under the tenancy's lock. */
  public interface Gate {
    /** In milliseconds, on the clock of {@link Tenant#until}. */
    long now();

    /**
     * Lets the port answer until the tenant's lease ends.
     *
     * @throws ServiceRefusedException if its time has come. The gate is then as it was.
     */
    void runUntil(Tenant tenant) throws IOException;

    void shut(Tenant tenant) throws IOException;

    /** The process that has stood by may be another than the tenant's. */
    void open(Tenant left, String instance) throws IOException;

    void keepOpen() throws IOException;

    /** False if a reload of the firewall has taken the rules away, or nothing can tell. */
    boolean inPlace();

    /** Runs {@code gone}, from another thread, when that process is. */
    void watch(String instance, Runnable gone);

    void unwatch();

    /** Starts a step-down, at whose end {@link #demoted} is called. */
    void demote(long epoch);

    void sayEvicted(String why);

    void sayFailed(IOException upkeep);
  }

  private final Gate gate;
  private volatile @Nullable Tenant tenant;

  /** Counts the starts and ends of transitions. A status from across one says nothing. */
  private volatile long transitions;

  private long activations;
  private int activating;
  private int steppingDown;
  private boolean demoting;
  private boolean watching;
  private boolean stopped;

  /** The instance that the last poll found acting. */
  private @Nullable String acting;

  /** Until it has, only ZooKeeper knows which process is active. */
  private boolean everAnswered;

  /** The latest end of a lease that this sidecar has been given for the tenant. */
  private long granted;

  private long upkeepAt;
  private long lookAt;
  private long quietUntil = Long.MIN_VALUE;

  public Tenancy(Gate gate) {
    this.gate = gate;
  }

  /** Takes the gate over as an earlier sidecar left it. */
  public synchronized void inherit(@Nullable Tenant left) {
    tenant = left;
    upkeepAt = gate.now();
    lookAt = upkeepAt;
  }

  public @Nullable Tenant tenant() {
    return tenant;
  }

  public boolean shut() {
    Tenant now = tenant;
    return now != null && now.lapsedAt(gate.now());
  }

  /** Read before a poll, for {@link #saw}. */
  public long transitions() {
    return transitions;
  }

  public synchronized void saw(ServiceStatus status, long transitionsBefore) {
    if (transitionsBefore != transitions || activating > 0 || steppingDown > 0 || stopped) {
      return;
    }
    everAnswered = true;
    acting = status.role().mayAct() ? status.instance() : null;
    Tenant now = tenant;
    if (now == null) {
      return;
    }
    if (!now.is(status.instance()) || shut()) {
      evict(now.is(status.instance()) ? "the lease has run out" : "the service has restarted");
      if (!demoting) {
        demoting = true;
        gate.demote(Math.max(now.epoch(), status.epoch()));
      }
    } else if (!watching) {
      watching = true;
      long since = activations;
      gate.watch(status.instance(), () -> gone(status.instance(), since));
    }
  }

  public synchronized void demoted() {
    demoting = false;
  }

  /** Puts the gate under the lease. Only if this returns may the service be activated. */
  public synchronized void beginActivation(long epoch, String instance, long until)
      throws ServiceRefusedException {
    Tenant now = tenant;
    if (demoting || (now != null && now.evicted())) {
      throw new ServiceRefusedException(GatedStatus.SHUT);
    }
    transitions++;
    activations++;
    let(Tenant.of(epoch, instance, until));
    activating++;
  }

  public synchronized void endActivation() {
    activating--;
    transitions++;
  }

  /** An active that a sidecar without netfence left gets its gate with the first grant. */
  public synchronized void grant(long epoch, String instance, long until)
      throws ServiceRefusedException {
    Tenant now = tenant;
    if (now == null && (instance.equals(acting) || !everAnswered) && steppingDown == 0) {
      activations++;
      let(Tenant.of(epoch, instance, until));
    } else if (now == null || !now.is(instance)) {
      throw new ServiceRefusedException("that process is not active");
    } else if (now.evicted()) {
      throw new ServiceRefusedException("netfence has shut its port");
    } else {
      let(now.until(Math.max(until, granted)));
    }
  }

  private void let(Tenant next) throws ServiceRefusedException {
    if (stopped) {
      throw new ServiceRefusedException("the sidecar is stopping");
    }
    Tenant before = tenant;
    if (before != null && !before.process().equals(next.process())) {
      unwatch();
    }
    try {
      gate.runUntil(next);
    } catch (ServiceRefusedException e) {
      throw e;
    } catch (IOException e) {
      // The rule may be in place, and somebody must then take it away.
      tenant = before == null ? next : before;
      throw new ServiceRefusedException("netfence failed: " + e.getMessage(), e);
    }
    tenant = next;
    granted = next.until();
    // By then the next grant is overdue.
    upkeepAt = (gate.now() + next.until()) / 2;
    lookAt = gate.now() + LOOK_GAP_MILLIS;
  }

  /** Returns what {@link #stoodBy} needs. */
  public synchronized long beginStepDown() {
    steppingDown++;
    transitions++;
    return activations;
  }

  /**
   * The step-down has succeeded. It cancels only an activation that began before it, and in no
   * later epoch.
   *
   * @param after the status since; null if there is none
   */
  public synchronized void stoodBy(
      long epoch, long activationsBefore, @Nullable ServiceStatus after) {
    everAnswered = true;
    acting = null;
    Tenant now = tenant;
    if (now == null || activations != activationsBefore || epoch < now.epoch() || stopped) {
      return;
    }
    // The core takes no less for proof, and a successor then counts on the lease.
    if (after == null || after.role().mayAct()) {
      return;
    }
    unwatch();
    try {
      gate.open(now, after.instance());
      tenant = null;
    } catch (IOException e) {
      evict("it cannot be opened: " + e.getMessage());
    }
  }

  public synchronized void endStepDown() {
    steppingDown--;
    transitions++;
  }

  private synchronized void gone(String instance, long activationsBefore) {
    Tenant now = tenant;
    // An adoption activates the very process that was being watched.
    boolean named = now != null && !instance.isEmpty() && now.is(instance);
    if (activations != activationsBefore && !named) {
      // It may speak of an earlier tenant.
      unwatch();
    } else if (watching) {
      evict("the service's process has gone");
    }
  }

  /** The next poll watches again, if there is still a tenant. */
  synchronized void unwatch() {
    watching = false;
    gate.unwatch();
  }

  private void evict(String why) {
    Tenant now = tenant;
    if (now != null && !now.evicted()) {
      tenant = now.until(0);
      unwatch();
      upkeepAt = gate.now();
      keepUp();
      gate.sayEvicted(why);
    }
  }

  /** After every poll, whether or not that had an answer. */
  public synchronized void keepUp() {
    boolean flushed = !stopped && flushed();
    if (stopped || (!flushed && gate.now() < upkeepAt)) {
      return;
    }
    Tenant now = tenant;
    try {
      if (now == null) {
        upkeepAt = gate.now() + UPKEEP_MILLIS;
        gate.keepOpen();
      } else if (shut()) {
        gate.shut(now);
      } else if (granted != 0) {
        renewOrShut(now);
      } else if (flushed) {
        // An inherited note grants nothing.
        gate.shut(now);
      }
    } catch (IOException e) {
      upkeepAt = gate.now() + UPKEEP_MILLIS;
      if (gate.now() >= quietUntil) {
        quietUntil = upkeepAt;
        gate.sayFailed(e);
      }
    }
  }

  private boolean flushed() {
    if (tenant == null || gate.now() < lookAt) {
      return false;
    }
    lookAt = gate.now() + LOOK_GAP_MILLIS;
    return !gate.inPlace();
  }

  private void renewOrShut(Tenant now) throws IOException {
    try {
      gate.runUntil(now);
    } catch (ServiceRefusedException tooLate) {
      gate.shut(now);
    }
  }

  /** From here it changes nothing. */
  synchronized void stop() {
    stopped = true;
    unwatch();
  }

  synchronized boolean vacant() {
    return tenant == null && !stopped;
  }
}
