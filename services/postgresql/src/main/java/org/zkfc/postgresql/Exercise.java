package org.zkfc.postgresql;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.logging.log4j.LogManager;
import org.zkfc.health.Quorum;
import org.zkfc.health.Upstream;

/** Runs the code of a failover with no effect, so that the first real one finds it compiled. */
final class Exercise {
  private Exercise() {}

  static void run(Server server, Deadline deadline) throws IOException {
    try (Jobs jobs = new Jobs()) {
      jobs.start("exercise", job -> look(server, job, deadline)).await(deadline);
    }
  }

  private static void look(Server server, Jobs.Job job, Deadline deadline) throws IOException {
    Site site = server.site;
    if (site.others().isEmpty() || server.postmaster.running() == null) {
      return;
    }
    Upstream other = site.others().get(0);
    try (Session session = job.using(site.connect(deadline))) {
      Source.serves(session, site, other, 1, deadline);
      Source source = Source.read(session, other, deadline);
      Slots.list(session, deadline);
      source.history().leadsTo(source.history(), 0);
      String names =
          Names.standbys(new Quorum(List.of(site.member, other.id()), 2), site.member, 1);
      Standing standing =
          server.standing().detached(1).leading(1, 1, true, names).following(1, source);
      Map<String, String> settings = server.settings(standing);
      session.row(Server.inForce(settings), deadline);
      Path scratch = server.data.ownFile("exercise");
      Durably.write(scratch, AutoConf.edit("", settings, Set.of()));
      Files.delete(scratch);
      server.data.control();
      server.data.timelinesAbove(0);
    } catch (IOException notNow) {
      LogManager.getLogger(Exercise.class).debug("no warm-up: {}", notNow.getMessage());
    }
  }
}
