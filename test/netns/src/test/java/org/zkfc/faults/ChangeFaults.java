package org.zkfc.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.zkfc.faults.Fault.Outcome.MOVES;
import static org.zkfc.faults.Fault.Outcome.STAYS;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;

/** Reloads, drains and changes of members, one host at a time, and faults in the midst of them. */
public final class ChangeFaults {
  public static final List<Fault> ALL =
      List.of(
          new Fault("reload-times", STAYS, ChangeFaults::changeTimes),
          new Fault(
              "reload-times-and-isolate-host",
              MOVES,
              scene -> {
                changeTimes(scene);
                scene.isolate(scene.active);
              }),
          new Fault(
              "reload-mistake",
              STAYS,
              scene -> reload(scene, scene.members(), file -> file + "election.leas = 1s\n")),
          Fault.paced("drain-active", MOVES, scene -> drain(scene, scene.active)),
          Fault.paced(
              "drain-standby-and-crash",
              MOVES,
              scene -> {
                drain(scene, scene.third);
                scene.crash(scene.active);
                scene.awaitSuccessor();
                assertThat(scene.cluster.serving(0).map(Member::id))
                    .as("who takes writes while %s is drained", scene.third.id())
                    .contains(scene.standby.id());
              }),
          new Fault(
              "remove-standby-and-kill-zookeeper",
              STAYS,
              scene -> {
                scene.third.sidecar().kill();
                reload(scene, List.of(scene.standby, scene.active), without(scene.third));
                scene.haadmin("-reload");
                scene.last(1, 2);
                for (Ensemble.Server server : scene.ensemble().servers) {
                  server.process().kill();
                }
              }),
          new Fault(
              "half-remove-standby-and-isolate-host",
              MOVES,
              scene -> {
                reload(scene, List.of(scene.active), without(scene.third));
                scene.isolate(scene.active);
              }),
          new Fault(
              "move-standby",
              STAYS,
              scene -> reload(scene, List.of(scene.standby, scene.active), moved(scene.third))));

  private ChangeFaults() {}

  /** As docs/changes.md says. The healing adds it again. */
  static void remove(Scene scene, Member member) throws IOException, InterruptedException {
    scene.haadmin("-drain", member.id());
    member.sidecar().stop();
    scene.stopService(member);
    reload(scene, scene.cluster.others(member), without(member));
    scene.haadmin("-undrain", member.id());
  }

  /** Each host gets a lease of its own. */
  private static void changeTimes(Scene scene) throws IOException, InterruptedException {
    reload(
        scene,
        scene.members(),
        file ->
            file
                + "election.lease = %dms\nhealth.interval = %dms\n"
                    .formatted(scene.random.nextInt(2000, 4500), scene.random.nextInt(100, 400)));
  }

  private static UnaryOperator<String> without(Member member) {
    return file ->
        file.replaceAll("(?m)^member\\.%s\\..*\\n".formatted(member.id()), "")
            .replaceFirst("(members =.*) %s\\b,?".formatted(member.id()), "$1");
  }

  /** To ports of its host that are closed. */
  private static UnaryOperator<String> moved(Member member) {
    String key = "(member\\." + member.id() + "\\.%s = .*):\\d+";
    return file ->
        file.replaceFirst(key.formatted("controller"), "$1:1")
            .replaceFirst(key.formatted("service"), "$1:2");
  }

  /** In an order that the seed picks. The healing gives each its old file back. */
  private static void reload(Scene scene, List<Member> hosts, UnaryOperator<String> edit)
      throws IOException, InterruptedException {
    List<Member> order = new ArrayList<>(hosts);
    Collections.shuffle(order, scene.random);
    for (Member member : order) {
      scene.onHealing(() -> scene.cluster.reload(member, UnaryOperator.identity()));
      scene.cluster.reload(member, edit);
      scene.last(0, 0.6);
    }
  }

  private static void drain(Scene scene, Member member) throws IOException, InterruptedException {
    scene.haadmin("-drain", member.id());
    scene.onHealing(() -> scene.haadmin("-undrain", member.id()));
  }
}
