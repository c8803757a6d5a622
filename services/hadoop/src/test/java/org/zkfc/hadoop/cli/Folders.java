package org.zkfc.hadoop.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.net.NetUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.hadoop.config.HadoopFolder;
import org.zkfc.hadoop.config.Options;

/** Reads configuration folders as a sidecar does. Nothing is dialled. */
abstract class Folders {
  /** nn1 is on this host, and nn2 is not. */
  static final String PAIR =
      """
      dfs.nameservices=ns1
      dfs.ha.namenodes.ns1=nn1,nn2
      dfs.namenode.rpc-address.ns1.nn1=localhost:21121
      dfs.namenode.rpc-address.ns1.nn2=nn2.test
      dfs.ha.automatic-failover.enabled=true
      dfs.ha.fencing.methods=sshfence
      ha.zookeeper.quorum=127.0.0.1:1
      """;

  @TempDir Path folder;

  private final ClassLoader original = Thread.currentThread().getContextClassLoader();

  static {
    // No name server is asked, and no host has a multicast address as its own.
    NetUtils.addStaticResolution("nn2.test", "239.0.0.2");
  }

  @AfterEach
  void forgetFolder() {
    Thread.currentThread().setContextClassLoader(original);
  }

  /** From lines of {@code KEY=VALUE}, of which the last for a key counts. */
  Path write(String file, String lines) throws IOException {
    List<String> xml = new ArrayList<>(List.of("<configuration>"));
    for (String line : lines.lines().filter(text -> !text.isBlank()).toList()) {
      String[] pair = line.split("=", 2);
      xml.add(
          "<property><name>%s</name><value><![CDATA[%s]]></value></property>"
              .formatted(pair[0], pair[1].replace("\\n", "\n")));
    }
    xml.add("</configuration>");
    return Files.write(folder.resolve(file), xml);
  }

  HadoopFolder read(String... arguments) {
    return HadoopFolder.forController(folder, Options.parse(List.of(arguments)));
  }

  Site site(String... arguments) {
    HadoopFolder read = read(arguments);
    return Site.of(read, read.cluster().local());
  }

  Setup pairWith(String... lines) throws IOException {
    write("hdfs-site.xml", PAIR + String.join("\n", lines));
    return site().setup();
  }

  static Member member(Setup setup, String id) {
    return setup.member(id).orElseThrow();
  }
}
