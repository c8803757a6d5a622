package org.zkfc.elector.zookeeper;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.InetSocketAddress;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import javax.security.auth.login.Configuration;
import org.apache.zookeeper.ZooDefs.Ids;
import org.apache.zookeeper.ZooDefs.Perms;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ConnectStringParser;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.common.PathUtils;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.zkfc.elector.state.Layout;

/**
 * Who we are to ZooKeeper, and who may touch the znodes that we create. Messages name an entry by
 * its place in the list, since any part of a mistyped one may be a secret.
 */
public final class Access {

  /** In the order of the bits of {@link Perms}. */
  private static final String PERMISSIONS = "rwcda";

  private static final Pattern LOOPBACK =
      Pattern.compile("localhost|127(\\.\\d{1,3}){3}|::1|(0:){7}1", Pattern.CASE_INSENSITIVE);
  private static final Pattern USER_AND_HASH = Pattern.compile("[^:]+:[A-Za-z0-9+/]{27,}={0,2}");

  /** A server hashes passwords with one of these, its {@code digestAlg}, and does not say which. */
  private static final List<String> DIGEST_ALGORITHMS =
      List.of("SHA-1", "SHA-256", "SHA-512", "SHA3-256", "SHA3-512");

  private record Credential(String scheme, String secret) {
    /** How a server hashes anything but ASCII depends on its locale. */
    boolean hasKnownHash() {
      return scheme.equals("digest") && US_ASCII.newEncoder().canEncode(secret);
    }
  }

  private final Layout layout;
  private final List<Credential> credentials = new ArrayList<>();
  private final List<ACL> acl = new ArrayList<>();
  private final List<ACL> ancestorAcl = new ArrayList<>();

  Access(ZooKeeperSettings settings) {
    layout = settings.layout();
    for (String entry : entries(settings.auth())) {
      credentials.add(credential(entry, credentials.size() + 1));
    }
    for (String entry : entries(settings.acl())) {
      acl.add(rule(entry, acl.size() + 1));
    }
    if (acl.isEmpty()) {
      owners(clientConfig(settings)).forEach(owner -> acl.add(new ACL(Perms.ALL, owner)));
      // Clusters with other credentials can settle beside this one, but cannot delete it.
      ancestorAcl.add(new ACL(Perms.READ | Perms.CREATE, Ids.ANYONE_ID_UNSAFE));
    }
    ancestorAcl.addAll(acl);
  }

  /**
   * Who gets the znodes if no ACL is set. ZooKeeper's {@code auth} stands for every identity of the
   * creator, which would add this host's certificate or principal to the shared password.
   */
  private List<Id> owners(ZKClientConfig config) {
    boolean sasl = hasSaslLogin(config);
    if (credentials.isEmpty()) {
      return List.of(sasl ? Ids.AUTH_IDS : Ids.ANYONE_ID_UNSAFE);
    }
    boolean hostHasIdentity = sasl || config.getBoolean(ZKClientConfig.SECURE_CLIENT);
    return hostHasIdentity && credentials.stream().allMatch(Credential::hasKnownHash)
        ? credentials.stream().flatMap(login -> digests(login.secret()).stream()).toList()
        : List.of(Ids.AUTH_IDS);
  }

  private static List<Id> digests(String userAndPassword) {
    String user = userAndPassword.substring(0, userAndPassword.indexOf(':') + 1);
    List<Id> ids = new ArrayList<>();
    for (String algorithm : DIGEST_ALGORITHMS) {
      try {
        byte[] hash = MessageDigest.getInstance(algorithm).digest(userAndPassword.getBytes(UTF_8));
        ids.add(new Id("digest", user + Base64.getEncoder().encodeToString(hash)));
      } catch (NoSuchAlgorithmException e) {
        // A JVM in FIPS mode lacks some, and the others may do.
      }
    }
    return ids;
  }

