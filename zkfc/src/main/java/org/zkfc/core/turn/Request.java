package org.zkfc.core.turn;

import java.time.Duration;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.TermWrite;
import org.zkfc.elector.state.Suspect;
import org.zkfc.health.Position;
import org.zkfc.health.ProcessState;
import org.zkfc.health.Quorum;
import org.zkfc.health.QuorumReplication;
import org.zkfc.health.ServiceStatus;

/**
 * A call that the controller wants made elsewhere. Each ends in exactly one {@link
 * Event.Completed}, within its timeout, unless it is cancelled first.
 *
 * @param <R> the value of its {@link Outcome.Ok}
 */
public sealed interface Request<R> {
  /** The value of a request that has none. */
  enum Done {
    DONE
  }

  /** A request that needs a thread. */
  sealed interface Blocking<R> extends Request<R> {
    Duration timeout();
  }

  /** A service's answer, with the local process that gave it, if that is known and still runs. */
  record Identity(ServiceStatus status, @Nullable String process) {}

  /** Ends after the snapshot that follows it has been observed. ZooKeeper's client bounds it. */
  record WriteTerm(TermWrite write) implements Request<Done> {}

  /** Reads a peer's status server. If {@code fresh}, the peer polls its service first. */
  record AskPeer(String member, boolean fresh, Duration timeout)
      implements Blocking<StatusReport> {}

  /** Asks any member's service for its status. */
  record Probe(String member, Duration timeout) implements Blocking<ServiceStatus> {}

  /** Prepares the local service's activation, and closes any that was prepared before. */
  record Identify(Duration timeout) implements Blocking<Identity> {}

  /** Uses what the {@link Identify} with this id prepared, and closes it before completing. */
  record Activate(
      long identifyId,
      long epoch,
      OptionalLong until,
      QuorumReplication.@Nullable Mandate mandate,
      Duration timeout)
      implements Blocking<Done> {}

  /** Makes any member's service standby, and then asks for its status. */
  record StepDown(String member, long epoch, @Nullable String follow, Duration timeout)
      implements Blocking<ServiceStatus> {}

  /** Lets the others copy from any member's standby service, though it follows nobody. */
  record ServeCopies(String member, long epoch, Position least, Duration timeout)
      implements Blocking<Done> {}

  /** Has the local standby leave this epoch for good. */
  record Detach(long epoch, Duration timeout) implements Blocking<Done> {}

  /** Changes the local active's quorum, and cancels every such request before it. */
  record ChangeQuorum(long epoch, Quorum known, Quorum next, Duration timeout)
      implements Blocking<Done> {}

  /** Does what it can of the local active's step-down while that still serves. */
  record PrepareHandover(Duration timeout) implements Blocking<Done> {}

  /** Tries the local service's gentle remedy. True if that ended whatever was in the way. */
  record Unblock(Duration timeout) implements Blocking<Boolean> {}

  /** Extends the local service's lease. */
  record Grant(long epoch, String instance, long until, Duration timeout)
      implements Blocking<Done> {}

  /** Lets the floating IP answer on this host until this instant. */
  record HoldAddress(long until, Duration timeout) implements Blocking<Done> {}

  /** Takes the floating IP off this host, and cancels every {@link HoldAddress} before it. */
  record DropAddress(Duration timeout) implements Blocking<Done> {}

  /** Pauses the local service's writes for at most {@code limit}, and then asks for its status. */
  record PauseWrites(Duration limit, Duration timeout) implements Blocking<ServiceStatus> {}

  /** Lets the local service write again. */
  record ResumeWrites(Duration timeout) implements Blocking<Done> {}

  /** Succeeds as soon as the local process is not running, or with {@code RUNNING} at the end. */
  record AwaitExit(String process, Duration timeout) implements Blocking<ProcessState> {}

  /** False if it was gone already. Fails for a process that this sidecar cannot vouch for. */
  record Kill(String process, Duration timeout) implements Blocking<Boolean> {}

  /**
   * Runs one of {@link ControllerConfig#fenceMethods}.
   *
   * @param activationInFlight a script may yet start the service again, so a method that only kills
   *     its process must fail
   */
  record Fence(int method, Suspect suspect, boolean activationInFlight, Duration timeout)
      implements Blocking<Done> {}
}
