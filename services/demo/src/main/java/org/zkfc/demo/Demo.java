package org.zkfc.demo;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** What {@code bin/demo} runs. Usage: {@code Demo CHECKOUT [--stay]} */
public final class Demo {
  private Demo() {}

  public static void main(String[] args) throws InterruptedException {
    Workspace workspace;
    try {
      workspace = new Workspace();
    } catch (IOException e) {
      System.err.println("demo: cannot make a temporary folder: " + e);
      System.exit(1);
      return;
    }
    Runtime.getRuntime().addShutdownHook(new Thread(() -> cleanUp(workspace)));
    int exit = 1;
    try {
      System.out.println(
          """
          zkfc keeps one copy of a service active, and replaces it when it fails.

          Starting ZooKeeper and two hosts, a and b. Each is a service and its zkfc sidecar.""");
      Cluster cluster = new Cluster(Path.of(args[0]), workspace);
      new Tour(cluster).run();
      CutOff.show(Path.of(args[0]), workspace);
      if (List.of(args).contains("--stay")) {
        stay(cluster, workspace.dir());
      }
      System.out.println(
          "\nTo try it by hand, run bin/demo --stay. For your own service, see docs/sdk.md.");
      exit = 0;
    } catch (IOException | RuntimeException e) {
      // Ctrl-C reaches the children too, and their end can be seen before the clean-up begins.
      Thread.sleep(200);
      if (workspace.keepFiles()) {
        System.err.println("demo: " + (e instanceof DemoFailure ? e.getMessage() : e));
        System.err.println("demo: the logs are in " + workspace.dir());
      }
    }
    System.exit(exit);
  }

  /** Stands in for a supervisor until the demo is interrupted. */
  private static void stay(Cluster cluster, Path dir) throws IOException, InterruptedException {
    Host active = cluster.awaitSteady();
    System.out.printf(
        """

        It is still running, with %1$s active. In another terminal, try:

           export ZKFC_CONF=%3$s
           %4$s -status
           curl -i -d hello %5$s
           kill -9 $(cat %6$s)
           %4$s -history
           %4$s -failover %1$s

        The status page of %2$s is %7$s and the logs are in %8$s.
        A service that dies is started again. Ctrl-C stops everything and cleans up.
        """,
        active.id(),
        cluster.other(active).id(),
        quoted(cluster.config()),
        quoted(cluster.haadmin()),
        active.clientUrl(),
        quoted(dir.resolve("service-" + active.id() + ".pid")),
        cluster.other(active).statusUrl(),
        dir);
    while (true) {
      Thread.sleep(1000);
      for (Host host : cluster.hosts()) {
        if (!host.serviceRuns()) {
          host.restartService();
          System.out.println("The service on " + host.id() + " had died, and is started again.");
        }
      }
    }
  }

  private static String quoted(Path path) {
    String text = path.toString();
    return text.matches("[\\w/.-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
  }

  static void cleanUp(Workspace workspace) {
    try {
      workspace.close();
    } catch (IOException | InterruptedException e) {
      System.err.println("demo: could not clean up " + workspace.dir() + ": " + e);
    }
  }
}
