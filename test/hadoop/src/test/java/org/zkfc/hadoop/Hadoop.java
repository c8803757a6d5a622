package org.zkfc.hadoop;

import static org.zkfc.rig.Ports.HOST;

import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ha.HAServiceProtocol.HAServiceState;
import org.apache.hadoop.ha.HAServiceStatus;
import org.apache.hadoop.ha.protocolPB.HAServiceProtocolClientSideTranslatorPB;
import org.apache.hadoop.net.NetUtils;
import org.zkfc.rig.Await;
import org.zkfc.rig.Command;
import org.zkfc.rig.Ports;
import org.zkfc.rig.Rig;

/** Runs and asks stock Hadoop. */
final class Hadoop {
  /** Several daemons may be starting at once, on a busy machine. */
  static final Duration PATIENCE = Duration.ofMinutes(3);

  private Hadoop() {}

  static void await(String what, Callable<Boolean> condition) {
    Await.await(what).atMost(PATIENCE).pollInterval(Duration.ofMillis(100)).until(condition);
  }

  static String freeAddress() throws IOException {
    return HOST + ":" + Ports.free();
  }

  static int portOf(String address) {
    return NetUtils.createSocketAddr(address).getPort();
  }

  /** Writes a configuration folder, with each key in the file where an operator would put it. */
  static Path writeFolder(Rig rig, String name, Map<String, Object> settings) throws IOException {
    Path folder = Files.createDirectories(rig.dir().resolve("conf").resolve(name));
    for (String site : List.of("core", "hdfs", "yarn")) {
      Configuration file = new Configuration(false);
      settings.forEach(
          (key, value) -> {
            String home =
                key.startsWith("dfs.") ? "hdfs" : key.startsWith("yarn.") ? "yarn" : "core";
            if (home.equals(site)) {
              file.set(key, value.toString());
            }
          });
      // A daemon may be reading the folder.
      Path draft = folder.resolve("draft");
      try (Writer out = Files.newBufferedWriter(draft)) {
        file.writeXml(out);
      }
      Files.move(draft, folder.resolve(site + "-site.xml"), StandardCopyOption.ATOMIC_MOVE);
    }
    return folder;
  }

  /** One of Hadoop's main classes, as its launcher would run it with this folder. */
  static Command command(
      Rig rig, Path folder, List<String> jvmFlags, Class<?> main, Object... arguments)
      throws IOException {
    // The daemons serve these pages, and their jars lack them.
    Path pages = rig.dir().resolve("pages");
    for (String page : List.of("hdfs", "journal", "datanode", "static")) {
      Files.createDirectories(pages.resolve("webapps").resolve(page));
    }
    Command plain = Command.java(main, arguments);
    List<String> words = new ArrayList<>(plain.words());
    int beforeMain = words.indexOf(main.getName());
    words.addAll(beforeMain, jvmFlags);
    words.addAll(
        beforeMain, List.of("-Xmx256m", "-Xverify:none", "-Djava.net.preferIPv4Stack=true"));
    String classPath =
        String.join(
            File.pathSeparator,
            folder.toString(),
            pages.toString(),
            plain.environment().get("CLASSPATH"));
    return new Command(words, plain.environment()).with("CLASSPATH", classPath);
  }

  /** What the daemon says; a silent one counts as initializing. */
  static HAServiceStatus status(String address, Configuration client) {
    Configuration conf = new Configuration(client);
    conf.setInt("ipc.client.connect.max.retries", 0);
    InetSocketAddress socket = NetUtils.createSocketAddr(address);
    try (var daemon =
        new HAServiceProtocolClientSideTranslatorPB(
            socket, conf, NetUtils.getDefaultSocketFactory(conf), 2000)) {
      return daemon.getServiceStatus();
    } catch (IOException e) {
      return new HAServiceStatus(HAServiceState.INITIALIZING);
    }
  }
}
