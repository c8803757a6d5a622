package org.zkfc.ensemble;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.server.ServerCnxn;
import org.apache.zookeeper.server.auth.AuthenticationProvider;
import org.apache.zookeeper.server.auth.DigestAuthenticationProvider;
import org.zkfc.config.EnsembleConfig;

/**
 * Closes the client port to whoever lacks the secret. ZooKeeper's {@code enforce.auth} only asks
 * that a client has logged in, and its {@code digest} login takes any password. So this takes that
 * login's place, and gives a client with a right password a second identity, a {@link Pass}, which
 * is the one that is enforced. A wrong one beside it does no harm, so a secret can be rotated.
 */
public final class ClientGuard implements AuthenticationProvider {
  static final String PASS_SCHEME = "zkfc";

  private static final String DIGEST = "digest";
  private static final Id PASS = new Id(PASS_SCHEME, "");

  /** Static, as ZooKeeper makes the instances. */
  private static volatile Set<Id> admitted = Set.of();

  static void admit(List<String> passwords) {
    admitted = passwords.stream().map(ClientGuard::identity).collect(Collectors.toSet());
  }

  /** Without a pass, the connection is closed at its next request or ping. */
  static synchronized void review(ServerCnxn client) {
    if (client.getAuthInfo().stream().anyMatch(admitted::contains)) {
      client.addAuthInfo(PASS);
    } else {
      client.removeAuthInfo(PASS);
    }
  }

  private static Id identity(String password) {
    try {
      return new Id(DIGEST, DigestAuthenticationProvider.generateDigest(password));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public String getScheme() {
    return DIGEST;
  }

  @Override
  public Code handleAuthentication(ServerCnxn client, byte[] login) {
    String password = new String(login, UTF_8);
    // Besides its passwords, a client has its address and its pass.
    if (password.length() > EnsembleConfig.MAX_PASSWORD_LENGTH
        || client.getAuthInfo().size() > EnsembleConfig.MAX_PASSWORDS + 2) {
      return Code.AUTHFAILED;
    }
    client.addAuthInfo(identity(password));
    review(client);
    return Code.OK;
  }

  @Override
  public boolean matches(String id, String listed) {
    return id.equals(listed);
  }

  @Override
  public boolean isAuthenticated() {
    return true;
  }

  @Override
  public boolean isValid(String id) {
    return id.matches("[^:]*:[^:]+");
  }

  @Override
  public String getUserName(String id) {
    return id.split(":", -1)[0];
  }

  /** An identity that no client can ask for, and that no ACL can name. */
  public static final class Pass implements AuthenticationProvider {
    @Override
    public String getScheme() {
      return PASS_SCHEME;
    }

    @Override
    public Code handleAuthentication(ServerCnxn client, byte[] login) {
      return Code.AUTHFAILED;
    }

    @Override
    public boolean matches(String id, String listed) {
      return false;
    }

    @Override
    public boolean isAuthenticated() {
      return false;
    }

    @Override
    public boolean isValid(String id) {
      return false;
    }
  }
}
