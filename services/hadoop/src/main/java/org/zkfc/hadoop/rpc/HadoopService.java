package org.zkfc.hadoop.rpc;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.hadoop.ha.HAServiceProtocol;
import org.apache.hadoop.ha.HAServiceProtocol.HAServiceState;
import org.apache.hadoop.ha.HAServiceProtocol.RequestSource;
import org.apache.hadoop.ha.HAServiceProtocol.StateChangeRequestInfo;
import org.apache.hadoop.ha.HAServiceStatus;
import org.apache.hadoop.ha.proto.HAServiceProtocolProtos.HARequestSource;
import org.apache.hadoop.ha.proto.HAServiceProtocolProtos.HAStateChangeRequestInfoProto;
import org.apache.hadoop.ha.proto.HAServiceProtocolProtos.TransitionToActiveRequestProto;
import org.apache.hadoop.ha.proto.HAServiceProtocolProtos.TransitionToActiveResponseProto;
import org.apache.hadoop.ipc.RemoteException;
import org.apache.hadoop.ipc.RetriableException;
import org.jspecify.annotations.Nullable;
import org.zkfc.hadoop.config.Node;
import org.zkfc.health.Activation;
import org.zkfc.health.HAService;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;
import org.zkfc.health.Traits;
import org.zkfc.health.Upstream;

/**
 * A NameNode or ResourceManager, driven through {@code HAServiceProtocol}. Its calls carry no epoch
 * and may wait in the daemon's queue, so only the daemon's exit ends an unanswered activation.
 */
public final class HadoopService implements HAService, HAService.Reloads {
  private static final StateChangeRequestInfo BY_CONTROLLER =
      new StateChangeRequestInfo(RequestSource.REQUEST_BY_ZKFC);

  private final Node node;
  private final Dialer dialer;
  private final Traits traits;
  private final HealthCalls health;

  public HadoopService(Node node, boolean storageFences) {
    this.node = node;
    this.dialer = new Dialer(node);
    this.traits = new Traits(Traits.Binding.EXIT, storageFences);
    this.health = new HealthCalls(node, dialer, this::readStatus);
  }

  @Override
  public void exercise(Duration timeout) throws IOException {
    prepareActivation(timeout).close();
    TransitionToActiveRequestProto request =
        TransitionToActiveRequestProto.newBuilder()
            .setReqInfo(
                HAStateChangeRequestInfoProto.newBuilder()
                    .setReqSource(HARequestSource.REQUEST_BY_ZKFC))
            .build();
    TransitionToActiveResponseProto.parseFrom(request.toByteArray());
  }

  /** The daemon reads these at its start, and its sidecar's connections and login follow them. */
  @Override
  public List<String> restartKeys(Reloads fresh) {
    Node next = ((HadoopService) fresh).node;
    List<String> keys = new ArrayList<>();
    if (!node.healthAddress().equals(next.healthAddress())) {
      keys.add("dfs.namenode.lifeline.rpc-address");
    }
    if (!Objects.equals(node.controller(), next.controller())) {
      keys.add("dfs.ha.zkfc.port");
    }
    Stream.of(
            "hadoop.security.authentication",
            "hadoop.security.authorization",
            "hadoop.rpc.protection",
            node.login().keytabKey(),
            node.login().principalKey())
        .filter(key -> !Objects.equals(node.conf().get(key), next.conf().get(key)))
        .forEach(keys::add);
    return keys;
  }

  /** All that it reads needs a restart. */
  @Override
  public void takeSettingsOf(Reloads fresh) {}

  @Override
  public InetSocketAddress address() {
    return node.address();
  }

  @Override
  public Traits traits() {
    return traits;
  }

  @Override
  public ServiceStatus status(Duration timeout) throws IOException {
    return health.status(timeout);
  }

  @Override
  public ServiceStatus poll(Duration timeout) throws IOException {
    return health.poll(timeout);
  }

  /** An overloaded daemon uses the same exception to turn a call away, and may well be active. */
  private static boolean isStarting(RemoteException refusal) {
    return RetriableException.class.getName().equals(refusal.getClassName())
        && String.valueOf(refusal.getMessage()).contains("still not started");
  }

  private ServiceStatus readStatus(HAServiceProtocol daemon) throws IOException {
    HAServiceStatus status;
    try {
      status = daemon.getServiceStatus();
    } catch (RemoteException e) {
      if (isStarting(e)) {
        return starting();
      }
      throw e;
    }
    Role role =
        switch (status.getState()) {
          case ACTIVE -> Role.ACTIVE;
          case OBSERVER -> Role.OBSERVER;
          case STANDBY -> Role.STANDBY;
          case INITIALIZING, STOPPING -> null;
        };
    if (role == null) {
      return starting();
    }
    try {
      daemon.monitorHealth();
    } catch (RemoteException e) {
      if (Failures.turnsAway(e)) {
        throw e;
      }
      return answer(role, false, false, Failures.rootMessage(e));
    }
    boolean ready = status.isReadyToBecomeActive();
    return answer(role, true, ready, ready ? "" : Failures.line(status.getNotReadyReason()));
  }

  private ServiceStatus starting() {
    return answer(Role.STANDBY, false, false, "the " + node.daemon() + " is still starting");
  }

  private static ServiceStatus answer(Role role, boolean healthy, boolean ready, String detail) {
    return new ServiceStatus(role, healthy, ready, "", 0, null, null, detail);
  }

  @Override
  public Activation prepareActivation(Duration timeout) throws IOException {
    Connection<HAServiceProtocol> connection = dialer.forActivation();
    try {
      ServiceStatus identified = connection.ask(this::readStatus, timeout);
      return new BoundActivation(connection, identified, new AtomicBoolean());
    } catch (IOException e) {
      connection.close();
      throw e;
    }
  }

  @Override
  public void transitionToStandby(long epoch, @Nullable Upstream follow, Duration timeout)
      throws IOException {
    dialer.tell(
        daemon -> {
          if (daemon.getServiceStatus().getState() != HAServiceState.OBSERVER) {
            daemon.transitionToStandby(BY_CONTROLLER);
          }
        },
        timeout);
  }

  @Override
  public void close() {
    health.close();
  }

  /** Goes over the connection on which the process was identified. */
  private record BoundActivation(
      Connection<HAServiceProtocol> connection, ServiceStatus identified, AtomicBoolean sent)
      implements Activation {

    @Override
    public void transitionToActive(long epoch, OptionalLong until, Duration timeout)
        throws IOException {
      if (sent.getAndSet(true)) {
        throw new IllegalStateException("an activation is sent once");
      }
      connection.tell(daemon -> daemon.transitionToActive(BY_CONTROLLER), timeout);
    }

    @Override
    public void close() {
      connection.close();
    }
  }
}
