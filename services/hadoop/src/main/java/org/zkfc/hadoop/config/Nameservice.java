package org.zkfc.hadoop.config;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeys;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.ConfigException;

/** The NameNodes of one HDFS nameservice. */
public final class Nameservice extends Cluster {
  private static final String NAMESERVICES = "dfs.nameservices";
  private static final String NAMENODES = "dfs.ha.namenodes.";
  private static final String OWN_NAMESERVICE = "dfs.nameservice.id";
  static final String OWN_NAMENODE = "dfs.ha.namenode.id";
  private static final String AUTOMATIC = "dfs.ha.automatic-failover.enabled";
  private static final String RPC_ADDRESS = "dfs.namenode.rpc-address";
  private static final String SHARED_EDITS = "dfs.namenode.shared.edits.dir";
  private static final String ZKFC_PORT = "dfs.ha.zkfc.port";
  private static final String KEYTAB = "dfs.namenode.keytab.file";
  private static final String PRINCIPAL = "dfs.namenode.kerberos.principal";
  private static final int DEFAULT_RPC_PORT = 8020;

  /** A NameNode with a large heap can pause for tens of seconds and then carry on. */
  private static final Duration HEALTH_TIMEOUT = Duration.ofSeconds(45);

  private static final ZooKeeperKeys ZOOKEEPER =
      new ZooKeeperKeys(
          "ha.zookeeper.quorum",
          "ha.zookeeper.parent-znode",
          "ha.zookeeper.session-timeout.ms",
          "ha.zookeeper.acl",
          "ha.zookeeper.auth",
          "dfs.ha.zkfc.client.ssl.enabled");

  /** For these, KEY.NAMESERVICE.NAMENODE goes before KEY.NAMESERVICE, and that before KEY. */
  private static final List<String> SUFFIXED =
      List.of(
          RPC_ADDRESS,
          "dfs.namenode.rpc-bind-host",
          "dfs.namenode.servicerpc-address",
          "dfs.namenode.servicerpc-bind-host",
          "dfs.namenode.lifeline.rpc-address",
          "dfs.namenode.lifeline.rpc-bind-host",
          "dfs.namenode.http-address",
          "dfs.namenode.http-bind-host",
          "dfs.namenode.https-address",
          "dfs.namenode.https-bind-host",
          "dfs.namenode.name.dir",
          "dfs.namenode.edits.dir",
          "dfs.namenode.checkpoint.dir",
          "dfs.namenode.checkpoint.edits.dir",
          "dfs.namenode.kerberos.internal.spnego.principal",
          SHARED_EDITS,
          "dfs.ha.fencing.methods",
          ZKFC_PORT,
          KEYTAB,
          PRINCIPAL,
          ZOOKEEPER.quorum(),
          ZOOKEEPER.parent(),
          ZOOKEEPER.session(),
          ZOOKEEPER.acl(),
          ZOOKEEPER.auth());

  private Nameservice(Configuration conf, String name) {
    super(conf, name, readNodes(conf, name), OWN_NAMENODE);
  }

  private static List<Node> readNodes(Configuration conf, String name) {
    List<String> ids = namenodes(conf, name);
    if (ids.size() < 2) {
      throw new ConfigException(
          "dfs.ha.namenodes.%s lists %s. High availability needs two or more NameNodes there.%s"
              .formatted(
                  name, ids.isEmpty() ? "nothing" : "only " + ids.get(0), misspelling(conf)));
    }
    return ids.stream().map(id -> readNode(conf, name, id)).toList();
  }

  /** Whether high availability is meant, though one of its keys or names may be mistyped. */
  static boolean isIntended(Configuration conf) {
    return !withSeveralNameNodes(conf).isEmpty()
        || nameservices(conf).stream()
            .anyMatch(name -> conf.getPropsWithPrefix(RPC_ADDRESS + "." + name + ".").size() > 1);
  }

