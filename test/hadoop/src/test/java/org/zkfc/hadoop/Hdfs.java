package org.zkfc.hadoop;

import static org.apache.hadoop.ha.HAServiceProtocol.HAServiceState.ACTIVE;
import static org.apache.hadoop.ha.HAServiceProtocol.HAServiceState.OBSERVER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.zkfc.hadoop.Hadoop.freeAddress;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.ha.HAServiceProtocol.HAServiceState;
import org.apache.hadoop.ha.HAServiceStatus;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.protocol.HdfsConstants.SafeModeAction;
import org.apache.hadoop.hdfs.qjournal.server.JournalNode;
import org.apache.hadoop.hdfs.server.datanode.DataNode;
import org.apache.hadoop.hdfs.server.namenode.NameNode;
import org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider;
import org.apache.hadoop.hdfs.tools.DFSZKFailoverController;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;
import org.zkfc.rig.Command;
import org.zkfc.rig.Member;
import org.zkfc.rig.Ports;
import org.zkfc.rig.Rig;
import org.zkfc.rig.Steady;
import org.zkfc.rig.Web;

/** An HDFS nameservice of real processes. A NameNode and its controller share one folder. */
final class Hdfs {
  static final String NAME = "ns1";
  private static final Configuration DEFAULTS = new HdfsConfiguration();

  /** Whose controller. */
  enum Make {
    OURS,
    STOCK
  }

  /** May be changed until a process starts, and again before it restarts. */
  final Map<String, Object> settings = new LinkedHashMap<>();

  /** For stock Hadoop's JVMs. */
  final List<String> jvmFlags = new ArrayList<>();

  /** For NameNodes, beside those. */
  final List<String> nameNodeFlags = new ArrayList<>();

  private final Rig rig;
  private final List<String> ids;
  private final List<String> journals = new ArrayList<>();
  private final Map<String, Member> members = new HashMap<>();
  private final Map<String, Make> makes = new HashMap<>();

  /** With no JournalNodes, the NameNodes share a directory. */
  Hdfs(Rig rig, String quorum, int journalNodes, String... nameNodeIds) throws IOException {
    this.rig = rig;
    this.ids = List.of(nameNodeIds);
    for (int i = 0; i < journalNodes; i++) {
      journals.add(freeAddress());
    }
    settings.put("fs.defaultFS", "hdfs://" + NAME);
    settings.put("ha.zookeeper.quorum", quorum);
    settings.put("dfs.nameservices", NAME);
    settings.put("dfs.ha.namenodes." + NAME, String.join(",", ids));
    settings.put("dfs.ha.automatic-failover.enabled", true);
    settings.put("dfs.ha.fencing.methods", "sshfence(:" + Ports.free() + ")");
    settings.put(
        "dfs.client.failover.proxy.provider." + NAME,
        ConfiguredFailoverProxyProvider.class.getName());
    settings.put(
        "dfs.namenode.shared.edits.dir",
        journals.isEmpty()
            ? rig.dir().resolve("shared-edits").toUri()
            : "qjournal://" + String.join(";", journals) + "/" + NAME);
    for (String id : ids) {
      settings.put(key("dfs.namenode.rpc-address", id), freeAddress());
      settings.put(key("dfs.namenode.http-address", id), freeAddress());
      settings.put(key("dfs.ha.zkfc.port", id), Ports.free());
      members.put(id, new Member(rig, id));
      settings.put("zkfc.member." + id + ".controller", member(id).statusAddress());
    }
    settings.put("dfs.datanode.hostname", "localhost");
    settings.put("dfs.datanode.address", freeAddress());
    settings.put("dfs.datanode.ipc.address", freeAddress());
    settings.put("dfs.datanode.http.address", freeAddress());
    settings.put("dfs.replication", 1);
    settings.put("dfs.heartbeat.interval", 1);
    settings.put("dfs.namenode.redundancy.interval.seconds", 1);
    settings.put("dfs.namenode.safemode.extension", 0);
    settings.put("dfs.namenode.edits.noeditlogchannelflush", true);
    settings.put("dfs.journalnode.enable.sync", false);
  }

  static String key(String key, String id) {
    return key + "." + NAME + "." + id;
  }

  /** Formats the storage, and starts the JournalNodes, the NameNodes and a DataNode. */
  void start() throws Exception {
    startWithoutDataNode();
    rig.start("dn", stock(folder("dn", Map.of()), DataNode.class));
  }

  void startWithoutDataNode() throws Exception {
    for (int i = 0; i < journals.size(); i++) {
      Path folder =
          folder(
              "jn" + i,
              Map.of(
                  "dfs.journalnode.rpc-address", journals.get(i),
                  "dfs.journalnode.http-address", freeAddress(),
                  "dfs.journalnode.edits.dir", data("jn" + i)));
      rig.start("jn" + i, stock(folder, JournalNode.class));
    }
    for (String journal : journals) {
      Hadoop.await("a JournalNode", () -> Ports.isOpen(Hadoop.portOf(journal)));
    }
    rig.run(stock(folder(ids.get(0)), NameNode.class, "-format", "-nonInteractive")).output();
    for (String id : ids.subList(1, ids.size())) {
      FileUtils.copyDirectory(data(ids.get(0)).toFile(), data(id).toFile());
    }
    for (String id : ids) {
      startNameNode(id);
    }
  }

  Path data(String daemon) {
    return rig.dir().resolve("data").resolve(daemon);
  }

