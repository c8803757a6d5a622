package org.zkfc.redis;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;
import org.zkfc.rig.Command;
import org.zkfc.rig.Lan;
import org.zkfc.rig.Programs;
import org.zkfc.rig.Rig;

/** The file of docs/containers.md, in pods that are made of namespaces. */
class ContainersIT {
  /** In the file, this would name another file. */
  private static final String PASSWORD = "@password";

  private static final String NAMES =
      "%s cache-0.cache\n%s cache-1.cache\n".formatted(Lan.address("a"), Lan.address("b"));
  private static Rig rig;
  private static Lan lan;

  private final List<Child> started = new ArrayList<>();
  private final List<Pod> pods = List.of(new Pod("a", "cache-0"), new Pod("b", "cache-1"));

  @BeforeAll
  static void connect() throws Exception {
    Programs.assumeInstalled("ip", "iproute2");
    Programs.assumeInstalled("nft", "nftables");
    Programs.assumeInstalled("curl", "curl");
    Programs.assumeInstalled("redis-server", "redis-server");
    rig = new Rig("ContainersIT");
    lan = Lan.apart(rig);
  }

  @AfterEach
  void stop() throws Exception {
    for (Child child : started) {
      child.kill();
    }
    for (Pod pod : pods) {
      lan.shell(pod.host, "nft flush ruleset");
    }
  }

  @AfterAll
  static void close() {
    if (rig != null) {
      rig.close();
    }
  }

  @Test
  void asProcessOneOfItsOwnContainerWithNetfence() throws Exception {
    rig.write("hosts", "");
    String file = configure("netfence");
    for (Pod pod : pods) {
      pod.startRedis();
      pod.startSidecar();
    }
    for (Pod pod : pods) {
      Await.until("patience", () -> pod.sidecar.log().contains("waiting up to 120s for a name"));
    }
    signal("TERM", inside(pods.get(0).sidecar));
    assertThat(pods.get(0).sidecar.awaitExit()).isZero();
    pods.get(0).startSidecar();
    rig.write("hosts", NAMES);
    Pod first = awaitMaster();

    ProcessHandle init = inside(first.sidecar);
    rig.run(enter(init, Command.of("sh", "-c", "sleep 900 &"))).output();
    Await.until("the orphan", () -> init.children().anyMatch(ContainersIT::isSleep));
    ProcessHandle orphan = init.children().filter(ContainersIT::isSleep).findFirst().orElseThrow();
    orphan.destroyForcibly();
    Await.until("no zombie", () -> Files.notExists(Path.of("/proc/" + orphan.pid())));

    rig.write("zkfc.properties", file + "health.interval = 123ms\n");
    signal("HUP", init);
    Await.until("the reload", () -> first.get("/settings").contains("123ms"));
    rig.write("zkfc.properties", file);

    signal("TERM", init);
    assertThat(first.sidecar.awaitExit()).isZero();
    assertThat(first.redis("role")).startsWith("slave");
    other(first).awaitWrite();
    first.startSidecar();

    Pod crashed = awaitMaster();
    crashed.redis.kill();
    other(crashed).awaitWrite();
    Await.until("503", () -> crashed.get("/ready").endsWith("503"));
    assertThat(crashed.get("/health")).endsWith("200");
    crashed.startRedis();

    Pod hung = awaitMaster();
    signal("STOP", inside(hung.redis));
    other(hung).awaitWrite();
  }

  @Test
  void inASharedPidNamespaceWithKill() throws Exception {
    rig.write("hosts", NAMES);
    configure("kill");
    for (Pod pod : pods) {
      pod.pause = start(pod.name, pod.container(Command.of("sh", "-c", "sleep 900 & wait")));
      Await.until("the pod", () -> inside(pod.pause).children().findAny().isPresent());
      pod.startRedis();
      pod.startSidecar();
    }

    Pod crashed = awaitMaster();
    inside(crashed.redis).destroyForcibly();
    other(crashed).awaitWrite();
    // The failover does not wait for its port to close.
    crashed.redis.awaitExit();
    crashed.startRedis();

    Pod hung = awaitMaster();
    signal("STOP", inside(hung.redis));
    other(hung).awaitWrite();
    // nsenter has stopped along with its child.
    hung.redis.thaw();
    assertThat(hung.redis.awaitExit()).isNotZero();
  }

