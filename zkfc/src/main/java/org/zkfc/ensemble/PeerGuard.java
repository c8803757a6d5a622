package org.zkfc.ensemble;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import javax.security.sasl.SaslException;
import org.apache.zookeeper.common.IOUtils;
import org.apache.zookeeper.server.quorum.auth.QuorumAuthLearner;
import org.apache.zookeeper.server.quorum.auth.QuorumAuthServer;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.EnsembleConfig;

/**
 * Closes the election and quorum ports to whoever lacks the secret. ZooKeeper's own way is SASL
 * with DIGEST-MD5, which it turns off by default, and in which a server has one password for life.
 *
 * <p>The caller sends a nonce, and the callee answers with its own. Then each sends its {@link
 * Roster}, with an HMAC of that, its side and both nonces under each of its passwords. One password
 * in common is enough. The callee signs nothing until the caller has proved itself.
 */
final class PeerGuard implements QuorumAuthServer, QuorumAuthLearner {
  /** The server for which this stands guard. */
  interface Host {
    List<String> passwords();

    Roster roster();

    /** {@code peer} is null if it lacks the secret. */
    void refused(String address, @Nullable Roster peer);
  }

  private static final int VERSION = 0x7a6b6601;
  private static final int NONCE_BYTES = 16;
  private static final int MAC_BYTES = 32;
  private static final byte CALLER = 1;
  private static final byte CALLEE = 2;

  /** A leader shakes hands in the thread that accepts its followers. */
  private static final int PATIENCE_MILLIS = 2000;

  private final Host host;
  private final SecureRandom random = new SecureRandom();

  PeerGuard(Host host) {
    this.host = host;
    // Loads the JDK's providers, which is slow, before a peer waits for it.
    sign("warm", CALLER, new byte[0], "");
  }

  private interface Handshake {
    void run() throws IOException;
  }

  @Override
  public void authenticate(Socket socket, String hostName) throws IOException {
    // With no buffer, as what follows is ZooKeeper's to read.
    DataInputStream in = new DataInputStream(socket.getInputStream());
    inTime(
        socket,
        () -> {
          byte[] ours = greet(socket);
          byte[] nonces = joined(ours, greeting(in));
          prove(socket, CALLER, nonces, host.passwords());
          judge(socket, verify(in, CALLEE, nonces));
        });
  }

  @Override
  public void authenticate(Socket socket, DataInputStream in) throws IOException {
    inTime(
        socket,
        () -> {
          byte[] theirs = greeting(in);
          byte[] nonces = joined(theirs, greet(socket));
          Roster peer = verify(in, CALLER, nonces);
          prove(socket, CALLEE, nonces, peer == null ? List.of() : host.passwords());
          judge(socket, peer);
        });
  }

  @Override
  public void shutdown() {}

  /** Any other exception would make a leader step down. */
  private static void inTime(Socket socket, Handshake handshake) throws SaslException {
    CompletableFuture<Void> over = new CompletableFuture<>();
    var unused = over.orTimeout(PATIENCE_MILLIS, MILLISECONDS).exceptionally(late -> close(socket));
    try {
      handshake.run();
    } catch (IOException e) {
      throw new SaslException("no handshake with " + socket.getRemoteSocketAddress(), e);
    } finally {
      over.complete(null);
    }
  }

  private static @Nullable Void close(Socket socket) {
    IOUtils.closeStream(socket);
    return null;
  }

  private byte[] greet(Socket socket) throws IOException {
    byte[] nonce = new byte[NONCE_BYTES];
    random.nextBytes(nonce);
    socket
        .getOutputStream()
        .write(ByteBuffer.allocate(4 + NONCE_BYTES).putInt(VERSION).put(nonce).array());
    return nonce;
  }

  private static byte[] greeting(DataInputStream in) throws IOException {
    if (in.readInt() != VERSION) {
      throw new IOException("it is no server of zkfc -zookeeper");
    }
    return read(in, NONCE_BYTES);
  }

  private void prove(Socket socket, byte side, byte[] nonces, List<String> passwords)
      throws IOException {
    String roster = passwords.isEmpty() ? "" : host.roster().toString();
    ByteArrayOutputStream message = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(message);
    out.writeUTF(roster);
    out.writeByte(passwords.size());
    for (String password : passwords) {
      out.write(sign(password, side, nonces, roster));
    }
    message.writeTo(socket.getOutputStream());
  }

  /** Null unless the other side has one of our passwords. */
  private @Nullable Roster verify(DataInputStream in, byte side, byte[] nonces) throws IOException {
    String roster = in.readUTF();
    int count = in.readUnsignedByte();
    if (count > EnsembleConfig.MAX_PASSWORDS) {
      throw new IOException("it offers too many passwords");
    }
    boolean known = false;
    for (int i = 0; i < count; i++) {
      byte[] offered = read(in, MAC_BYTES);
      for (String password : host.passwords()) {
        known |= MessageDigest.isEqual(offered, sign(password, side, nonces, roster));
      }
    }
    return known ? Roster.parse(roster) : null;
  }

  private void judge(Socket socket, @Nullable Roster peer) throws IOException {
    if (peer == null || !host.roster().agreesWith(peer) || !host.roster().isSameEnsemble(peer)) {
      host.refused(socket.getInetAddress().getHostAddress(), peer);
      throw new IOException("it is not of this ensemble");
    }
  }

  private static byte[] sign(String password, byte side, byte[] nonces, String roster) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(password.getBytes(UTF_8), mac.getAlgorithm()));
      mac.update(side);
      mac.update(nonces);
      return mac.doFinal(roster.getBytes(UTF_8));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every JVM has HmacSHA256", e);
    }
  }

  private static byte[] read(DataInputStream in, int length) throws IOException {
    byte[] bytes = new byte[length];
    in.readFully(bytes);
    return bytes;
  }

  private static byte[] joined(byte[] caller, byte[] callee) {
    return ByteBuffer.allocate(2 * NONCE_BYTES).put(caller).put(callee).array();
  }
}
