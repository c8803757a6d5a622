package org.zkfc.controller;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.core.turn.Request;
import org.zkfc.core.turn.Request.Done;
import org.zkfc.fencing.FenceException;
import org.zkfc.fencing.FenceTarget;
import org.zkfc.health.Activation;
import org.zkfc.health.HAService;
import org.zkfc.health.HAService.HoldsAddress;
import org.zkfc.health.HAService.PausesWrites;
import org.zkfc.health.HAService.TakesGrants;
import org.zkfc.health.HAService.Unblocks;
import org.zkfc.health.HealthMonitor;
import org.zkfc.health.PeerService;
import org.zkfc.health.PeerService.ServesCopies;
import org.zkfc.health.QuorumReplication;
import org.zkfc.health.ServiceRefusedException;
import org.zkfc.health.ServiceStatus;
import org.zkfc.health.Upstream;
import org.zkfc.status.PeerClient;

/** The blocking call behind each {@link Request}, other than a write of the term. */
final class RequestCalls {
  /** The work, how long it may take, and what must happen before its end is reported. */
  record Job(Work work, Duration timeout, Runnable cleanUp) {}

  /** A blocking call. */
  @FunctionalInterface
  interface Work {
    Object call() throws IOException, FenceException, InterruptedException;
  }

  private record Prepared(long id, Activation activation) {}

  private final String self;
  private final HAService local;
  private final @Nullable TakesGrants grants;
  private final @Nullable HoldsAddress address;
  private final @Nullable PausesWrites pauses;
  private final @Nullable Unblocks unblocks;
  private final HealthMonitor monitor;
  private @Nullable Prepared prepared;

  RequestCalls(Member self, HealthMonitor monitor) {
    this.self = self.id();
    this.local = self.ownService();
    this.grants = local.ability(TakesGrants.class).orElse(null);
    this.address = local.ability(HoldsAddress.class).orElse(null);
    this.pauses = local.ability(PausesWrites.class).orElse(null);
    this.unblocks = local.ability(Unblocks.class).orElse(null);
    this.monitor = monitor;
  }

  /** Every kind of request shares these lambdas, since the JVM takes a millisecond to link each. */
  Job jobFor(long id, Request.Blocking<?> request, Setup setup) {
    Activation activation =
        request instanceof Request.Activate activate ? take(activate.identifyId()) : null;
    return new Job(
        () -> call(id, request, activation, setup),
        limitOf(request, setup),
        () -> {
          if (activation != null) {
            activation.close();
          }
        });
  }

  /** Two kinds of request end with a second call, for the status. */
  private static Duration limitOf(Request.Blocking<?> request, Setup setup) {
    Duration timeout = request.timeout();
    if (request instanceof Request.StepDown) {
      return timeout.plus(setup.timing().healthTimeout());
    }
    return request instanceof Request.PauseWrites ? timeout.plus(timeout) : timeout;
  }