  private static String configure(String method) throws Exception {
    String page = Files.readString(Command.home().resolve("docs/containers.md"));
    String file =
        page.split("```properties\n", -1)[1]
                .split("```", -1)[0]
                .replace("cluster = cache", "cluster = " + method)
                .replaceAll("(?m)^fencing.*\n", "")
            + "fencing.1 = %s\nelection.lease = 2s\nhealth.timeout = 2s\n".formatted(method);
    rig.write("zkfc.properties", file);
    return file;
  }

  /** Once both are ready. */
  private Pod awaitMaster() {
    return Await.await("a master and a standby; see " + rig.dir())
        .until(
            () -> {
              List<Pod> masters = new ArrayList<>();
              for (Pod pod : pods) {
                if (!pod.get("/ready").endsWith("200")) {
                  return List.<Pod>of();
                } else if (pod.redis("role").startsWith("master")) {
                  masters.add(pod);
                }
              }
              return masters;
            },
            masters -> masters.size() == 1)
        .get(0);
  }

  private Pod other(Pod one) {
    return pods.get(1 - pods.indexOf(one));
  }

  private Child start(String name, Command command) throws Exception {
    Child child = rig.start(name, command);
    started.add(child);
    return child;
  }

  /** The process that {@code unshare} or {@code nsenter} has started. */
  private static ProcessHandle inside(Child wrapper) {
    ProcessHandle outer = ProcessHandle.of(wrapper.pid()).orElseThrow();
    return Await.await("a container")
        .until(() -> outer.children().findFirst(), found -> found.isPresent())
        .orElseThrow();
  }

  private static Command enter(ProcessHandle init, Command command) {
    return command
        .under("env", "-C", rig.dir())
        .under(
            "nsenter",
            "--target",
            init.pid(),
            "-U",
            "-n",
            "-m",
            "-p",
            "-u",
            "--preserve-credentials");
  }

  private static boolean isSleep(ProcessHandle process) {
    return process.info().command().orElse("").endsWith("/sleep");
  }

  private static void signal(String name, ProcessHandle process) throws Exception {
    rig.run(Command.of("sh", "-c", "kill -s $0 $1", name, process.pid())).output();
  }

  private final class Pod {
    final String host;
    final String name;
    Child redis;
    Child sidecar;

    /** Holds the PID namespace, if the containers share one. */
    Child pause;

    Pod(String host, String name) {
      this.host = host;
      this.name = name;
    }

    Command container(Command command) {
      if (pause != null) {
        return enter(inside(pause), command);
      }
      // Where the host's name is no help, ZKFC_ID is.
      String hostName = host.equals("a") ? name : "anonymous";
      String setUp = "mount --bind hosts /etc/hosts; hostname $0; exec \"$@\"";
      return lan.in(
          host,
          command
              .under("sh", "-ec", setUp, hostName)
              .under("setsid", "unshare", "--pid", "--uts", "--mount-proc", "--kill-child"));
    }

    void startRedis() throws Exception {
      Command server =
          Command.of("redis-server", Command.build().resolve("conf/redis/redis.conf"))
              .plus("--requirepass", PASSWORD, "--masterauth", PASSWORD, "--save", "")
              .plus("--dbfilename", name + (pause == null) + ".rdb");
      redis = start("redis-" + name, container(server));
    }

    void startSidecar() throws Exception {
      Command zkfc =
          Command.zkfc("--config", "zkfc.properties")
              .with("ZOOKEEPER_SERVERS", Lan.ZOOKEEPER)
              .with("ZOOKEEPER_PASSWORD", "secret\n")
              .with("REDIS_PASSWORD", PASSWORD)
              .with("ZKFC_ID", host.equals("a") ? "" : name);
      sidecar = start("sidecar-" + name, container(zkfc));
    }

    /** The body, and then the code. */
    String get(String path) throws Exception {
      String url = "http://" + Lan.address(host) + ":8019" + path;
      return fromOutside(Command.of("curl", "-sm5", "--noproxy", "*", "-w", "%{http_code}", url));
    }

    String redis(String... words) throws Exception {
      return fromOutside(
          Command.of("timeout", "5", "redis-cli", "-h", Lan.address(host))
              .plus((Object[]) words)
              .with("REDISCLI_AUTH", PASSWORD));
    }

    void awaitWrite() {
      Await.until(name + " to take a write", () -> redis("set", "k", "v").startsWith("OK"));
    }

    private String fromOutside(Command command) throws Exception {
      return rig.run(lan.in("client", command)).out();
    }
  }
}