  /** Each {@code USER:PASSWORD} of {@code zookeeper.auth}. */
  public static List<String> passwords(ZooKeeperSettings settings) {
    return new Access(settings).passwords();
  }

  private List<String> passwords() {
    return credentials.stream()
        .filter(login -> login.scheme().equals("digest"))
        .map(Credential::secret)
        .toList();
  }

  /** The rules of a new znode that admit passwords. */
  List<ACL> passwordRules() {
    return acl.stream()
        .filter(rule -> List.of("digest", "auth").contains(rule.getId().getScheme()))
        .toList();
  }

  /** Whether a znode that is given {@link #passwordRules} is sure to admit us still. */
  boolean admitsOwnPassword() {
    Set<Id> listed = AclUpdate.writers(acl);
    return passwords().stream()
        .anyMatch(own -> admitsCreator() || !Collections.disjoint(digests(own), listed));
  }

  /** Whether these are just the passwords that may change a new znode. */
  boolean arePasswords(Set<Id> present) {
    Set<Id> listed = AclUpdate.writers(acl);
    Set<Id> others = new HashSet<>(present);
    others.removeAll(listed);
    for (String own : admitsCreator() ? passwords() : List.<String>of()) {
      if (Collections.disjoint(digests(own), present)) {
        return false;
      }
      digests(own).forEach(others::remove);
    }
    return others.isEmpty() && present.containsAll(listed);
  }

  private boolean admitsCreator() {
    return acl.stream().anyMatch(rule -> rule.getId().getScheme().equals("auth"));
  }

  /**
   * What to add to the message that ZooKeeper denied access: sentences after a stop, or nothing.
   */
  public static String adviceIfDenied(ZooKeeperSettings settings) {
    if (!passwords(settings).isEmpty()) {
      return ". If zookeeper.auth was changed on the other members, copy it from one, and reload."
          + " To change it, first list both the old and the new secret (docs/zookeeper.md)";
    }
    return entries(settings.auth()).isEmpty() && hasSaslLogin(clientConfig(settings))
        ? ". With Kerberos, each host's principal is another user to ZooKeeper: list them all in"
            + " the ACL, like sasl:NAME/HOST@REALM:rwcda, or set"
            + " kerberos.removeHostFromPrincipal=true in zoo.cfg. Znodes that exist keep their ACL,"
            + " so first change it with setAcl in zkCli.sh, logged in as the host that made them"
        : "";
  }

