package org.zkfc.redis.sentinel;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.FixedRecvByteBufAllocator;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.net.InetSocketAddress;
import java.util.function.Consumer;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.Addresses;
import org.zkfc.config.ConfigException;
import org.zkfc.config.Member;

/** The listening socket, which a new configuration may move. */
final class Listener {
  private static final Logger LOG = LogManager.getLogger(Listener.class);

  private final ServerBootstrap bootstrap;
  private @Nullable Channel socket;
  private @Nullable InetSocketAddress bound;

  Listener(EventLoop loop, Consumer<Channel> accept) {
    // One thread needs one arena, and its chunks are of 256 KiB where Netty's are of 4 MiB.
    var memory = new PooledByteBufAllocator(true, 1, 1, 8192, 5, 256, 0, false);
    bootstrap =
        new ServerBootstrap()
            .group(loop)
            .channel(NioServerSocketChannel.class)
            .option(ChannelOption.SO_BACKLOG, 4096)
            .option(ChannelOption.AUTO_READ, false)
            .childOption(ChannelOption.ALLOCATOR, memory)
            // One small read at a time, so that no client has much in memory or keeps the thread.
            .childOption(
                ChannelOption.RCVBUF_ALLOCATOR,
                new FixedRecvByteBufAllocator(2048).maxMessagesPerRead(1))
            .childOption(ChannelOption.WRITE_BUFFER_WATER_MARK, Session.UNREAD)
            .childOption(ChannelOption.SO_SNDBUF, 64 * 1024)
            .childOption(ChannelOption.SO_KEEPALIVE, true)
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    accept.accept(channel);
                  }
                });
  }

  /**
   * @param port null to stop listening
   * @param apply runs once nothing can fail, and before a new socket takes its first client
   */
  void listen(@Nullable SentinelPort port, Member self, Runnable apply) {
    InetSocketAddress wanted = port == null ? null : where(port, self);
    if (wanted == null) {
      close();
    } else if (!wanted.equals(bound)) {
      move(wanted, self);
    }
    apply.run();
    takeClients();
  }

  private static InetSocketAddress where(SentinelPort port, Member self) {
    InetSocketAddress own = self.bind().equals(self.controller()) ? port.address() : self.bind();
    String host = port.bind() != null ? port.bind() : own.getHostString();
    return new InetSocketAddress(host, port.address().getPort());
  }

  private void move(InetSocketAddress wanted, Member self) {
    InetSocketAddress former = bound;
    // A wildcard and an address cannot both hold one port.
    if (former != null && former.getPort() == wanted.getPort()) {
      close();
    }
    ChannelFuture attempt = bootstrap.bind(wanted).awaitUninterruptibly();
    if (!attempt.isSuccess()) {
      if (former != null && socket == null) {
        move(former, self);
        takeClients();
      }
      throw ConfigException.temporary(
          ("cannot listen on %s for Sentinel's clients: %s. If Sentinel runs here, stop it."
                  + " Otherwise correct member.%s.sentinel or sentinel.bind.")
              .formatted(
                  Addresses.text(wanted),
                  wanted.isUnresolved()
                      ? "the name does not resolve"
                      : attempt.cause().getMessage(),
                  self.id()));
    }
    close();
    socket = attempt.channel();
    bound = wanted;
    LOG.info("answering Sentinel's clients on {}", Addresses.text(wanted));
    String host = wanted.getHostString();
    if (wanted.getAddress().isLoopbackAddress() && !host.matches("localhost|[0-9.:]+")) {
      LOG.warn(
          "{} is {} here, where other hosts cannot reach it. If they need to, set sentinel.bind = 0.0.0.0",
          host,
          wanted.getAddress().getHostAddress());
    }
  }

  private void takeClients() {
    if (socket != null) {
      socket.config().setAutoRead(true);
    }
  }

  private void close() {
    if (socket != null) {
      socket.close().awaitUninterruptibly();
      // The kernel has the port back only after the selector's next round.
      var unused = socket.eventLoop().schedule(() -> {}, 1, MILLISECONDS).awaitUninterruptibly();
    }
    socket = null;
    bound = null;
  }
}
