package org.zkfc.processes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.Test;
import org.zkfc.fencing.FenceException;
import org.zkfc.fencing.FenceKind;
import org.zkfc.fencing.FenceMethod;
import org.zkfc.fencing.FenceSettings;
import org.zkfc.health.HAService;
import org.zkfc.health.ServiceKind;
import org.zkfc.http.HttpKind;
import org.zkfc.rig.Cluster;
import org.zkfc.rig.Command;
import org.zkfc.rig.Host;
import org.zkfc.rig.Ports;

class PluginIT {
  /** A user's kind of service, with a scheme and a key of its own. */
  public static final class TillKind implements ServiceKind {
    @Override
    public Set<String> schemes() {
      return Set.of("till");
    }

    @Override
    public Set<String> keys() {
      return Set.of("till.pin");
    }

    @Override
    public HAService open(String cluster, String member, URI uri, Map<String, String> settings) {
      URI http = URI.create("http://" + uri.getAuthority());
      return new HttpKind()
          .open(cluster, member, http, Map.of("service.token", settings.get("till.pin")));
    }
  }

  /** A user's fence method, {@code breaker(FOLDER)}: a host is off once it has a file there. */
  public static final class BreakerKind implements FenceKind {
    @Override
    public String name() {
      return "breaker";
    }

    @Override
    public FenceMethod create(String folder, FenceSettings settings) {
      return (target, timeout) -> {
        if (!Files.exists(Path.of(folder, target.id() + ".off"))) {
          throw new FenceException("the breaker of " + target.id() + " is still on");
        }
      };
    }
  }

  @Test
  void aKindOfServiceAndAFenceMethodAreAddedByDroppingInJars() throws Exception {
    try (Cluster cluster = new Cluster("PluginIT", "a", "b")) {
      Path dir = cluster.rig().dir();
      Path home = Files.createDirectory(dir.resolve("home"));
      cluster.rig().run(Command.of("cp", "-r", Command.build().resolve("bin"), home)).output();
      cluster
          .rig()
          .run(Command.of("ln", "-s", Command.build().resolve("target/lib"), home))
          .output();
      pack(home.resolve("plugins/till.jar"), ServiceKind.class, TillKind.class);
      pack(dir.resolve("more plugins/breaker.jar"), FenceKind.class, BreakerKind.class);

      cluster.set("election.lease", "2s").set("fencing.1", "breaker(" + dir + ")");
      cluster.set("till.pin", "1234").knob("token=1234").knob("lease=false");
      for (Host host : cluster.hosts()) {
        host.startService();
        cluster.set(
            "member." + host + ".service", "till://" + Ports.HOST + ":" + host.servicePort());
      }
      Command zkfc = Command.of(home.resolve("bin/zkfc"), "--config", cluster.config(), "--id");
      assertThat(cluster.rig().run(zkfc.plus("a")).err()).as("with one jar").contains("breaker");

      cluster.zookeeper().start();
      for (Host host : cluster.hosts()) {
        host.startSidecar(zkfc.plus(host).with("ZKFC_PLUGINS", dir.resolve("more plugins")));
      }
      Host active = cluster.awaitSteady();
      Host standby = cluster.other(active);
      long start = System.nanoTime();
      active.sidecar().kill();
      active.service().kill();
      standby.awaitReason("the breaker of " + active + " is still on");
      cluster.rig().write(active + ".off", "");
      standby.awaitTakeover(start);
    }
  }

  private static void pack(Path jar, Class<?> service, Class<?> provider) throws IOException {
    String entry = provider.getName().replace('.', '/') + ".class";
    Files.createDirectories(jar.getParent());
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar));
        InputStream code = provider.getResourceAsStream("/" + entry)) {
      out.putNextEntry(new JarEntry(entry));
      code.transferTo(out);
      out.putNextEntry(new JarEntry("META-INF/services/" + service.getName()));
      out.write(provider.getName().getBytes(UTF_8));
    }
  }
}
