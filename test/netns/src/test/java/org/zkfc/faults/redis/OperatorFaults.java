package org.zkfc.faults.redis;

import static org.zkfc.faults.Fault.Outcome.EITHER;
import static org.zkfc.faults.Fault.Outcome.MOVES;
import static org.zkfc.faults.Fault.Outcome.STAYS;
import static org.zkfc.faults.Fault.paced;
import static org.zkfc.faults.redis.Redises.tell;
import static org.zkfc.faults.redis.Redises.tellAll;

import java.io.IOException;
import java.util.List;
import org.zkfc.faults.Fault;
import org.zkfc.faults.Member;
import org.zkfc.faults.Scene;
import org.zkfc.faults.history.Outage;

/** Replication and passwords, changed by hand. The healing mends no link: the sidecars must. */
final class OperatorFaults {
  static final List<Fault> ALL =
      List.of(
          paced(
              "replicaof-no-one",
              STAYS,
              scene -> {
                scene.note(scene.standby, Outage.Kind.PROMOTED);
                tell(scene.standby, "REPLICAOF NO ONE");
              }),
          paced("replicaof-nowhere", STAYS, scene -> detach(scene.standby)),
          paced("replicaof-other-standby", STAYS, scene -> follow(scene.standby, scene.third)),
          paced(
              "replicaof-on-active",
              EITHER,
              scene -> {
                scene.note(scene.active, Outage.Kind.DEMOTED);
                follow(scene.active, scene.standby);
              }),
          paced(
              "replicaof-nowhere-and-crash",
              MOVES,
              scene -> {
                detach(scene.standby);
                scene.last(0.1, 0.3);
                scene.crash(scene.active);
              }),
          paced(
              "wrong-masterauth",
              STAYS,
              scene ->
                  tell(scene.standby, "CONFIG SET masterauth wrong", "CLIENT KILL TYPE master")),
          paced("change-password", STAYS, OperatorFaults::changePassword),
          paced(
              "unknown-password-and-handover",
              EITHER,
              scene -> {
                changePasswordBehindSidecars(scene);
                ClientFaults.handOverIfCandidate(scene);
              }),
          paced(
              "unknown-password-and-client-kill",
              STAYS,
              scene -> {
                changePasswordBehindSidecars(scene);
                tellAll(scene, "CLIENT KILL USER default");
                scene.last(6.5, 7.5);
              }));

  private OperatorFaults() {}

  /** Port 1 of the member's own loopback is closed. */
  private static void detach(Member member) throws IOException {
    tell(member, "REPLICAOF 127.0.0.1 1");
  }

  private static void follow(Member member, Member upstream) throws IOException {
    tell(member, "REPLICAOF " + upstream.node().address() + " " + Redises.PORT);
  }

  /** As the manual says, with both passwords good for a time, or all at once. */
  private static void changePassword(Scene scene) throws IOException, InterruptedException {
    Redises redises = scene.service(Redises.class);
    String old = redises.password();
    String next = "changed-" + scene.random.nextInt(1 << 30);
    boolean overlap = scene.random.nextBoolean();
    tellAll(scene, (overlap ? "ACL SETUSER default >" : "CONFIG SET requirepass ") + next);
    redises.savePassword(next);
    scene.haadmin("-reload");
    if (overlap) {
      tellAll(scene, "ACL SETUSER default <" + old);
    }
    scene.last(0, 1);
    // A link that is up hides a login that no longer works.
    tell(scene.active, "CLIENT KILL TYPE replica");
  }

  private static void changePasswordBehindSidecars(Scene scene) throws IOException {
    String known = scene.service(Redises.class).password();
    for (Member member : scene.members()) {
      scene.onHealing(() -> Redises.restore(member, "CONFIG SET requirepass " + known));
    }
    tellAll(scene, "CONFIG SET requirepass unknown");
  }
}
