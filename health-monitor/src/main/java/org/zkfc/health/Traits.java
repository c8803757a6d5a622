package org.zkfc.health;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the controller may rely on for a kind of service.
 *
 * @param binding what stops an activation that is still in flight
 * @param storageFences the store rejects a former active's writes once a new one has started
 * @param quorum it has {@link QuorumReplication}, and only its own sidecar changes its role
 */
public record Traits(Binding binding, boolean storageFences, Address address, boolean quorum) {
  public Traits(Binding binding, boolean storageFences, Address address) {
    this(binding, storageFences, address, false);
  }

  public Traits(Binding binding, boolean storageFences) {
    this(binding, storageFences, Address.FIXED);
  }

  /** What a floating IP is to the service. */
  public enum Address {
    /** There is none. */
    FIXED,
    /** One way to reach it. That the address has stopped does not prove that the service has. */
    FLOATING,
    /** All that its role consists of, so the lease on the address is one on the service. */
    IS_THE_ROLE
  }

  /** What stops an activation that is still in flight from landing late. */
  public enum Binding {
    /** Any acknowledged step-down, or the exit of the process. */
    STEP_DOWN,
    /** Only the exit of the process. */
    EXIT,
    /**
     * Only a step-down by the member's own sidecar, which must first end every activation that it
     * or an earlier sidecar of this member started. Such a service is driven from its own host
     * alone, and what it does may outlive its process, so an exit proves nothing unless a listed
     * fence method brought it about.
     */
    SENDER
  }

  /** By hand, as the JVM takes a tenth of a command's time to generate a record's own. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Traits that && parts().equals(that.parts());
  }

  @Override
  public int hashCode() {
    return parts().hashCode();
  }

  private List<Object> parts() {
    return List.of(binding, storageFences, address, quorum);
  }

  public boolean hasFloatingIp() {
    return address != Address.FIXED;
  }

  public boolean addressIsTheRole() {
    return address == Address.IS_THE_ROLE;
  }

  /** Whether its own sidecar runs an activation, as a program that it can also end. */
  public boolean scripted() {
    return binding == Binding.SENDER;
  }

  public boolean reachableByPeers() {
    return binding != Binding.SENDER;
  }

  public boolean exitIsProof() {
    return binding != Binding.SENDER;
  }

  /** Whether an unanswered activation can still do harm after an acknowledged step-down. */
  public boolean onlyAnExitEndsActivation() {
    return binding == Binding.EXIT && !storageFences;
  }
}