  private Object call(long id, Request<?> request, @Nullable Activation activation, Setup setup)
      throws IOException, FenceException, InterruptedException {
    if (request instanceof Request.AskPeer ask) {
      return PeerClient.ask(member(setup, ask.member()), ask.fresh(), ask.timeout());
    }
    if (request instanceof Request.Probe probe) {
      return member(setup, probe.member()).service().status(probe.timeout());
    }
    if (request instanceof Request.Identify identify) {
      return identify(id, identify.timeout());
    }
    if (request instanceof Request.StepDown stepDown) {
      return stepDown(stepDown, setup);
    }
    if (request instanceof Request.PauseWrites pause) {
      if (pauses != null) {
        pauses.pauseWrites(pause.limit(), pause.timeout());
      }
      return local.status(pause.timeout());
    }
    if (request instanceof Request.AwaitExit exit) {
      return monitor.awaitExit(exit.process(), exit.timeout());
    }
    if (request instanceof Request.Kill kill) {
      return monitor.kill(kill.process(), kill.timeout());
    }
    if (request instanceof Request.Unblock unblock) {
      return unblocks != null && unblocks.unblock(unblock.timeout());
    }
    if (request instanceof Request.Activate activate) {
      if (activate.mandate() != null) {
        quorum().mandate(activate.epoch(), activate.mandate());
      }
      requireNonNull(activation)
          .transitionToActive(activate.epoch(), activate.until(), activate.timeout());
    } else if (request instanceof Request.Grant grant) {
      if (grants == null) {
        throw new ServiceRefusedException("this kind of service does not enforce a lease");
      }
      grants.grant(grant.epoch(), grant.instance(), grant.until(), grant.timeout());
    } else if (request instanceof Request.HoldAddress hold) {
      requireNonNull(address).holdAddress(id, hold.until(), hold.timeout());
    } else if (request instanceof Request.DropAddress drop) {
      requireNonNull(address).dropAddress(id, drop.timeout());
    } else if (request instanceof Request.Detach detach) {
      quorum().detach(detach.epoch(), detach.timeout());
    } else if (request instanceof Request.ChangeQuorum change) {
      quorum().changeQuorum(id, change.epoch(), change.known(), change.next(), change.timeout());
    } else if (request instanceof Request.PrepareHandover prepare) {
      quorum().prepareHandover(prepare.timeout());
    } else if (request instanceof Request.ResumeWrites resume) {
      local.ability(QuorumReplication.class).ifPresent(QuorumReplication::callOffHandover);
      if (pauses != null) {
        pauses.resumeWrites(resume.timeout());
      }
    } else if (request instanceof Request.ServeCopies serve) {
      var source = member(setup, serve.member()).service().ability(ServesCopies.class);
      if (source.isPresent()) {
        source.get().serveCopies(serve.epoch(), serve.least(), serve.timeout());
      }
    } else {
      fence((Request.Fence) request, setup);
    }
    return Done.DONE;
  }

  private QuorumReplication quorum() {
    return local.ability(QuorumReplication.class).orElseThrow();
  }

  /** Requests that only ask, and only this sidecar. A fresh answer would run a script each time. */
  List<Request<?>> harmless(Duration timeout) {
    return List.of(
        new Request.AskPeer(self, !local.traits().scripted(), timeout),
        new Request.AwaitExit("", Duration.ZERO));
  }

  private static Member member(Setup setup, String id) throws IOException {
    return setup.member(id).orElseThrow(() -> new IOException(id + " is no longer a member"));
  }

  private Request.Identity identify(long id, Duration timeout) throws IOException {
    Activation activation = local.prepareActivation(timeout);
    Prepared unused = keep(new Prepared(id, activation));
    if (unused != null) {
      unused.activation().close();
    }
    ServiceStatus status = activation.identified();
    return new Request.Identity(status, monitor.processOf(status));
  }

  /** Keeps the later of two preparations, and returns the other. */
  private synchronized @Nullable Prepared keep(Prepared next) {
    Prepared before = prepared;
    if (before != null && before.id() > next.id()) {
      return next;
    }
    prepared = next;
    return before;
  }

  private synchronized Activation take(long id) {
    Prepared taken = requireNonNull(prepared);
    if (taken.id() != id) {
      throw new IllegalStateException("activation " + id + " was not prepared");
    }
    prepared = null;
    return taken.activation();
  }

  private static ServiceStatus stepDown(Request.StepDown request, Setup setup) throws IOException {
    String follow = request.follow();
    Upstream upstream = follow == null ? null : new Upstream(follow, member(setup, follow).uri());
    PeerService service = member(setup, request.member()).service();
    service.transitionToStandby(request.epoch(), upstream, request.timeout());
    return service.status(setup.timing().healthTimeout());
  }

  private static void fence(Request.Fence request, Setup setup)
      throws IOException, FenceException, InterruptedException {
    Member suspect = member(setup, request.suspect().member());
    if (request.method() >= suspect.fencer().methodNames().size()) {
      throw new IOException("that fence method is no longer listed");
    }
    InetSocketAddress address = suspect.service().address();
    FenceTarget target =
        new FenceTarget(
            suspect.id(),
            address.getHostString(),
            address.getPort(),
            request.suspect().epoch(),
            request.activationInFlight() || !suspect.service().traits().exitIsProof(),
            request.suspect().process(),
            request.activationInFlight() ? null : suspect.standbyTest());
    suspect.fencer().fence(request.method(), target, request.timeout());
  }
}
