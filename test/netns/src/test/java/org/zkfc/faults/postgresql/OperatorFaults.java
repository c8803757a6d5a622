package org.zkfc.faults.postgresql;

import static org.zkfc.faults.Fault.Outcome.EITHER;
import static org.zkfc.faults.Fault.Outcome.MOVES;
import static org.zkfc.faults.Fault.Outcome.STAYS;
import static org.zkfc.faults.Fault.paced;
import static org.zkfc.faults.postgresql.Postgreses.tell;

import java.io.IOException;
import java.util.List;
import org.zkfc.faults.Fault;
import org.zkfc.faults.Member;
import org.zkfc.faults.Scene;
import org.zkfc.faults.history.Outage;

/** What is done to a server by hand. The healing undoes none of it: the sidecars must. */
final class OperatorFaults {
  static final List<Fault> ALL =
      List.of(
          paced("pg_ctl-promote", STAYS, scene -> promote(scene, scene.standby)),
          paced(
              "pg_ctl-promote-with-sidecar-dead",
              STAYS,
              scene -> {
                scene.standby.sidecar().kill();
                promote(scene, scene.standby);
                scene.last(2, 4);
              }),
          paced(
              "pg_ctl-promote-and-crash",
              EITHER,
              scene -> {
                promote(scene, scene.standby);
                scene.crash(scene.active);
                scene.last(1, 4);
              }),
          paced(
              "pg_ctl-stop",
              EITHER,
              scene -> {
                scene.note(scene.active, Outage.Kind.STOPPED);
                String mode = scene.random.nextBoolean() ? "fast" : "immediate";
                scene.service(Postgreses.class).pgCtl(scene.active, "stop", "-W", "-m", mode);
              }),
          paced(
              "clear-primary_conninfo",
              STAYS,
              scene -> {
                tell(scene.standby, "ALTER SYSTEM SET primary_conninfo = ''");
                tell(scene.standby, "SELECT pg_reload_conf()");
              }),
          paced(
              "change-password",
              STAYS,
              scene -> {
                changePassword(scene);
                // A link that is up hides a login that no longer works.
                tell(
                    scene.active,
                    "SELECT pg_terminate_backend(pid) FROM pg_stat_replication WHERE state = 'streaming'");
              }),
          paced(
              "change-password-and-crash",
              MOVES,
              scene -> {
                changePassword(scene);
                scene.crash(scene.active);
              }));

  private OperatorFaults() {}

  /** It does not wait, as the sidecar may stop the server before pg_ctl has seen it promoted. */
  private static void promote(Scene scene, Member member) throws IOException, InterruptedException {
    scene.note(member, Outage.Kind.PROMOTED);
    scene.service(Postgreses.class).pgCtl(member, "promote", "-W");
    scene.last(0, 0.5);
  }

  /** As the guide says. */
  private static void changePassword(Scene scene) throws IOException, InterruptedException {
    String next = "changed-" + scene.random.nextInt(1 << 30);
    tell(scene.active, "ALTER ROLE zkfc PASSWORD '" + next + "'");
    scene.service(Postgreses.class).savePassword(next);
    scene.haadmin("-reload");
    scene.last(0, 1);
  }
}
