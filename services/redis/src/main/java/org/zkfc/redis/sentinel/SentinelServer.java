package org.zkfc.redis.sentinel;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.codahale.metrics.Gauge;
import com.codahale.metrics.MetricRegistry;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.EventLoop;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.handler.ssl.SslHandler;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.net.ssl.SSLEngine;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.core.report.ControllerStatus;
import org.zkfc.frontend.FrontEnd;
import org.zkfc.metrics.Figure;
import org.zkfc.plumbing.Daemons;
import org.zkfc.status.StatusSource;

/** Ties the port, the clients and the topology to one thread, and wakes it when there is news. */
final class SentinelServer implements FrontEnd.Server {
  private static final Logger LOG = LogManager.getLogger(SentinelServer.class);

  /** How often questions that wait are looked at again. */
  private static final long RETRY_MILLIS = 20;

  /** After a failover the replicas are looked at this soon, and then at twice the distance. */
  private static final long FIRST_LOOK_MILLIS = 50;

  private final EventLoop loop = new NioEventLoopGroup(1, Daemons.named("sentinel")).next();
  private final Executor workers = Executors.newCachedThreadPool(Daemons.named("sentinel-probe"));
  private final Clients clients = new Clients(this::retrySoon);
  private final Listener listener = new Listener(loop, this::accept);
  private final AtomicBoolean reviewDue = new AtomicBoolean();
  private final Group group;
  private final Commands commands;
  private boolean open;
  private boolean retryDue;
  private long refusalsLogged;
  private long patrols;

  /** Of the control thread. */
  private @Nullable Bearing reported;

  private long reportedLease;

  private SentinelServer(StatusSource source) {
    Topology topology = new Topology(source, workers, loop, this::review);
    group = new Group(source, topology, new News(topology, clients.subscriptions::publish));
    commands = new Commands(group, clients, new Questions(group, workers));
  }

  static FrontEnd.Server start(StatusSource source, MetricRegistry metrics) {
    // Else Netty searches the interfaces for one, and warns on a host that has only loopback.
    System.getProperties().putIfAbsent("io.netty.machineId", "00:00:00:00:00:01");
    SentinelServer server = new SentinelServer(source);
    source.subscribe(server::reported);
    metrics.register(Figure.SENTINEL_CLIENTS.named(), (Gauge<Integer>) server.clients::count);
    var unused = server.loop.scheduleWithFixedDelay(server::patrol, 1, 1, SECONDS);
    return server;
  }

  @Override
  public void configure(Setup setup, Member self) {
    SentinelPort port = SentinelPort.of(self);
    listener.listen(
        port, self, () -> CompletableFuture.runAsync(() -> apply(setup, port), loop).join());
  }

  private void apply(Setup setup, @Nullable SentinelPort port) {
    open = port != null;
    if (port == null) {
      clients.all().forEach(Session::close);
      return;
    }
    group.configure(setup, port);
    clients.configure(port.tls() != null);
    for (Session session : clients.all()) {
      if (port.passwords().isEmpty()) {
        session.login = "";
      } else if (session.login != null
          && !session.login.isEmpty()
          && !port.passwords().contains(session.login)) {
        session.close();
      }
    }
    group.locateOthers(workers);
    group.topology.lookAround(System.nanoTime());
  }

  private void accept(Channel channel) {
    SentinelPort port = group.port();
    long id = open ? clients.admit() : 0;
    if (id == 0) {
      // Over TLS a reply would cost the handshake that is being refused.
      byte[] full = Resp.encode(Resp.error("ERR max number of clients reached"), false);
      var unused =
          channel
              .writeAndFlush(Unpooled.wrappedBuffer(full, 0, port.tls() == null ? full.length : 0))
              .addListener(ChannelFutureListener.CLOSE);
      return;
    }
    if (port.tls() != null) {
      SSLEngine engine = port.tls().createSSLEngine();
      engine.setUseClientMode(false);
      engine.setNeedClientAuth(port.asksForCertificates());
      SslHandler tls = new SslHandler(engine);
      clients.awaitHandshake(tls.handshakeFuture());
      channel.pipeline().addLast(tls);
    }
    Session session = new Session(id, channel, clients, commands);
    session.login = port.passwords().isEmpty() ? "" : null;
    channel.pipeline().addLast(session);
    clients.arrived(session);
  }

  /** On the control thread, after each of its turns. */
  private void reported(ControllerStatus status) {
    Bearing bearing = Bearing.of(status, System.nanoTime());
    boolean news = !bearing.equals(reported) || status.leaseEndsAt() != reportedLease;
    reported = bearing;
    reportedLease = status.leaseEndsAt();
    if (news && !reviewDue.getAndSet(true)) {
      loop.execute(
          () -> {
            reviewDue.set(false);
            review();
          });
    }
  }

  private void review() {
    if (!open) {
      return;
    }
    long now = System.nanoTime();
    group.topology.update(now);
    clients.resume();
    if (group.news.tell(group.name(), now)) {
      for (long delay = FIRST_LOOK_MILLIS; delay < 1000; delay *= 2) {
        var unused =
            loop.schedule(() -> group.topology.lookAround(System.nanoTime()), delay, MILLISECONDS);
      }
    }
  }

  private void retrySoon() {
    if (!retryDue) {
      retryDue = true;
      Runnable retry =
          () -> {
            retryDue = false;
            review();
          };
      var unused = loop.schedule(retry, RETRY_MILLIS, MILLISECONDS);
    }
  }

  private void patrol() {
    if (!open) {
      return;
    }
    long now = System.nanoTime();
    review();
    group.topology.patrol(now);
    group.locateOthers(workers);
    clients.all().forEach(session -> session.expire(now));
    if (clients.refusals() > refusalsLogged && ++patrols % 10 == 1) {
      refusalsLogged = clients.refusals();
      LOG.warn(
          "the Sentinel port has turned {} clients away, at its limit of {}; see docs/sentinel.md",
          refusalsLogged,
          clients.limit());
    }
  }
}