  /** Whether or not they are listed as nameservices. */
  private static List<String> withSeveralNameNodes(Configuration conf) {
    return conf.getPropsWithPrefix(NAMENODES).keySet().stream()
        .filter(name -> namenodes(conf, name).size() > 1)
        .sorted()
        .toList();
  }

  /** A sentence to add to an error if two keys spell a nameservice differently, or nothing. */
  private static String misspelling(Configuration conf) {
    List<String> listed = nameservices(conf);
    return withSeveralNameNodes(conf).stream()
        .filter(name -> !listed.contains(name))
        .findFirst()
        .map(
            name ->
                " %s%s is set, but %s lists %s: if '%2$s' is meant, put it there."
                    .formatted(
                        NAMENODES,
                        name,
                        NAMESERVICES,
                        listed.isEmpty() ? "nothing" : String.join(", ", listed)))
        .orElse("");
  }

  /** For an operator's command, which never guesses among several nameservices. */
  static Nameservice named(Configuration conf, @Nullable String name) {
    List<String> all = nameservices(conf);
    if (all.isEmpty()) {
      throw new ConfigException(
          NAMESERVICES
              + " is not set. Give the folder that holds this cluster's hdfs-site.xml."
              + misspelling(conf));
    }
    if (name == null && all.size() > 1) {
      throw new ConfigException(
          "%s lists %s. Pick one with -ns.".formatted(NAMESERVICES, String.join(", ", all)));
    }
    if (name != null && !all.contains(name) && namenodes(conf, name).isEmpty()) {
      throw new ConfigException(
          "There is no nameservice '%s'. %s lists %s."
              .formatted(name, NAMESERVICES, String.join(", ", all)));
    }
    return new Nameservice(conf, name == null ? all.get(0) : name);
  }

  /** For a sidecar, which belongs to the nameservice that has a NameNode on its host. */
  static Nameservice ofThisHost(Configuration conf, @Nullable String name) {
    String given = name != null ? name : Keys.text(conf, OWN_NAMESERVICE).orElse(null);
    List<String> all = nameservices(conf);
    if (given != null || all.size() < 2) {
      return named(conf, given);
    }
    Optional<String> id = Keys.text(conf, OWN_NAMENODE);
    List<String> local = new ArrayList<>();
    for (String candidate : all) {
      List<String> here = localIds(conf, candidate);
      if (id.map(here::contains).orElse(!here.isEmpty())) {
        local.add(candidate);
      }
    }
    if (local.size() != 1) {
      throw new ConfigException(
          "%d of the nameservices %s have a NameNode on this host. Pick one with -ns, or set %s.%s"
              .formatted(local.size(), String.join(", ", all), OWN_NAMESERVICE, misspelling(conf)));
    }
    return new Nameservice(conf, local.get(0));
  }

  static List<String> nameservices(Configuration conf) {
    return List.copyOf(conf.getTrimmedStringCollection(NAMESERVICES));
  }

  static List<String> namenodes(Configuration conf, String name) {
    return List.copyOf(conf.getTrimmedStringCollection(NAMENODES + name));
  }

  private static List<String> localIds(Configuration conf, String name) {
    return namenodes(conf, name).stream()
        .filter(
            id ->
                Keys.address(conf, RPC_ADDRESS + "." + name + "." + id, DEFAULT_RPC_PORT)
                    .filter(Node::isLocal)
                    .isPresent())
        .toList();
  }

