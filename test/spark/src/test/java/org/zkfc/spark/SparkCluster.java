package org.zkfc.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.awaitility.core.ConditionFactory;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;
import org.zkfc.rig.Command;
import org.zkfc.rig.Ports;
import org.zkfc.rig.Rig;
import org.zkfc.rig.SidecarConfig;
import org.zkfc.rig.Steady;
import org.zkfc.rig.ZooKeeperProcess;

/** ZooKeeper, two Masters, a Worker and an application, as real processes. */
final class SparkCluster implements AutoCloseable {
  enum Mode {
    /** Spark's own election, with no sidecars. */
    STOCK,
    ZKFC_ON_ZOOKEEPER,
    ZKFC_ON_FILES
  }

  final Rig rig;
  private final Mode mode;
  private final SparkHome spark;
  private final List<MasterHost> hosts;
  private final ZooKeeperProcess zookeeper;
  private final List<String> properties = new ArrayList<>();
  private Path config;

  /** Whether ZooKeeper waits for the disk, as in production. A busy disk would upset a test. */
  boolean syncs;

  Child worker;
  Child application;

  SparkCluster(String name, Mode mode) throws IOException {
    this.mode = mode;
    rig = new Rig(name);
    zookeeper = new ZooKeeperProcess(rig);
    spark = new SparkHome(rig);
    hosts = List.of(new MasterHost(rig, "a"), new MasterHost(rig, "b"));
    set("spark.deploy.recoveryMode", mode == Mode.STOCK ? "ZOOKEEPER" : "CUSTOM");
    set("spark.deploy.recoveryMode.factory", "org.zkfc.spark.ZkfcRecoveryModeFactory");
    set("spark.zkfc.tokenFile", rig.write("token", "s3cret\n"));
    set("spark.zkfc.bind", Ports.HOST);
    if (mode == Mode.ZKFC_ON_FILES) {
      set("spark.deploy.recoveryDirectory", stateFolder());
    } else {
      set("spark.deploy.zookeeper.url", zookeeper.connectString());
    }
  }

  static ConditionFactory await(String what) {
    return Await.await(what).atMost(Duration.ofMinutes(3)).pollInterval(Duration.ofMillis(200));
  }

  /** Sets a property for the Masters that start from now on. */
  void set(String key, Object value) {
    properties.add("-D" + key + "=" + value);
  }

  Path stateFolder() {
    return rig.dir().resolve("state");
  }

  /** Starts all but the application, with these lines added to the sidecars' configuration. */
  void start(String... settings) throws IOException, InterruptedException {
    startZooKeeper();
    for (MasterHost host : hosts) {
      startMaster(host);
    }
    if (mode != Mode.STOCK) {
      startSidecars(settings);
    }
    MasterHost active = awaitSteady();
    worker =
        rig.start(
            "worker",
            spark
                .java()
                .plus("org.apache.spark.deploy.worker.Worker", "--host", Ports.HOST)
                .plus("--webui-port", Ports.free(), "--cores", 1, "--memory", "1g", url()));
    await("the worker to register").until(() -> worker.log().contains("Successfully registered"));
    assertThat(active.view().workers()).hasSize(1);
  }

  void startApplication() throws IOException, InterruptedException {
    application = rig.start("application", spark.java().plus(Jobs.class.getName(), url()));
    awaitAnotherJob();
  }

  void startMaster(MasterHost host) throws IOException, InterruptedException {
    host.startMaster(spark.java().plus(properties.toArray()));
  }

  MasterHost other(MasterHost one) {
    return hosts.get(1 - hosts.indexOf(one));
  }

  Rig.Result haadmin(Object... arguments) throws IOException, InterruptedException {
    return rig.run(Command.haadmin("--config", config).plus(arguments));
  }

  /** Waits until one Master is ALIVE and the other could take over. Returns the first. */
  MasterHost awaitSteady() {
    return await("one ALIVE Master and one STANDBY; see " + rig.dir())
        .until(() -> hosts.stream().filter(this::leads).toList(), found -> !found.isEmpty())
        .get(0);
  }

  void awaitAnotherJob() throws IOException {
    long before = jobsDone();
    await("a job; see " + rig.dir()).until(() -> !application.isAlive() || jobsDone() > before + 1);
    assertThat(application.isAlive()).as("the application runs; see %s", rig.dir()).isTrue();
  }

  private boolean leads(MasterHost host) {
    return (mode == Mode.STOCK
            || hosts.stream().allMatch(one -> Steady.says(one.get("/status"), host.id(), true)))
        && host.is("ALIVE")
        && other(host).is("STANDBY");
  }

  private long jobsDone() throws IOException {
    return application.log().lines().filter(Jobs.DONE::equals).count();
  }

  private String url() {
    return "spark://%s:%d,%1$s:%d".formatted(Ports.HOST, hosts.get(0).port, hosts.get(1).port);
  }

  /** With ZooKeeper's usual tick, since its limit on sessions decides how slow Spark's mode is. */
  private void startZooKeeper() throws IOException, InterruptedException {
    zookeeper.configure("tickTime=2000\nmaxSessionTimeout=40000\n");
    zookeeper.configure(syncs ? "forceSync=yes\n" : "");
    zookeeper.start();
  }

  private void startSidecars(String... settings) throws IOException, InterruptedException {
    SidecarConfig all =
        new SidecarConfig("spark", zookeeper.connectString())
            .set("service.token", "@" + rig.dir().resolve("token"))
            .setAll(String.join("\n", settings));
    for (MasterHost host : hosts) {
      all.member(host.id(), host.statusAddress(), "http://" + Ports.HOST + ":" + host.controlPort);
    }
    config = rig.write("zkfc.properties", all.text());
    for (MasterHost host : hosts) {
      host.startSidecar(host.sidecarCommand(config));
    }
  }

  @Override
  public void close() {
    rig.close();
  }
}
