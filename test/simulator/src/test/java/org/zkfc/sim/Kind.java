package org.zkfc.sim;

import org.zkfc.health.Traits;

/** The kinds of service, by what protects them. */
enum Kind {
  /** Checks epoch and instance, and stops by itself when its lease runs out. */
  LEASE_ENFORCING(Traits.Binding.STEP_DOWN),
  EPOCH_CHECKING(Traits.Binding.STEP_DOWN),
  /** Like Redis: an activation needs a connection that no step-down has closed. */
  CONNECTION_BOUND(Traits.Binding.STEP_DOWN),
  /** Like a NameNode on NFS: an activation reaches one process, but at any time. */
  PROCESS_BOUND(Traits.Binding.EXIT),
  /** Like a NameNode on a journal quorum. */
  STORAGE_FENCED(Traits.Binding.EXIT),
  SCRIPT(Traits.Binding.SENDER),
  /** Like PostgreSQL: a write is acknowledged only once a quorum has it. */
  QUORUM(Traits.Binding.STEP_DOWN);

  private final Traits.Binding binding;

  Kind(Traits.Binding binding) {
    this.binding = binding;
  }

  Traits traits() {
    return new Traits(binding, this == STORAGE_FENCED, Traits.Address.FIXED, this == QUORUM);
  }

  boolean checksEpochs() {
    return this == LEASE_ENFORCING || this == EPOCH_CHECKING;
  }

  boolean namesInstances() {
    return binding == Traits.Binding.STEP_DOWN;
  }
}
