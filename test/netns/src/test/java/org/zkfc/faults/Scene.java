package org.zkfc.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import org.zkfc.faults.Network.Node;
import org.zkfc.faults.history.Look;
import org.zkfc.faults.history.Outage;
import org.zkfc.rig.Await;
import org.zkfc.rig.Child;
import org.zkfc.rig.Rig;

/**
 * A settled cluster, and what a fault can do to it. A server that is put out other than through
 * this class counts as working, and as able to give up what it holds.
 */
public final class Scene {
  /** A step of a fault, or its undoing. */
  public interface Action {
    void run() throws IOException, InterruptedException;
  }

  /** See "While paused" in docs/guarantees.md. */
  private static final Duration RESTART_ALLOWANCE = Duration.ofSeconds(30);

  public final Member active;

  /** The standby that the seed picked. Its priority is not 0. */
  public final Member standby;

  /** The other standby. */
  public final Member third;

  public final Random random;
  final Cluster cluster;
  private final long start = System.nanoTime();
  private final List<Outage> outages = new ArrayList<>();
  private final Deque<Action> mends = new ArrayDeque<>();

  Scene(Cluster cluster, Member active, Schedule.Step step) {
    this.cluster = cluster;
    this.active = active;
    List<Member> others = cluster.others(active);
    int pick = cluster.electable(others.get(step.standby())) ? step.standby() : 1 - step.standby();
    standby = others.get(pick);
    third = others.get(1 - pick);
    random = new Random(step.seed());
  }

  public <S extends Service> S service(Class<S> kind) {
    return kind.cast(cluster.service);
  }

  public List<Member> standbys() {
    return List.of(standby, third);
  }

  /** The active comes last. */
  public List<Member> members() {
    return List.of(standby, third, active);
  }

  /** Records, before it is done, that the fault puts this server out until the healing. */
  public void note(Member member, Outage.Kind kind) {
    outages.add(new Outage(member.id(), kind, System.nanoTime(), Long.MAX_VALUE));
  }

  public void onHealing(Action mend) {
    mends.push(mend);
  }

  /** Lets the fault last for a time that the seed picks. */
  public void last(double leastSeconds, double mostSeconds) throws InterruptedException {
    Thread.sleep((long) (1000 * random.nextDouble(leastSeconds, mostSeconds)));
  }

  public void crash(Member member) throws InterruptedException {
    note(member, Outage.Kind.STOPPED);
    member.service().kill();
  }

  /** The sidecar goes first, so that it sees nothing. */
  public void powerOff(Member member) throws IOException, InterruptedException {
    member.sidecar().kill();
    crash(member);
    member.node().signalAll("KILL");
  }

  /** Starts whichever of its server and its sidecar does not run. */
  public void revive(Member member) throws IOException, InterruptedException {
    member.service().revive();
    member.sidecar().revive();
  }

  /** Mends the network before the healing. */
  public void reconnect() throws IOException, InterruptedException {
    network().heal();
  }

  public void restartEmpty(Member member) throws IOException, InterruptedException {
    crash(member);
    // In one step, as its sidecar may be writing there.
    Path gone = Files.move(member.data(), member.data().resolveSibling("wiped"));
    Files.setOwner(Files.createDirectory(member.data()), Files.getOwner(gone));
    Rig.deleteTree(gone);
    member.service().revive();
  }

  /** Returns how long after the fault's start another member was seen to take writes. */
  public Duration awaitSuccessor() {
    Await.until(
        "a member other than " + active.id() + " to take writes",
        () -> cluster.serving(start).filter(member -> !member.equals(active)).isPresent());
    return elapsed();
  }

  /** Waits until any member acknowledges a write that is sent from now on. */
  public void awaitWrites() {
    long now = System.nanoTime();
    Await.until("a member to take writes", () -> cluster.serving(now).isPresent());
  }

  /** Who gave the latest acknowledgement. */
  public Member serving() {
    return cluster.serving(Long.MIN_VALUE).orElseThrow();
  }

  /** For a fault in which the successor may have no standby, and so refuse writes. */
  public void awaitPromotion() {
    Await.until(
        "a standby to be promoted",
        () ->
            standbys().stream()
                .flatMap(member -> cluster.recorder.lastLookAt(member).stream())
                .anyMatch(look -> look.is(Look.Role.ACTIVE)));
  }

  /** For a fault after which a failover would be right, though not while it lasts. */
  public void assertStillServed() {
    assertThat(cluster.serving(System.nanoTime() - Cluster.LEASE.toNanos()).map(Member::id))
        .as("needless failover: who takes writes while the fault lasts")
        .contains(active.id());
  }