  Path folder(String id) throws IOException {
    return folder(id, Map.of("dfs.ha.namenode.id", id));
  }

  /** As on a host with no NameNode. */
  Path clientFolder() throws IOException {
    return folder("client", Map.of());
  }

  private Path folder(String name, Map<String, Object> extra) throws IOException {
    Map<String, Object> all = new LinkedHashMap<>(settings);
    all.put("hadoop.tmp.dir", data(name));
    all.putAll(extra);
    return Hadoop.writeFolder(rig, name, all);
  }

  Command stock(Path folder, Class<?> main, Object... arguments) throws IOException {
    return Hadoop.command(rig, folder, jvmFlags, main, arguments);
  }

  Configuration clientConf() {
    DEFAULTS.size(); // Loads them, so that the copy need not parse the files for every poll.
    Configuration conf = new HdfsConfiguration(DEFAULTS);
    settings.forEach((key, value) -> conf.set(key, value.toString()));
    conf.set(
        "hadoop.security.service.user.name.key", conf.get("dfs.namenode.kerberos.principal", ""));
    return conf;
  }

  Rig.Result haadmin(Object... arguments) throws Exception {
    return rig.run(Command.haadmin("--config", clientFolder()).plus(arguments));
  }

  /** A client that knows of no other NameNode. */
  DistributedFileSystem clientOf(String id) throws IOException {
    Configuration conf = clientConf();
    conf.setInt("ipc.client.connect.max.retries", 0);
    return (DistributedFileSystem)
        FileSystem.newInstance(URI.create("hdfs://" + address(id)), conf);
  }

  void safeMode(String id, SafeModeAction action) throws IOException {
    try (DistributedFileSystem client = clientOf(id)) {
      client.getClient().setSafeMode(action, false);
    }
  }

  Member member(String id) {
    return members.get(id);
  }

  Child nameNode(String id) {
    return member(id).service();
  }

  Child controller(String id) {
    return member(id).sidecar();
  }

  /** Kills the one that runs, if there is one. */
  void startNameNode(String id) throws Exception {
    if (nameNode(id) != null) {
      nameNode(id).kill();
    }
    List<String> flags = Stream.concat(jvmFlags.stream(), nameNodeFlags.stream()).toList();
    member(id).startService(Hadoop.command(rig, folder(id), flags, NameNode.class));
  }

  Command controllerCommand(String id, Make make) throws IOException {
    return make == Make.OURS
        ? Command.zkfc("--config", folder(id))
        : stock(folder(id), DFSZKFailoverController.class);
  }

  /** Kills the one that runs, if there is one. */
  void startController(String id, Make make) throws Exception {
    startController(id, make, controllerCommand(id, make));
  }

  void startController(String id, Make make, Command command) throws Exception {
    if (controller(id) != null) {
      controller(id).kill();
    }
    member(id).startSidecar(command);
    makes.put(id, make);
  }

  void startControllers(Make make) throws Exception {
    for (String id : ids) {
      startController(id, make);
    }
  }

  String address(String id) {
    return settings.get(key("dfs.namenode.rpc-address", id)).toString();
  }

  HAServiceStatus status(String id) {
    return Hadoop.status(address(id), clientConf());
  }

  HAServiceState state(String id) {
    return status(id).getState();
  }

  /** The first other NameNode. */
  String other(String id) {
    return ids.stream().filter(other -> !other.equals(id)).findFirst().orElseThrow();
  }

  void awaitState(String id, HAServiceState state) {
    Hadoop.await(id + " to be " + state, () -> state(id) == state);
  }

  /** Waits until one NameNode is active and a failover could go to any standby; returns it. */
  String awaitSteady() {
    return Await.await("a steady cluster")
        .atMost(Hadoop.PATIENCE)
        .pollInterval(Duration.ofMillis(100))
        .until(this::steadyActive, Objects::nonNull);
  }

  private String steadyActive() throws IOException {
    List<String> actives = new ArrayList<>();
    List<String> ours = new ArrayList<>();
    for (String id : ids) {
      assertThat(nameNode(id).isAlive()).as("%s runs; see %s", id, rig.dir()).isTrue();
      HAServiceStatus status = status(id);
      if (status.getState() == OBSERVER) {
        continue;
      }
      if (!status.isReadyToBecomeActive()) {
        return null;
      }
      String log = controller(id).log();
      assertThat(controller(id).isAlive()).as("the controller of %s runs:%n%s", id, log).isTrue();
      if (makes.get(id) == Make.OURS) {
        ours.add(id);
      } else if (!stockCompetes(log)) {
        return null;
      }
      if (status.getState() == ACTIVE) {
        actives.add(id);
      }
    }
    boolean agreed =
        actives.size() == 1 && ours.stream().allMatch(id -> agrees(id, actives.get(0)));
    return agreed ? actives.get(0) : null;
  }

  private boolean agrees(String id, String active) {
    Web status = member(id).get("/status");
    return Steady.says(status, active, true)
        && (!id.equals(active) || status.field("code").equals("ACTIVE"));
  }

  private static boolean stockCompetes(String log) {
    // It also competes if its call to a restarted standby went out on the old connection.
    int elected =
        Math.max(
            log.lastIndexOf("Successfully transitioned NameNode"),
            log.lastIndexOf("to standby state"));
    return elected > log.lastIndexOf("entered state") && elected > log.lastIndexOf("to cede");
  }
}
