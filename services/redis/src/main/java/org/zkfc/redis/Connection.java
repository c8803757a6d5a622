package org.zkfc.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.apache.logging.log4j.LogManager;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.LockedOutException;
import org.zkfc.health.ServiceRefusedException;
import org.zkfc.plumbing.HostNames;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.util.RedisInputStream;
import redis.clients.jedis.util.RedisOutputStream;

/**
 * One socket, never reopened, for one thread at a time. Jedis's own connection reconnects by
 * itself, which would let an activation reach a later process, so only its codec is used.
 */
final class Connection implements AutoCloseable {
  private static final int MAX_ANSWER_BYTES = 1 << 20;

  /** All that a full Redis can say over TLS, and all that a forwarder to a dead one says. */
  static final class HangUp extends IOException {
    private static final long serialVersionUID = 1;

    HangUp(Address address) {
      super(address + " hangs up before the TLS handshake");
    }
  }

  private final Address address;
  private final Socket tcp;
  private final BufferedInputStream incoming;
  private final RedisInputStream in;
  private final RedisOutputStream out;
  private @Nullable List<String> login;
  private Deadline deadline = new Deadline(Duration.ZERO);
  private int received;

  private Connection(Address address, Socket tcp, Socket socket, @Nullable List<String> login)
      throws IOException {
    this.address = address;
    this.tcp = tcp;
    this.login = login;
    incoming = new BufferedInputStream(socket.getInputStream());
    in = new RedisInputStream(new Bounded(incoming));
    out = new RedisOutputStream(socket.getOutputStream());
  }

  /**
   * @param login a command that goes out ahead of the first batch
   */
  static Connection open(
      Socket tcp,
      Address address,
      @Nullable SSLSocketFactory tls,
      @Nullable List<String> login,
      Consumer<Socket> onConnect,
      Deadline deadline)
      throws IOException {
    try {
      tcp.setTcpNoDelay(true);
      // What is unsent when we give up must not be delivered later.
      tcp.setSoLinger(true, 0);
      InetAddress host = HostNames.addressOf(address.host());
      tcp.connect(new InetSocketAddress(host, address.port()), deadline.millisLeft());
      onConnect.accept(tcp);
      tcp.setSoTimeout(deadline.millisLeft());
      return new Connection(address, tcp, tls == null ? tcp : secure(tcp, address, tls), login);
    } catch (IOException e) {
      tcp.close();
      throw explain(e, address, deadline);
    }
  }

  private static Socket secure(Socket tcp, Address address, SSLSocketFactory tls)
      throws IOException {
    SSLSocket socket = (SSLSocket) tls.createSocket(tcp, address.host(), address.port(), true);
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    socket.setSSLParameters(parameters);
    try {
      socket.startHandshake();
    } catch (SSLException | SocketException e) {
      if (e instanceof SocketException || e.getCause() instanceof IOException) {
        throw new HangUp(address);
      }
      throw e;
    }
    return socket;
  }

  /** The address at which the server sees this host. */
  InetAddress localAddress() {
    return tcp.getLocalAddress();
  }

  /** One reply for each command. If this or one of its halves throws, the connection is closed. */
  List<Reply> send(Batch batch, Deadline until) throws IOException {
    write(batch, until);
    return read(batch);
  }

  void write(Batch batch, Deadline until) throws IOException {
    deadline = until;
    received = 0;
    try {
      tcp.setSoTimeout(deadline.millisLeft());
      if (login != null) {
        write(login);
      }
      for (List<String> command : batch.commands()) {
        write(command);
      }
      out.flush();
    } catch (JedisConnectionException | IOException e) {
      throw fail(e);
    }
  }

  /** Whether an answer, or the end of the stream, is there to be read by then. */
  boolean answersWithin(int millis) throws IOException {
    try {
      tcp.setSoTimeout(Math.max(1, millis));
      incoming.mark(1);
      if (incoming.read() >= 0) {
        incoming.reset();
      }
      return true;
    } catch (SocketTimeoutException e) {
      return false;
    } catch (IOException e) {
      throw fail(e);
    }
  }

  List<Reply> read(Batch batch) throws IOException {
    try {
      if (login != null) {
        Reply reply = read(login);
        if (!reply.error().isEmpty()) {
          throw new LockedOutException(reply.refusal());
        }
        login = null;
      }
      List<Reply> replies = new ArrayList<>();
      for (List<String> command : batch.commands()) {
        replies.add(read(command));
      }
      return replies;
    } catch (JedisConnectionException | IOException e) {
      throw fail(e);
    }
  }

  private IOException fail(Exception e) {
    close();
    boolean wrapped = e instanceof JedisConnectionException;
    return explain(wrapped && e.getCause() instanceof IOException io ? io : e, address, deadline);
  }

  private void write(List<String> words) {
    CommandArguments arguments = new CommandArguments(() -> words.get(0).getBytes(UTF_8));
    for (String word : words.subList(1, words.size())) {
      arguments.add(word.getBytes(UTF_8));
    }
    Protocol.sendCommand(out, arguments);
  }

  private Reply read(List<String> command) throws LockedOutException {
    try {
      return new Reply(command.get(0), Protocol.read(in), null);
    } catch (JedisDataException e) {
      Reply reply = new Reply(command.get(0), null, String.valueOf(e.getMessage()));
      if (reply.failedWith("ERR max number of clients")) {
        throw new LockedOutException(
            "Redis has too many clients (maxclients); raise that limit, or close some");
      }
      if (reply.failedWith("NOAUTH", "DENIED")) {
        throw new LockedOutException(reply.refusal());
      }
      return reply;
    }
  }

  private static IOException explain(Exception e, Address address, Deadline deadline) {
    if (e instanceof ServiceRefusedException || e instanceof HangUp) {
      return (IOException) e;
    }
    if (e instanceof SocketTimeoutException) {
      return deadline.passed();
    }
    if (e instanceof ConnectException) {
      return new ConnectException(address + ": " + e.getMessage());
    }
    String cause = e instanceof UnknownHostException ? "unknown host" : e.getMessage();
    if (e instanceof SSLException) {
      cause = "TLS failed (check %s and %s): %s".formatted(Tls.CA, Tls.CERT, cause);
    }
    if (e instanceof SSLHandshakeException) {
      return new LockedOutException(address + ": " + cause);
    }
    return new IOException(address + ": " + cause, e);
  }

  /** May be called from any thread. */
  @Override
  public void close() {
    try {
      tcp.close();
    } catch (IOException e) {
      LogManager.getLogger(Connection.class)
          .debug("closing the connection to {} failed: {}", address, e.getMessage());
    }
  }

  /** Holds all the reads of a batch to one deadline and one size. */
  private final class Bounded extends InputStream {
    private final InputStream socket;

    Bounded(InputStream socket) {
      this.socket = socket;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
      if (received > MAX_ANSWER_BYTES) {
        throw new IOException("its answer is longer than " + MAX_ANSWER_BYTES + " bytes");
      }
      tcp.setSoTimeout(deadline.millisLeft());
      int count = socket.read(buffer, offset, length);
      received += count;
      return count;
    }
  }
}