  private static Node readNode(Configuration conf, String name, String id) {
    String suffix = "." + name + "." + id;
    InetSocketAddress address =
        Keys.address(conf, "dfs.namenode.servicerpc-address" + suffix, DEFAULT_RPC_PORT)
            .or(() -> Keys.address(conf, RPC_ADDRESS + suffix, DEFAULT_RPC_PORT))
            .orElseThrow(
                () ->
                    new ConfigException(
                        "dfs.ha.namenodes.%s lists %s, but %s is not set. Set it to HOST:PORT."
                            .formatted(name, id, RPC_ADDRESS + suffix)));
    Configuration own = seenBy(conf, name, id);
    String host = address.getHostString();
    int zkfcPort = Keys.number(own, ZKFC_PORT, 1, 65_535);
    boolean https = own.getTrimmed("dfs.http.policy", "").equalsIgnoreCase("HTTPS_ONLY");
    String webKey = https ? "dfs.namenode.https-address" : "dfs.namenode.http-address";
    int webPort = https ? 9871 : 9870;
    return new Node(
        "NameNode",
        id,
        address,
        Keys.address(conf, "dfs.namenode.lifeline.rpc-address" + suffix, -1).orElse(address),
        Keys.address(conf, RPC_ADDRESS + suffix, DEFAULT_RPC_PORT).orElse(address),
        InetSocketAddress.createUnresolved(host, zkfcPort),
        Node.statusPortBeside(zkfcPort),
        Keys.text(own, "dfs.namenode.servicerpc-bind-host")
            .or(() -> Keys.text(own, "dfs.namenode.rpc-bind-host"))
            .orElse(host),
        Node.stacksAt(
            https,
            Keys.address(own, webKey, webPort)
                .orElse(InetSocketAddress.createUnresolved(host, webPort)),
            host),
        Map.of("nameserviceid", name, "namenodeid", id),
        new Node.Login(
            KEYTAB, PRINCIPAL, Keys.address(own, RPC_ADDRESS, DEFAULT_RPC_PORT).orElse(address)),
        own);
  }

  private static Configuration seenBy(Configuration conf, String name, String id) {
    Configuration own = new Configuration(conf);
    own.set(OWN_NAMESERVICE, name);
    own.set(OWN_NAMENODE, id);
    for (String key : SUFFIXED) {
      copy(own, key + "." + name, key);
      copy(own, key + "." + name + "." + id, key);
    }
    copy(own, AUTOMATIC + "." + name, AUTOMATIC);
    own.set(CommonConfigurationKeys.HADOOP_SECURITY_SERVICE_USER_NAME_KEY, own.get(PRINCIPAL, ""));
    Keys.text(own, RPC_ADDRESS).ifPresent(rpc -> own.set("fs.defaultFS", "hdfs://" + rpc));
    return own;
  }

  private static void copy(Configuration conf, String from, String to) {
    String value = conf.get(from);
    if (value != null) {
      conf.set(to, value);
    }
  }

  @Override
  Node findLocal() {
    List<String> local = localIds(conf, name());
    if (local.size() != 1) {
      throw new ConfigException(
          "%s NameNode of %s has its %s on this host%s. Say which this is with --id, or set %s."
              .formatted(
                  local.isEmpty() ? "No" : "More than one",
                  name(),
                  RPC_ADDRESS,
                  local.isEmpty() ? "" : " (" + String.join(", ", local) + ")",
                  OWN_NAMENODE));
    }
    return node(local.get(0));
  }

  @Override
  public boolean automatic() {
    return nodes().get(0).conf().getBoolean(AUTOMATIC, false);
  }

  @Override
  public Optional<String> whyUncontrollable() {
    return automatic()
        ? Optional.empty()
        : Optional.of(
            "Automatic failover is not enabled for %s. Set %s to true, and restart the NameNodes."
                .formatted(name(), AUTOMATIC));
  }

  @Override
  public boolean storageFences() {
    return nodes().stream().allMatch(Nameservice::writesToJournalQuorum);
  }

  private static boolean writesToJournalQuorum(Node node) {
    Collection<String> directories = node.conf().getTrimmedStringCollection(SHARED_EDITS);
    return !directories.isEmpty()
        && directories.stream().allMatch(directory -> directory.startsWith("qjournal://"));
  }

  @Override
  Optional<Duration> healthTimeout() {
    return Optional.of(HEALTH_TIMEOUT);
  }

  @Override
  ZooKeeperKeys zooKeeperKeys() {
    return ZOOKEEPER;
  }
}
