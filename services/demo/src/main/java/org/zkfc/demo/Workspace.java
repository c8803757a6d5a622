package org.zkfc.demo;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.jspecify.annotations.Nullable;

/** All that the demo must clean up: a folder, the embedded servers and the child processes. */
final class Workspace {
  private static final int WAIT_SECONDS = 120;

  private final Path dir = Files.createTempDirectory("zkfc-demo-");
  private final List<Process> children = new ArrayList<>();
  private final Set<Integer> ports = new HashSet<>();
  private @Nullable ServerCnxnFactory zookeeper;
  private @Nullable Archive archive;
  private boolean keepFiles;
  private boolean closed;

  Workspace() throws IOException {}

  Path dir() {
    return dir;
  }

  /** Below the range that the kernel gives to clients, so it stays free across a restart. */
  int freePort() throws IOException {
    IOException taken = null;
    for (int tries = 0; tries < 100; tries++) {
      int port = ThreadLocalRandom.current().nextInt(10_000, 30_000);
      try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        if (ports.add(port)) {
          return probe.getLocalPort();
        }
      } catch (IOException e) {
        taken = e;
      }
    }
    throw new IOException("found no free port on loopback", taken);
  }

  /** Returns its port. */
  synchronized int startZooKeeper(InetAddress host) throws IOException, InterruptedException {
    requireOpen();
    var data = Files.createDirectory(dir.resolve("zookeeper")).toFile();
    var address = new InetSocketAddress(host, 0);
    zookeeper = ServerCnxnFactory.createFactory(address, 100);
    zookeeper.startup(new ZooKeeperServer(data, data, 2000));
    return zookeeper.getLocalPort();
  }

  synchronized URI startArchive(Path file) throws IOException {
    requireOpen();
    archive = new Archive(file);
    return archive.url();
  }

  /** The command for a small JVM, whose temporary files go with this folder. */
  List<String> java(Class<?> main, List<String> arguments) {
    Stream<String> jvm =
        Stream.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:-UsePerfData",
            "-Xmx64m",
            "-Djava.io.tmpdir=" + dir,
            "-Dslf4j.provider=org.slf4j.helpers.NOP_FallbackServiceProvider",
            "-Dslf4j.internal.verbosity=WARN",
            "-Dzookeeper.forceSync=no",
            "-Dzookeeper.preAllocSize=1024",
            "-cp",
            System.getProperty("java.class.path"),
            main.getName());
    return Stream.concat(jvm, arguments.stream()).toList();
  }

  /** Its output goes to {@code NAME.log}, and its id to {@code NAME.pid}. */
  Process start(String name, List<String> command) throws IOException {
    return launch(name, command, Redirect.appendTo(log(name).toFile()));
  }

  private synchronized Process launch(String name, List<String> command, Redirect output)
      throws IOException {
    requireOpen();
    Process process =
        new ProcessBuilder(command)
            .redirectOutput(output)
            .redirectError(Redirect.appendTo(log(name).toFile()))
            .start();
    children.removeIf(child -> !child.isAlive());
    children.add(process);
    Files.writeString(dir.resolve(name + ".pid"), process.pid() + "\n");
    return process;
  }

  /** Runs a command that must succeed. */
  void run(String name, List<String> command) throws IOException, InterruptedException {
    if (!succeeds(start(name, command))) {
      throw new DemoFailure(String.join(" ", command) + " failed; see " + name + ".log");
    }
  }

  /** The same, with its standard output on ours. */
  void show(String name, List<String> command) throws IOException, InterruptedException {
    if (!succeeds(launch(name, command, Redirect.INHERIT))) {
      throw new DemoFailure("this scene failed; see " + name + ".log");
    }
  }

  /** Runs a command that may fail. If it does, returns the first line that it printed. */
  Optional<String> failureOf(String name, List<String> command)
      throws IOException, InterruptedException {
    return succeeds(start(name, command))
        ? Optional.empty()
        : Optional.of(Files.readString(log(name)).lines().findFirst().orElse("nothing"));
  }

  private static boolean succeeds(Process process) throws InterruptedException {
    return process.waitFor(WAIT_SECONDS, TimeUnit.SECONDS) && process.exitValue() == 0;
  }

  private Path log(String name) {
    return dir.resolve(name + ".log");
  }

  /** Keeps the logs of a failure. False if the clean-up, which makes things fail, has begun. */
  synchronized boolean keepFiles() {
    keepFiles = true;
    return !closed;
  }

  synchronized void close() throws IOException, InterruptedException {
    closed = true;
    List<ProcessHandle> theirs = children.stream().flatMap(Process::descendants).toList();
    children.forEach(Process::destroyForcibly);
    theirs.forEach(ProcessHandle::destroyForcibly);
    for (Process child : children) {
      child.waitFor(WAIT_SECONDS, TimeUnit.SECONDS);
    }
    if (zookeeper != null) {
      zookeeper.shutdown();
    }
    if (archive != null) {
      archive.close();
    }
    if (!keepFiles) {
      try (Stream<Path> paths = Files.walk(dir)) {
        for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(path);
        }
      }
    }
  }

  private void requireOpen() throws DemoFailure {
    if (closed) {
      throw new DemoFailure("the demo is stopping");
    }
  }
}
