/**
 * Every decision of the controller. Nothing here does I/O, starts a thread or reads a clock, so the
 * simulator runs exactly what ships. Instants are nanoseconds on the caller's monotonic clock.
 *
 * <p>Start at {@link org.zkfc.core.Controller#on}. A turn takes in one event, lets the watches and
 * then the phase look at the facts, and returns effects. A phase keeps the handles of its own
 * calls, so a late reply to one that is over is never seen. Each package uses only those after it:
 * report, phase, proof, candidate, lease, local, cluster, turn.
 *
 * <p>Nothing blocks. A method named step... or await... starts the calls that it needs, and says
 * whether it has its answer yet; it is called again in the next turn.
 *
 * <h2>Phases</h2>
 *
 * <pre>
 * Standby     | not the holder; claims when it may      | Claiming Surveying
 * Surveying   | no term; asks everybody, and founds one | Claiming Standby
 * Claiming    | one write that takes the lock           | Activating Active Gathering Proving Releasing Resigning Standby
 * Holding     | any phase below, on losing term or lease | Releasing Standby
 * Gathering   | with a quorum: waits for enough to detach | Copying Proving Resigning
 * Proving     | finds proof that each suspect stopped   | Activating Comparing Resigning
 * Comparing   | asks who has the most data              | Activating Copying Resigning
 * Copying     | gets what only a non-candidate has      | Comparing Gathering Resigning
 * Activating  | records the suspect, then activates     | Recovering Releasing Resigning Standby Unadopted
 * Unadopted   | an adoption failed; the service stays   | Activating Releasing Standby
 * Serving     | the next four, if the service fails     | Releasing Standby
 * Recovering  | activated, but not yet serving          | Active Parting Releasing
 * Active      | serving; keeps the term current         | HandingOver Parting Recovering Releasing
 * HandingOver | still serving; the target catches up    | Active Parting Releasing
 * Parting     | the sidecar exits; the service stays    | Releasing
 * Releasing   | stops our own service                   | Draining Resigning
 * Draining    | the target gets the last writes         | Resigning
 * Resigning   | drops the lock                          | Standby
 * </pre>
 *
 * <p>In a crash the old active goes Active, Releasing, Resigning, Standby. Its successor goes
 * Standby, Claiming, Proving, Comparing, Activating, Recovering, Active. A handover puts
 * HandingOver before Releasing, and Draining after it if the target still lacks a write. With
 * quorum replication, Gathering comes before Proving, and there is no Comparing.
 *
 * <h2>Invariants</h2>
 *
 * <ul>
 *   <li>A service is activated only after the term names it as a suspect, and names no other.
 *   <li>Only a proof takes a suspect out of the term. Winning the lock proves nothing.
 *   <li>No grant outlasts any other member's wait, and nothing shortens a wait.
 *   <li>The lease and the members change in the term first, and a shorter lease only as grants end.
 *   <li>Each claim has a higher epoch than any that a member is known to have seen.
 *   <li>Nobody is activated who lacks a write that an answering member has, unless by force.
 *   <li>With quorum replication, every write that is acknowledged is on the quorum in the term.
 *   <li>A service that may still serve is stopped only for a successor, or by its lease.
 * </ul>
 *
 * <h2>Words</h2>
 *
 * <ul>
 *   <li><b>Term</b>: the znode that says who holds which <b>epoch</b>, a number that only grows.
 *   <li><b>Holder</b>: the member that has the lock. It is the <b>active</b> once its service
 *       serves.
 *   <li><b>Suspect</b>: an activation that may still act. The active is always one. Its own sidecar
 *       <b>releases</b> it by seeing it stop; anybody else needs a <b>proof</b>.
 *   <li><b>Step-down</b>: the call that makes a service standby. It also names whom to follow.
 *   <li><b>Floor</b>: the highest epoch that a service has accepted. It refuses calls below that.
 *   <li><b>Wait</b>: a standby's promise not to take the holder's <b>lease</b> for expired.
 *   <li><b>Grant</b>: time in which a service that enforces the lease may act.
 *   <li><b>Position</b>: how much data a service has. The term <b>needs</b> one of a successor.
 *   <li><b>Fit</b>: could be activated, whatever its data. A <b>candidate</b> could take over now.
 *   <li><b>Adoption</b>: the activation, in a new term, of a service that is active already.
 *   <li><b>Instance</b>: a service's own name for its process. <b>Process</b>: the sidecar's.
 *   <li><b>Bound</b>: what stops a suspect when its lease ends. <b>Binding</b>: what stops an
 *       activation in flight. A suspect is <b>presumed</b> if the term that knew of it was lost.
 *   <li><b>Grace</b>: the time that a silent service gets before it is killed or fenced.
 *   <li><b>Ailing</b>: silent or unhealthy, yet perhaps still serving. <b>Cede</b>: withdraw for a
 *       time.
 *   <li><b>Quorum</b>: members, and how many of them have each acknowledged write. A standby that
 *       has <b>detached</b> confirms no more of an epoch, so its position is final.
 *   <li><b>Order</b>: an operator's {@code -failover}.
 *   <li><b>Stock</b>: Hadoop's own controller. It names its active in the <b>breadcrumb</b> znode,
 *       which is <b>stray</b> if the term does not know of it.
 * </ul>
 */
@NullMarked
package org.zkfc.core;

import org.jspecify.annotations.NullMarked;
