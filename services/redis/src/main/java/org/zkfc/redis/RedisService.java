package org.zkfc.redis;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.Activation;
import org.zkfc.health.Finding;
import org.zkfc.health.HAService;
import org.zkfc.health.PeerService;
import org.zkfc.health.Position;
import org.zkfc.health.ProcessClaim;
import org.zkfc.health.ServiceRefusedException;
import org.zkfc.health.ServiceStatus;
import org.zkfc.health.Traits;
import org.zkfc.health.Upstream;
import org.zkfc.redis.sentinel.SentinelPort;

/** One Redis: a master is active, and a replica is standby. */
final class RedisService
    implements HAService,
        HAService.PausesWrites,
        HAService.Unblocks,
        HAService.Reloads,
        HAService.NamesItsConnections,
        HAService.TakesSockets,
        PeerService.CountsBytes,
        PeerService.ServesCopies,
        PeerService.TellsItsProcess,
        PeerService.TellsItsListeners,
        PeerService.Checks {
  private static final Traits TRAITS = new Traits(Traits.Binding.STEP_DOWN, false);

  private final Endpoint endpoint;
  private final Observer observer;
  private final Following following;
  private final Readiness readiness;
  private final Demotion demotion;
  private final CopySource source;
  private final Upkeep upkeep;
  private volatile @Nullable SentinelPort sentinel;

  RedisService(Endpoint endpoint, @Nullable SentinelPort sentinel) {
    this.sentinel = sentinel;
    this.endpoint = endpoint;
    observer = new Observer(endpoint);
    following = new Following(endpoint);
    readiness = new Readiness(endpoint, following);
    demotion = new Demotion(endpoint, observer, following);
    source = new CopySource(endpoint, observer);
    upkeep = new Upkeep(endpoint, observer);
  }

  @Override
  public void takeSettingsOf(Reloads fresh) {
    endpoint.takeSettingsOf(((RedisService) fresh).endpoint);
    sentinel = ((RedisService) fresh).sentinel;
  }

  @Override
  public InetSocketAddress address() {
    return endpoint.address().unresolved();
  }

  @Override
  public <T> Optional<T> ability(Class<T> type) {
    return Optional.ofNullable(type.isInstance(this) ? this : sentinel)
        .filter(type::isInstance)
        .map(type::cast);
  }

  @Override
  public Traits traits() {
    return TRAITS;
  }

  @Override
  public ServiceStatus status(Duration timeout) throws IOException {
    return status(look(new Deadline(timeout)));
  }

  private Reading look(Deadline deadline) throws IOException {
    return observer.read(endpoint.send(Observer.ask(new Batch()), deadline));
  }

  private ServiceStatus status(Reading reading) throws ServiceRefusedException {
    return reading.status(readiness.obstacle(reading), following.link(reading.info()));
  }

  @Override
  public ServiceStatus poll(Duration timeout) throws IOException {
    Deadline deadline = new Deadline(timeout);
    Batch login = new Batch().add(endpoint.accounts().loginAgain());
    List<Reply> replies = endpoint.send(Observer.ask(login), deadline);
    Reading reading = observer.read(replies);
    readiness.renew(reading.info(), replies.get(0), deadline);
    upkeep.consider(reading);
    return status(reading);
  }

  @Override
  public Activation prepareActivation(Duration timeout) throws IOException {
    return promotion(endpoint.lookAsActivator(new Deadline(timeout)));
  }

  private Promotion promotion(Endpoint.Exchange identify) throws IOException {
    try {
      ServiceStatus status = status(observer.readAfter(identify.replies()));
      return new Promotion(identify.connection(), endpoint, status, upkeep);
    } catch (IOException e) {
      identify.connection().close();
      throw e;
    }
  }

  @Override
  public void transitionToStandby(long epoch, @Nullable Upstream follow, Duration timeout)
      throws IOException {
    demotion.run(epoch, follow, new Deadline(timeout));
  }

  @Override
  public void serveCopies(long epoch, Position least, Duration timeout) throws IOException {
    source.serve(epoch, least, new Deadline(timeout));
  }

  /** Redis ends only a script that has written nothing. */
  @Override
  public boolean unblock(Duration timeout) throws IOException {
    Batch kill = new Batch().add("SCRIPT", "KILL").add("FUNCTION", "KILL");
    List<Reply> replies = endpoint.sendWithRights(kill, new Deadline(timeout));
    if (replies.stream().anyMatch(reply -> reply.error().isEmpty())) {
      return true;
    }
    for (Reply reply : replies) {
      if (reply.failedWith("NOPERM")) {
        throw new ServiceRefusedException(reply.refusal());
      }
    }
    return false;
  }

  @Override
  public List<Finding> check(
      List<Upstream> members, boolean local, Duration hungAfter, Duration timeout)
      throws IOException {
    Deadline deadline = new Deadline(timeout);
    return Checkup.of(endpoint, look(deadline), members, local, hungAfter, sentinel, deadline);
  }

  @Override
  public ProcessClaim process(Duration timeout) throws IOException {
    Batch ask = new Batch().add("INFO", "server", "cpu");
    Info info = new Info(endpoint.send(ask, new Deadline(timeout)).get(0));
    long port = info.port();
    return new ProcessClaim(info.pid(), info.cpuTime(), line -> LocalProcess.mayServe(line, port));
  }

  @Override
  public @Nullable String listenerBeside(Set<Integer> ports, Duration timeout) throws IOException {
    Batch ask = new Batch().add("CONFIG", "GET", "unixsocket", "port", "tls-port");
    Reply reply = endpoint.sendWithRights(ask, new Deadline(timeout)).get(0);
    reply.require();
    Map<String, String> settings = reply.settings();
    String socket = settings.getOrDefault("unixsocket", "");
    if (!socket.isEmpty()) {
      return "Redis also takes writes on the Unix socket %s; remove unixsocket from redis.conf"
          .formatted(socket);
    }
    for (String key : List.of("port", "tls-port")) {
      String port = settings.getOrDefault(key, "0");
      if (!port.equals("0") && ports.stream().map(String::valueOf).noneMatch(port::equals)) {
        return "Redis also takes writes on port %s; write netfence(%1$s)".formatted(port);
      }
    }
    return null;
  }

  @Override
  public void onConnect(Consumer<Socket> listener) {
    endpoint.onConnect(listener);
  }

  @Override
  public HAService over(Source sockets) {
    return new RedisService(endpoint.over(sockets), null);
  }

  @Override
  public void pauseWrites(Duration limit, Duration timeout) throws IOException {
    run(List.of("CLIENT", "PAUSE", Long.toString(limit.toMillis()), "WRITE"), timeout);
  }

  @Override
  public void resumeWrites(Duration timeout) throws IOException {
    run(List.of("CLIENT", "UNPAUSE"), timeout);
  }

  @Override
  public void exercise(Duration timeout) throws IOException {
    Deadline deadline = new Deadline(timeout);
    Connection connection = endpoint.connect(deadline);
    List<Reply> replies = connection.send(Observer.ask(new Batch()), deadline);
    promotion(new Endpoint.Exchange(connection, replies)).close();
    Batch unused = endpoint.accounts().becomeActivator();
  }

  private void run(List<String> command, Duration timeout) throws IOException {
    Reply.requireAll(endpoint.send(new Batch().add(command), new Deadline(timeout)));
  }

  @Override
  public void close() {
    source.close();
    upkeep.close();
    endpoint.close();
  }
}
