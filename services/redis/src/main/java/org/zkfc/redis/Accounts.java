package org.zkfc.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The sidecar's own login, and two users that it makes in a server's memory. Their passwords derive
 * from the sidecar's, so they open a server to nobody who could not have made them.
 */
final class Accounts {
  /**
   * Whatever promotes a server or writes its marker runs as this user. Deleting the user closes
   * exactly those connections, and leaves the application's alone.
   */
  static final String ACTIVATOR = "zkfc-activator";

  /** Replicas log in as this user. A master that restarts lacks it, so cannot overwrite them. */
  static final String REPLICA = "zkfc-replica";

  private static final String ACTIVATOR_RIGHTS =
      "+info +ping +fcall_ro +function|load +replicaof +config|get +config|set +client|kill"
          + " +acl|getuser +acl|setuser +acl|dryrun +client|list +role +multi +exec +script|kill"
          + " +function|kill +pfcount ~"
          + Limits.GATE_KEY;

  private final String user;
  private final @Nullable String password;

  Accounts(@Nullable String user, @Nullable String password) {
    if (user != null && password == null) {
      throw new IllegalArgumentException(RedisKind.USER + " needs " + RedisKind.PASSWORD + " too.");
    }
    if (ACTIVATOR.equals(user) || REPLICA.equals(user)) {
      throw new IllegalArgumentException(
          RedisKind.USER + " names a user that the sidecar makes and deletes. Choose another.");
    }
    this.user = requireNonNullElse(user, "default");
    this.password = password;
  }

  String user() {
    return user;
  }

  /** Whether that login is for this user, with another password. No name means the default user. */
  boolean contradicts(@Nullable String name, @Nullable String secret) {
    return password != null
        && user.equals(name == null || name.isEmpty() ? "default" : name)
        && !password.equals(secret);
  }

  /** What a new connection must send first. */
  @Nullable List<String> login() {
    return password == null ? null : loginAgain();
  }

  /**
   * Fails just when a new connection could not log in, and then leaves this one as it was. A user
   * with no password accepts any.
   */
  List<String> loginAgain() {
    return List.of("AUTH", user, requireNonNullElse(password, ""));
  }

  List<String> defineActivator() {
    return define(ACTIVATOR, derive(ACTIVATOR), ACTIVATOR_RIGHTS);
  }

  /** Turns the connection that sends this into one that any step-down closes. */
  Batch becomeActivator() {
    return new Batch().add(defineActivator()).add("AUTH", ACTIVATOR, derive(ACTIVATOR));
  }

  /** Replicas that are connected stay so. */
  List<String> admitReplicas(long epoch) {
    return define(REPLICA, replicaPassword(epoch), "+psync +sync +replconf +ping");
  }

  /** Replicas that are connected stay so. */
  static List<String> admitNoReplicas() {
    return List.of("ACL", "SETUSER", REPLICA, "off", "resetpass");
  }

  /**
   * @param description the strings of ACL GETUSER, which shows a password as its hash
   */
  boolean admitsReplicas(List<String> description, long epoch) {
    return description.contains("on") && description.contains(sha256(replicaPassword(epoch)));
  }

  /** It differs for each epoch, so a copy that was saved to disk soon admits nobody. */
  String replicaPassword(long epoch) {
    return derive(REPLICA + epoch);
  }

  private static List<String> define(String name, String secret, String rights) {
    List<String> command = new ArrayList<>(List.of("ACL", "SETUSER", name, "reset", "on"));
    command.add(">" + secret);
    command.addAll(List.of(rights.split(" ")));
    return command;
  }

  private String derive(String purpose) {
    return sha256(purpose + "\n" + requireNonNullElse(password, ""));
  }

  private static String sha256(String text) {
    try {
      byte[] input = text.getBytes(UTF_8);
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(input));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JVM has SHA-256", e);
    }
  }
}