  /** Orders a handover, and returns whether haadmin reported success, which must be true. */
  public boolean handOver() throws IOException, InterruptedException {
    // The order of a haadmin that an earlier fault killed lasts as long as its session.
    Rig.Result order =
        Await.await("an earlier order to lapse")
            .until(
                () -> cluster.site.rig.run(cluster.haadmin("-failover", standby.id())),
                result -> !result.err().contains("is in progress"));
    boolean done = order.exit() == 0;
    awaitWrites();
    assertThat(serving().equals(standby))
        .as("untrue status: whether %s takes writes, against haadmin's verdict", standby.id())
        .isEqualTo(done);
    return done;
  }

  /** Orders a handover, and does not wait for it. */
  public Child orderHandover() throws IOException, InterruptedException {
    return cluster.site.rig.start("haadmin", cluster.haadmin("-failover", standby.id()));
  }

  /** Runs a command that must succeed. */
  public void haadmin(Object... arguments) throws IOException, InterruptedException {
    cluster.site.rig.run(cluster.haadmin(arguments)).output();
  }

  public boolean saysCandidate(Member member) {
    return member.get("/status").field("candidate").equals("true");
  }

  /**
   * Restarts the sidecars as docs/operations.md says for an upgrade.
   *
   * @param change made during the pause
   */
  public void restartSidecars(Action change) throws IOException, InterruptedException {
    restartSidecars(cluster.site.build, change);
  }

  void restartSidecars(Path build, Action change) throws IOException, InterruptedException {
    haadmin("-pause");
    change.run();
    for (Member member : members()) {
      member.sidecar().restartAs(cluster.sidecar(build, member.id()));
      Await.await("the new sidecar of " + member.id())
          .pollInterval(Cluster.POLL)
          .until(
              () -> member.get("/status"),
              said -> said.field("paused").equals("true") && said.field("healthy").equals("true"));
    }
    haadmin("-resume");
    cluster.extendedUntil.put(active.id(), System.nanoTime() + RESTART_ALLOWANCE.toNanos());
  }

  /** Stalls a standby's replication, and lets the active get ahead. */
  void lag(List<Member> standbys, Duration stall) throws IOException, InterruptedException {
    for (Member member : standbys) {
      network().stall(member.node(), link(member), stall);
    }
    last(0.3, 0.6);
  }

  /** Slows both standbys' replication, so that they move but fall ever further behind. */
  void slowLinks() throws IOException, InterruptedException {
    for (Member member : standbys()) {
      network().throttle(member.node(), link(member));
    }
    last(1, 2);
  }

  private List<String> link(Member member) throws IOException, InterruptedException {
    return network().ports(member.node(), member.service().process(), active.node());
  }

  void freezeService(Member member) throws IOException, InterruptedException {
    note(member, Outage.Kind.BLOCKED);
    member.service().freezeAll();
  }

  public void freezeHost(Member member) throws IOException, InterruptedException {
    note(member, Outage.Kind.BLOCKED);
    member.node().signalAll("STOP");
  }

  void stopService(Member member) throws InterruptedException {
    note(member, Outage.Kind.STOPPED);
    member.service().stop();
  }

  public void isolate(Member member) throws IOException, InterruptedException {
    note(member, Outage.Kind.CUT_OFF);
    isolate(member.node());
  }

  void isolate(Node node) throws IOException, InterruptedException {
    network().partition(List.of(node), cluster.site.allBut(node));
  }

  /** The network, for a rule that comes between the active and its standbys. */
  Network cutOffActive() {
    note(active, Outage.Kind.CUT_OFF);
    return network();
  }

  Network network() {
    return cluster.site.network;
  }

  Ensemble ensemble() {
    return cluster.site.ensemble;
  }

  List<Node> activeHost() {
    return List.of(active.node());
  }

  List<Node> allButActive() {
    return cluster.site.allBut(active.node());
  }

  Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - start);
  }

  /** Undoes the fault, but for the processes that it ended. */
  void heal() throws IOException, InterruptedException {
    cluster.release();
    if (cluster.setup.fencing().contains(Setup.Fence.NETFENCE)) {
      // A mend may need a server whose port only its sidecar can open.
      for (Member member : members()) {
        member.sidecar().revive();
      }
    }
    while (!mends.isEmpty()) {
      mends.pop().run();
    }
    long healedAt = System.nanoTime();
    outages.replaceAll(outage -> outage.endedAt(healedAt));
  }

  List<Outage> outages() {
    return List.copyOf(outages);
  }
}
