package org.zkfc.demo;

import static org.zkfc.demo.Tour.say;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The last scene, with a cluster of its own in a network namespace: netfence, and a cut cable. */
public final class CutOff {
  /** Debian keeps nft and ip off a user's PATH. */
  private static final List<String> PRIVATE_NETWORK =
      List.of(
          "sh",
          "-c",
          "PATH=$PATH:/usr/sbin:/sbin; exec unshare -Urn sh -c 'ip link set lo up && exec \"$@\"' sh \"$@\"",
          "sh");

  private static final long WATCH_NANOS = 500_000_000;

  /** Each reaches ZooKeeper at an address of its own, so that one can be cut off alone. */
  private record Member(String id, Plain service, int statusPort, String zookeeper) {
    <T> Optional<T> ask(String page, Class<T> type) throws IOException {
      return Http.json("http://127.0.0.1:" + statusPort + "/" + page, type);
    }
  }

  private final Workspace workspace;
  private final Member a;
  private final Member b;

  private CutOff(Workspace workspace) throws IOException {
    this.workspace = workspace;
    a = new Member("a", new Plain("a", workspace), workspace.freePort(), "127.0.0.11");
    b = new Member("b", new Plain("b", workspace), workspace.freePort(), "127.0.0.12");
  }

  /** Plays the scene in another JVM, or says why this machine cannot. */
  static void show(Path home, Workspace workspace) throws IOException, InterruptedException {
    Optional<String> obstacle =
        workspace.failureOf("namespace", inPrivateNetwork(List.of("nft", "add table inet trial")));
    if (obstacle.isPresent()) {
      say("%n4. A cut-off host: not shown, as it needs nft, ip and unprivileged user namespaces.");
      say("   Here, the trial of those said: %s", obstacle.get());
      return;
    }
    say("%n4. A cut-off host, with no fence device: fencing.1 = netfence");
    say("   Starting a new a and b in a private network. Their service knows of no lease.");
    workspace.show(
        "cut-off", inPrivateNetwork(workspace.java(CutOff.class, List.of(home.toString()))));
  }

  private static List<String> inPrivateNetwork(List<String> command) {
    List<String> line = new ArrayList<>(PRIVATE_NETWORK);
    line.addAll(command);
    return line;
  }

  /** Only {@link #show} runs this. Its folder is inside the demo's, and is deleted with that. */
  public static void main(String[] args) throws IOException, InterruptedException {
    Workspace workspace = new Workspace();
    workspace.keepFiles();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> Demo.cleanUp(workspace)));
    try {
      CutOff scene = new CutOff(workspace);
      scene.start(Path.of(args[0]));
      scene.play();
    } catch (IOException | RuntimeException e) {
      System.err.println(e);
      System.exit(1);
    }
    System.exit(0);
  }

  private void start(Path home) throws IOException, InterruptedException {
    int port = workspace.startZooKeeper(InetAddress.getByName("0.0.0.0"));
    String settings = "cluster = plain\nmembers = a, b\nfencing.1 = netfence\n" + Plain.SCRIPTS;
    for (Member member : List.of(a, b)) {
      settings +=
          "member.%s.controller = 127.0.0.1:%d\nmember.%1$s.service = script://127.0.0.1:%d\n"
              .formatted(member.id(), member.statusPort(), member.service().port());
    }
    for (Member member : List.of(a, b)) {
      Path config = workspace.dir().resolve(member.id() + ".properties");
      Files.writeString(
          config, settings + "zookeeper.connect = " + member.zookeeper() + ":" + port);
      String zkfc = home.resolve("bin/zkfc").toString();
      workspace.start(
          "sidecar-" + member.id(),
          List.of(
              "env",
              "ZKFC_DEMO=" + workspace.dir(),
              zkfc,
              "--config=" + config,
              "--id",
              member.id()));
    }
  }

  private void play() throws IOException, InterruptedException {
    Member old = awaitSteady();
    Member next = old.equals(a) ? b : a;
    say(
        "   %s is active. It is cut off from ZooKeeper and %s, but not from the client.",
        old.id(), next.id());
    nft(
        """
        table inet cable { chain cut { type filter hook input priority 0
          ip daddr %s drop; tcp dport { %d, %d } drop; }; }"""
            .formatted(old.zookeeper(), a.statusPort(), b.statusPort()));
    long cut = System.nanoTime();
    long[] lastOfOld = {cut};
    Waiting.Attempt<Long> askBoth =
        () -> {
          Optional<Long> taken =
              next.service().takesARequest() ? Optional.of(System.nanoTime()) : Optional.empty();
          if (old.service().takesARequest()) {
            lastOfOld[0] = System.nanoTime();
          }
          return taken;
        };
    long first = Waiting.until(next.id() + " to take a request", askBoth);
    Waiting.until("more requests", () -> askBoth.get().filter(at -> at - first > WATCH_NANOS));
    if (lastOfOld[0] - first > 0) {
      throw new DemoFailure(old.id() + " took a request after " + next.id() + " had");
    }
    say(
        "   %s took its last request %,d ms after the cut: its kernel shuts the port as the lease ends.",
        old.id(), (lastOfOld[0] - cut) / 1_000_000);
    say("   %s took its first %,d ms after the cut.", next.id(), (first - cut) / 1_000_000);
    nft("delete table inet cable");
    Tour.explain(Cluster.promotionOf(next::ask));
  }

  private void nft(String rules) throws IOException, InterruptedException {
    workspace.run("nft", List.of("nft", rules));
  }

  private Member awaitSteady() throws IOException, InterruptedException {
    return Waiting.until(
        "an active and a standby",
        () -> leads(a, b) ? Optional.of(a) : leads(b, a) ? Optional.of(b) : Optional.empty());
  }

  private static boolean leads(Member one, Member other) throws IOException {
    return one.service().takesARequest() && Cluster.leads(one.id(), one::ask, other::ask);
  }
}
