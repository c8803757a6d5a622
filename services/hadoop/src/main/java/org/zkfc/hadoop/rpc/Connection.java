package org.zkfc.hadoop.rpc;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.security.PrivilegedExceptionAction;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import javax.net.SocketFactory;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.Daemon;
import org.jspecify.annotations.Nullable;
import org.zkfc.plumbing.HostNames;

/**
 * One TCP connection of Hadoop's RPC, made at the first call and never made again.
 *
 * <p>Hadoop's timeouts cover neither a name lookup nor a silent KDC, so each call runs on another
 * thread, and the connection is closed at its deadline.
 *
 * @param <P> the protocol
 */
public final class Connection<P> implements AutoCloseable {
  private static final ExecutorService CALLS =
      Executors.newCachedThreadPool(new Daemon.DaemonFactory());

  /** One or more calls of the protocol, with a result. */
  public interface Query<P, R> {
    R on(P proxy) throws IOException;
  }

  /** One or more calls of the protocol. */
  public interface Command<P> {
    void on(P proxy) throws IOException;
  }

  /** The constructor of one of Hadoop's client-side translators. */
  interface Translator<P> {
    P create(InetSocketAddress address, Configuration conf, SocketFactory sockets, int timeout)
        throws IOException;
  }

  private final InetSocketAddress address;
  private final Configuration conf;
  private final Translator<P> translator;
  private final OneSocket socket;
  private @Nullable P proxy;
  private boolean closed;

  Connection(InetSocketAddress address, Configuration conf, Translator<P> translator) {
    this.address = address;
    this.conf = conf;
    this.translator = translator;
    this.socket = new OneSocket(NetUtils.getDefaultSocketFactory(conf));
  }

  /**
   * Runs the query, and returns its result.
   *
   * @throws org.zkfc.health.ServiceRefusedException if the other side answered with an exception
   * @throws SocketTimeoutException if it did not answer in time, which ends the connection
   */
  public <R> R ask(Query<P, R> query, Duration timeout) throws IOException {
    return await(start(query), System.nanoTime(), timeout);
  }

  <R> CompletableFuture<R> start(Query<P, R> query) {
    // A pooled thread may have inherited the identity of somebody who called this sidecar.
    PrivilegedExceptionAction<R> action = () -> query.on(proxy());
    CompletableFuture<R> result = new CompletableFuture<>();
    CALLS.execute(
        () -> {
          try {
            result.complete(UserGroupInformation.getLoginUser().doAs(action));
          } catch (Exception | Error e) {
            result.completeExceptionally(e);
          }
        });
    return result;
  }

  /** Ends as {@link #ask} does, at the latest {@code timeout} after the instant {@code start}. */
  <R> R await(Future<R> result, long start, Duration timeout) throws IOException {
    try {
      return result.get(timeout.toNanos() - (System.nanoTime() - start), NANOSECONDS);
    } catch (ExecutionException e) {
      throw Failures.translate(e.getCause() == null ? e : e.getCause(), peer());
    } catch (TimeoutException e) {
      close();
      throw new SocketTimeoutException(
          peer() + " did not answer within " + timeout.toMillis() + " ms");
    } catch (InterruptedException e) {
      close();
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the call to " + peer() + " was cancelled");
    }
  }

  /** Like {@link #ask}, for calls that return nothing. */
  public void tell(Command<P> command, Duration timeout) throws IOException {
    ask(
        target -> {
          command.on(target);
          return true;
        },
        timeout);
  }

  private P proxy() throws IOException {
    synchronized (this) {
      if (proxy != null) {
        return proxy;
      }
    }
    InetSocketAddress resolved =
        new InetSocketAddress(HostNames.addressOf(address.getHostString()), address.getPort());
    synchronized (this) {
      if (closed) {
        throw new IOException("the connection has ended");
      }
      if (proxy == null) {
        proxy = translator.create(resolved, conf, socket, 0);
      }
      return proxy;
    }
  }

  private String peer() {
    return address.getHostString() + ":" + address.getPort();
  }

  /** Does not block. Once it returns, nothing more is sent. */
  @Override
  public void close() {
    socket.close();
    CALLS.execute(this::stopThreads);
  }

  private void stopThreads() {
    P stopping;
    synchronized (this) {
      stopping = closed ? null : proxy;
      closed = true;
    }
    if (stopping != null) {
      RPC.stopProxy(stopping);
    }
  }
}
