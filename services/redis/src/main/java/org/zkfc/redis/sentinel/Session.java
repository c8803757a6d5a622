package org.zkfc.redis.sentinel;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.redis.RedisCodecException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.jspecify.annotations.Nullable;

/** One client. Its commands are answered in order, and nothing is read while one has to wait. */
final class Session extends SimpleChannelInboundHandler<List<String>> {
  static final WriteBufferWaterMark UNREAD = new WriteBufferWaterMark(8 * 1024, 16 * 1024);
  private static final Logger LOG = LogManager.getLogger(Session.class);

  /** How long a question waits for a master. Jedis gives up after two seconds. */
  private static final long HOLD = MILLISECONDS.toNanos(1500);

  private static final long TO_LOG_IN = SECONDS.toNanos(10);
  private static final long TO_READ = SECONDS.toNanos(5);

  /** {@code words} is empty for input that was no command, and then {@code error} says why. */
  record Request(List<String> words, long at, String error) {
    int cost() {
      return 2 * Requests.WORD + words.stream().mapToInt(w -> Requests.WORD + w.length()).sum();
    }
  }

  final long id;
  final Channel channel;
  final List<Subscriptions.Topic> topics = new ArrayList<>(1);
  boolean resp3;
  boolean greeted;
  String name = "";

  /** The password that it logged in with; empty if none was needed; null if it has not. */
  @Nullable String login;

  private final Clients clients;
  private final Commands commands;
  private final Requests requests;
  private final Queue<Request> queue = new ArrayDeque<>(1);
  private final long connectedAt = System.nanoTime();
  private long writableAt = connectedAt;
  private int queued;
  private int charged;
  private long unreadCharged;
  private boolean busy;
  private boolean leaving;
  private boolean spoilt;

  Session(long id, Channel channel, Clients clients, Commands commands) {
    this.id = id;
    this.channel = channel;
    this.clients = clients;
    this.commands = commands;
    requests = Requests.addTo(channel.pipeline());
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, List<String> words) {
    enqueue(new Request(words, System.nanoTime(), ""));
  }

  private void enqueue(Request request) {
    if (!spoilt) {
      queue.add(request);
      queued += request.cost();
    }
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    if (!queue.isEmpty()) {
      commands.refresh();
    }
    proceed();
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    if (channel.isWritable()) {
      channel.eventLoop().execute(this::channelIsWritable);
    }
  }

  private void channelIsWritable() {
    writableAt = System.nanoTime();
    commands.refresh();
    proceed();
  }

  /** Answers as many commands as it can. */
  void proceed() {
    boolean waits = false;
    while (!busy && !leaving && !queue.isEmpty() && channel.isWritable()) {
      Request next = queue.element();
      long now = System.nanoTime();
      waits = now - next.at() < HOLD && !commands.answerable(this, next, now);
      if (waits) {
        break;
      }
      queued -= queue.remove().cost();
      leaving = next.words().isEmpty();
      answer(
          leaving ? Resp.error("ERR Protocol error: " + next.error()) : commands.run(this, next));
    }
    channel.flush();
    clients.waiting(this, waits);
    channel.config().setAutoRead(queue.isEmpty() && !busy);
    if (leaving) {
      close();
    }
    account();
  }

  private void answer(Object reply) {
    if (reply instanceof CompletableFuture<?> later) {
      busy = true;
      var unused =
          later.thenAcceptAsync(
              done -> {
                busy = false;
                answer(done);
                channelIsWritable();
              },
              channel.eventLoop());
    } else {
      write(Resp.encode(reply, resp3));
    }
  }

  private void write(byte[] bytes) {
    ByteBuf buffer = channel.alloc().ioBuffer(bytes.length).writeBytes(bytes);
    var unused = channel.write(buffer, channel.voidPromise());
  }

  /** A subscriber that is closed asks again who is master. One that missed an event would not. */
  void push(ByteBuf event) {
    if (!channel.isWritable()) {
      close();
      return;
    }
    var unused = channel.writeAndFlush(event.retainedDuplicate(), channel.voidPromise());
    if (unread() != unreadCharged) {
      account();
    }
  }

  private long unread() {
    return channel.isWritable()
        ? UNREAD.high() - channel.bytesBeforeUnwritable()
        : UNREAD.low() + channel.bytesBeforeWritable();
  }

  private void account() {
    unreadCharged = unread();
    long held = queued + requests.held() + name.length() + unreadCharged;
    for (Subscriptions.Topic topic : topics) {
      held += Subscriptions.cost(topic);
    }
    int now = channel.isActive() ? (int) Math.max(0, held) : 0;
    boolean fits = clients.charge(now - charged, now);
    charged = now;
    if (!fits) {
      close();
    }
  }

  /** Called once a second. */
  void expire(long now) {
    writableAt = channel.isWritable() ? now : writableAt;
    if (now - writableAt > TO_READ || (login == null && now - connectedAt > TO_LOG_IN)) {
      close();
    }
  }

  /** Closes the connection after the reply to the present command. */
  void leave() {
    leaving = true;
  }

  void close() {
    var unused = channel.close();
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    leaving = true;
    account();
    clients.left(this);
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (cause instanceof DecoderException && cause.getCause() instanceof RedisCodecException bad) {
      enqueue(new Request(List.of(), System.nanoTime(), String.valueOf(bad.getMessage())));
      spoilt = true;
      return;
    }
    if (!(cause instanceof IOException || cause instanceof DecoderException)) {
      LOG.warn("closing the Sentinel client at {}", channel.remoteAddress(), cause);
    }
    close();
  }
}