  /**
   * Checks the settings without using the network.
   *
   * @throws IllegalArgumentException with the fix, and never with a secret
   */
  public static void check(ZooKeeperSettings settings) {
    List<InetSocketAddress> servers = servers(settings.connect());
    try {
      PathUtils.validatePath(settings.layout().base());
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "'%s' is no ZooKeeper path (%s). Give a parent such as /zkfc."
              .formatted(settings.layout().base(), e.getMessage()),
          e);
    }
    boolean open = new Access(settings).acl.contains(new ACL(Perms.ALL, Ids.ANYONE_ID_UNSAFE));
    if (!open || !entries(settings.acl()).isEmpty()) {
      return;
    }
    for (InetSocketAddress server : servers) {
      if (!LOOPBACK.matcher(server.getHostString()).matches()) {
        throw new IllegalArgumentException(
            "ZooKeeper at "
                + server.getHostString()
                + " is not on loopback, so anyone who reaches it could order a failover. Set"
                + " zookeeper.auth = digest:USER:PASSWORD (or @FILE), configure SASL, or accept"
                + " that with zookeeper.acl = world:anyone:rwcda.");
      }
    }
  }

  List<ACL> aclFor(String path) {
    return layout.base().startsWith(path + "/") ? ancestorAcl : acl;
  }

  void authenticate(ZooKeeper handle) {
    for (Credential credential : credentials) {
      handle.addAuthInfo(credential.scheme(), credential.secret().getBytes(UTF_8));
    }
  }

  static ZKClientConfig clientConfig(ZooKeeperSettings settings) {
    ZKClientConfig config = new ZKClientConfig();
    settings.clientProperties().forEach(config::setProperty);
    config.setProperty(ZKClientConfig.DISABLE_AUTO_WATCH_RESET, "true");
    if (!hasSaslLogin(config)) {
      // Else each attempt to connect starts with a reverse name lookup.
      config.setProperty(ZKClientConfig.ENABLE_CLIENT_SASL_KEY, "false");
    }
    return config;
  }

  /** The servers of the ensemble, unresolved. */
  public static List<InetSocketAddress> servers(String connect) {
    String fix = "is no list of ZooKeeper servers. Write it like zk1:2181,zk2:2181.";
    List<InetSocketAddress> servers;
    try {
      servers = new ConnectStringParser(connect).getServerAddresses();
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("'" + connect + "' " + fix, e);
    }
    if (servers.isEmpty()
        || servers.stream().anyMatch(server -> !server.getHostString().matches("\\S+"))) {
      throw new IllegalArgumentException("'" + connect + "' " + fix);
    }
    return servers;
  }

  private static boolean hasSaslLogin(ZKClientConfig config) {
    if (!config.isSaslClientEnabled()) {
      return false;
    }
    if (config.getProperty(ZKClientConfig.LOGIN_CONTEXT_NAME_KEY) != null) {
      return true;
    }
    try {
      return Configuration.getConfiguration()
              .getAppConfigurationEntry(ZKClientConfig.LOGIN_CONTEXT_NAME_KEY_DEFAULT)
          != null;
    } catch (SecurityException e) {
      // The parser's own message may quote a password.
      throw new IllegalArgumentException(
          "The JAAS file %s is missing or malformed. Correct it, or unset %s."
              .formatted(
                  System.getProperty("java.security.auth.login.config"),
                  "java.security.auth.login.config"));
    }
  }

  private static List<String> entries(String list) {
    return Arrays.stream(list.split("[,\r\n]"))
        .map(String::strip)
        .filter(entry -> !entry.isEmpty())
        .toList();
  }

  private static Credential credential(String entry, int place) {
    int colon = entry.indexOf(':');
    if (colon <= 0
        || entry.startsWith("#")
        || colon == entry.length() - 1
        || (entry.startsWith("digest:") && entry.indexOf(':', colon + 1) < 0)) {
      throw new IllegalArgumentException(
          "Entry "
              + place
              + " of zookeeper.auth is not SCHEME:SECRET. Write it like digest:USER:PASSWORD, with"
              + " no comma in the password and no comments.");
    }
    return new Credential(entry.substring(0, colon), entry.substring(colon + 1));
  }

  private static ACL rule(String entry, int place) {
    String where = "Entry " + place + " of zookeeper.acl ";
    int first = entry.indexOf(':');
    int last = entry.lastIndexOf(':');
    if (first <= 0 || first == last || entry.startsWith("#")) {
      throw new IllegalArgumentException(
          where + "is not SCHEME:ID:PERMISSIONS. Write it like sasl:zkfc:rwcda, with no comments.");
    }
    int permissions = 0;
    for (char letter : entry.substring(last + 1).toLowerCase(Locale.ROOT).toCharArray()) {
      int bit = PERMISSIONS.indexOf(letter);
      if (bit < 0) {
        throw new IllegalArgumentException(
            where + "does not end in permissions. Use letters of " + PERMISSIONS + ".");
      }
      permissions |= 1 << bit;
    }
    Id id = new Id(entry.substring(0, first), entry.substring(first + 1, last));
    if (id.getScheme().equals("digest") && !USER_AND_HASH.matcher(id.getId()).matches()) {
      throw new IllegalArgumentException(
          where
              + "needs digest:USER:HASH:PERMISSIONS, with the Base64 hash of USER:PASSWORD. Or"
              + " leave zookeeper.acl out: with zookeeper.auth, the znodes are private to it.");
    }
    return new ACL(permissions, id);
  }
}
