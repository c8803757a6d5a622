package org.zkfc.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.server.ZooKeeperServerMain;

/** A standalone ZooKeeper server on loopback. It grants sessions of 1 s to 2 minutes. */
public final class ZooKeeperProcess {
  /** For {@link #configure}: the usual tick, and writes that wait for the disk. */
  public static final String AS_IN_PRODUCTION =
      "tickTime=2000\nforceSync=yes\npreAllocSize=65536\n";

  private final Rig rig;
  private final int port = Ports.free();
  private String moreSettings = "";
  private Child child;

  /** Picks the port and starts nothing. */
  public ZooKeeperProcess(Rig rig) throws IOException {
    this.rig = rig;
  }

  public String connectString() {
    return Ports.HOST + ":" + port;
  }

  public int port() {
    return port;
  }

  /** Adds lines to {@code zoo.cfg}, from the next start. */
  public void configure(String lines) {
    moreSettings += lines;
  }

  public Child process() {
    return child;
  }

  /** Starts it, on the data of its last run if there was one, and waits until it serves. */
  public ZooKeeperProcess start() throws IOException, InterruptedException {
    Path config =
        rig.write(
            "zoo.cfg",
            """
            tickTime=500
            maxSessionTimeout=120000
            dataDir=%s
            clientPort=%d
            clientPortAddress=%s
            admin.enableServer=false
            forceSync=no
            preAllocSize=1024
            """
                    .formatted(data(), port, Ports.HOST)
                + moreSettings);
    child = rig.start("zookeeper", Command.java(ZooKeeperServerMain.class, config));
    Await.until("ZooKeeper to serve", this::serves);
    return this;
  }

  /** Kills it and deletes its data. */
  public void wipe() throws IOException, InterruptedException {
    child.kill();
    Rig.deleteTree(data());
  }

  /** Kills it, and copies its data aside. */
  public void backUp() throws IOException, InterruptedException {
    child.kill();
    Rig.deleteTree(backup());
    rig.run(Command.of("cp", "-r", data(), backup())).output();
  }

  /** Kills it, and puts back what {@link #backUp} copied. */
  public void restore() throws IOException, InterruptedException {
    wipe();
    Files.move(backup(), data());
  }

  /** A connected client, which the caller closes. */
  public ZooKeeper connect() throws IOException {
    ZooKeeper client = new ZooKeeper(connectString(), 30_000, event -> {});
    Await.until("a ZooKeeper session", () -> client.getState().isConnected());
    return client;
  }

  /** One of the server's own counters, such as {@code Received} or {@code Zxid}. */
  public long count(String name) throws IOException {
    return statistics()
        .lines()
        .filter(line -> line.startsWith(name + ": "))
        .map(line -> Long.decode(line.substring(name.length() + 2)))
        .findFirst()
        .orElseThrow();
  }

  private Path data() {
    return rig.dir().resolve("zookeeper");
  }

  private Path backup() {
    return rig.dir().resolve("zookeeper-backup");
  }

  private boolean serves() {
    try {
      return statistics().contains("Mode: ");
    } catch (IOException e) {
      return false;
    }
  }

  private String statistics() throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.setSoTimeout(1000);
      socket.getOutputStream().write("srvr".getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }
}
