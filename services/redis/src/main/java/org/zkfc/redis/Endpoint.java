package org.zkfc.redis;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.Socket;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.HAService.TakesSockets;
import org.zkfc.health.LockedOutException;

/** The way to one Redis. It prefers the connections that it holds, which outlast a lock-out. */
final class Endpoint implements AutoCloseable {
  /** How long a held connection may be silent before a new one is tried beside it. */
  private static final int PATIENCE_MILLIS = 250;

  /** Redis answers in order of arrival, so this need only cover the way back. */
  private static final int GRACE_MILLIS = 50;

  /** A batch's replies, and the connection that they came over. */
  record Exchange(Connection connection, List<Reply> replies) {}

  private record Credentials(@Nullable SSLSocketFactory tls, Accounts accounts) {}

  private final String member;
  private final Address address;

  /** Shared with every endpoint that {@link #over} makes. */
  private final AtomicReference<Credentials> credentials;

  private final TakesSockets.Source sockets;
  private final Pool pool = new Pool();
  private volatile boolean lacksRights;
  private volatile long pid;
  private volatile Consumer<Socket> onConnect = socket -> {};

  Endpoint(String member, Address address, @Nullable SSLSocketFactory tls, Accounts accounts) {
    this(
        HexFormat.of().toHexDigits(member.hashCode()),
        address,
        new AtomicReference<>(new Credentials(tls, accounts)),
        Socket::new);
  }

  private Endpoint(
      String member,
      Address address,
      AtomicReference<Credentials> credentials,
      TakesSockets.Source sockets) {
    this.member = member;
    this.sockets = sockets;
    this.address = address;
    this.credentials = credentials;
  }

  Endpoint over(TakesSockets.Source others) {
    return new Endpoint(member, address, credentials, others);
  }

  /** The connections that are held stay, and log in anew with the next poll that they carry. */
  void takeSettingsOf(Endpoint fresh) {
    credentials.set(fresh.credentials.get());
    lacksRights = false;
  }

  /** Stands for the member's id, and needs no quoting. */
  String member() {
    return member;
  }

  Address address() {
    return address;
  }

  Accounts accounts() {
    return requireNonNull(credentials.get()).accounts();
  }

  Pool pool() {
    return pool;
  }

  /** Only the server's own sidecar can know that. */
  void runsHereAs(long process) {
    pid = process;
  }

  void onConnect(Consumer<Socket> listener) {
    onConnect = listener;
  }

  /** A new connection of the caller's own. */
  Connection connect(Deadline deadline) throws IOException {
    Credentials own = requireNonNull(credentials.get());
    return Connection.open(
        sockets.socket(), address, own.tls(), own.accounts().login(), onConnect, deadline);
  }

  /** Opens connections until the pool is full. */
  void fillPool(Deadline deadline) throws IOException {
    for (int held = pool.size(); held < Pool.CAPACITY; held++) {
      pool.put(overNew(ping(), deadline).connection());
    }
  }

  /** Every demotion closes our connections too, so the batch must be harmless if sent twice. */
  List<Reply> send(Batch batch, Deadline deadline) throws IOException {
    Exchange exchange = exchange(batch, deadline);
    pool.put(exchange.connection());
    return exchange.replies();
  }

  /** For a batch that disconnects every other client, and so our other connections too. */
  List<Reply> sendClosingOthers(Batch batch, Deadline deadline) throws IOException {
    Exchange exchange = exchange(batch, deadline);
    pool.closeIdle();
    pool.put(exchange.connection());
    return exchange.replies();
  }

  /** Sends as the activator, if the sidecar's user is denied a command that that one may run. */
  List<Reply> sendWithRights(Batch batch, Deadline deadline) throws IOException {
    if (!lacksRights) {
      List<Reply> replies = send(batch, deadline);
      if (replies.stream().noneMatch(reply -> reply.failedWith("NOPERM"))) {
        return replies;
      }
      lacksRights = true;
    }
    Exchange exchange = take(accounts().becomeActivator().add(batch), deadline);
    giveBack(exchange.connection(), deadline);
    List<Reply> replies = exchange.replies();
    return replies.subList(replies.size() - batch.commands().size(), replies.size());
  }

  /** Takes a connection that any step-down or promotion closes, and reads the server over it. */
  Exchange lookAsActivator(Deadline deadline) throws IOException {
    return take(Observer.ask(accounts().becomeActivator()), deadline);
  }

  /** As {@link #send}, but the connection becomes the caller's. */
  Exchange take(Batch batch, Deadline deadline) throws IOException {
    Exchange exchange = exchange(batch, deadline);
    pool.forget(exchange.connection());
    return exchange;
  }

  /** Returns a connection to the sidecar's own user and to the pool, or else closes it. */
  void giveBack(Connection taken, Deadline deadline) {
    try {
      Reply.requireAll(taken.send(new Batch().add(accounts().loginAgain()), deadline));
      pool.put(taken);
    } catch (IOException e) {
      taken.close();
    }
  }

  private Exchange exchange(Batch batch, Deadline deadline) throws IOException {
    Connection held = pool.borrow();
    Exchange exchange = held == null ? null : overHeld(held, batch, deadline);
    try {
      return exchange != null ? exchange : overNewTwice(batch, deadline);
    } catch (LockedOutException | Connection.HangUp refusal) {
      while (exchange == null) {
        held = pool.awaitAny(deadline);
        if (held == null) {
          throw explain(refusal);
        }
        exchange = overHeld(held, batch, deadline);
      }
      return exchange;
    } catch (ConnectException e) {
      pool.closeIdle();
      throw e;
    }
  }

  private IOException explain(IOException refusal) {
    return refusal instanceof Connection.HangUp && LocalProcess.runs(pid)
        ? new LockedOutException(refusal.getMessage() + ", as Redis does at maxclients")
        : refusal;
  }

  /** Null if the connection is dead, which says nothing about the server. */
  private @Nullable Exchange overHeld(Connection held, Batch batch, Deadline deadline)
      throws InterruptedIOException {
    try {
      held.write(batch, deadline);
      if (held.answersWithin(Math.min(PATIENCE_MILLIS, deadline.millisLeft() / 4))
          || !reactsToNewConnection(deadline.early())
          || held.answersWithin(Math.min(GRACE_MILLIS, deadline.millisLeft() / 4))) {
        return new Exchange(held, held.read(batch));
      }
    } catch (InterruptedIOException e) {
      pool.discard(held);
      throw e;
    } catch (IOException expected) {
      // A demotion, a restart or an operator closed it.
    }
    pool.discard(held);
    return null;
  }

  /** A snapshot's child keeps open the sockets that the server closes, so they just fall silent. */
  private boolean reactsToNewConnection(Deadline deadline) {
    try {
      overNew(ping(), deadline).connection().close();
      return true;
    } catch (IOException e) {
      return !(e instanceof InterruptedIOException);
    }
  }

  /** A demotion closes even the newest connection, and so does a server that is exiting. */
  private Exchange overNewTwice(Batch batch, Deadline deadline) throws IOException {
    try {
      return overNew(batch, deadline);
    } catch (ConnectException | InterruptedIOException | LockedOutException e) {
      throw e;
    } catch (IOException e) {
      return overNew(batch, deadline);
    }
  }

  private Exchange overNew(Batch batch, Deadline deadline) throws IOException {
    Connection connection = connect(deadline);
    return new Exchange(connection, connection.send(batch, deadline));
  }

  private static Batch ping() {
    return new Batch().add("PING");
  }

  @Override
  public void close() {
    pool.close();
  }
}
