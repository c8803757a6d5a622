package org.zkfc.admin;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.cli.CommandLine;
import org.jspecify.annotations.Nullable;
import org.zkfc.admin.Terminal.Tone;
import org.zkfc.config.Setup;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.elector.client.ClusterClient;
import org.zkfc.elector.client.Reloads;
import org.zkfc.elector.state.ReloadOrder.Answer;
import org.zkfc.elector.zookeeper.NoZooKeeperException;
import org.zkfc.status.PeerClient;

/** {@code -reload}. */
final class ReloadCommand implements Command {
  /** Beyond the session timeout, within which a dead sidecar ceases to be registered. */
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  /** For a sidecar that this host's file lacks, and that cannot be asked whether it runs. */
  private static final Duration PATIENCE_WITH_STRANGERS = Duration.ofSeconds(3);

  private static final Duration LOOK_EVERY = Duration.ofMillis(500);

  private static final String ABSENT =
      "not running, or out of reach. It reads its file when it starts";
  private static final String STRANGER =
      "no answer, and not in this host's file. If it is removed, stop its sidecar";

  @Override
  public Usage usage() {
    return new Usage(
        "reload",
        List.of(),
        List.of(),
        "Have every running sidecar read its own file again",
        """
        It copies no file. It prints what each sidecar changed, and fails if one refused its
        file, or runs and gave no answer. Those that took theirs keep it. It needs ZooKeeper;
        without that, run systemctl reload zkfc on each host.""");
  }

  @Override
  public void run(Setup setup, CommandLine line, Terminal terminal) throws IOException {
    Map<String, Inquiry<StatusReport>> sidecars =
        Members.askEach(setup, any -> true, m -> PeerClient.ask(m, false, Members.GLANCE));
    Set<String> ids = new LinkedHashSet<>(Members.ids(setup));
    Map<String, Answer> answers;
    Set<String> registered;
    try (ClusterClient cluster = ClusterClient.open(setup.zookeeper())) {
      answers = collect(setup, cluster, sidecars);
      registered = cluster.view().members().keySet();
    } catch (NoZooKeeperException e) {
      throw new IOException(
          e.getMessage() + ". Without it, run systemctl reload zkfc on each host.", e);
    }
    ids.addAll(registered);
    ids.addAll(answers.keySet());
    List<String> failed = new ArrayList<>();
    for (String id : ids) {
      Answer answer = answers.get(id);
      if (answer == null) {
        answer = inPlaceOfAnswer(sidecars.get(id), registered.contains(id));
      }
      if (answer == null) {
        terminal.print(id + ": " + (sidecars.containsKey(id) ? ABSENT : STRANGER), Tone.DOUBTFUL);
      } else if (answer.succeeded()) {
        terminal.print(id + ": " + answer.text());
      } else {
        terminal.print(id + ": " + answer.text(), Tone.BAD);
        failed.add(id + ": " + answer.text());
      }
    }
    if (!failed.isEmpty()) {
      throw new IOException(failed.get(0));
    }
    if (answers.isEmpty()) {
      throw new IOException("no sidecar is running");
    }
  }

  private static Map<String, Answer> collect(
      Setup setup, ClusterClient cluster, Map<String, Inquiry<StatusReport>> sidecars)
      throws IOException {
    Reloads order = cluster.reload();
    long limit = PATIENCE.plus(setup.timing().session()).toNanos();
    long began = System.nanoTime();
    Map<String, Answer> answers;
    while ((answers = order.answers()) == null) {
      if (System.nanoTime() - began > limit) {
        throw new IOException("another -reload is in progress. Wait for its command to end.");
      }
      cluster.awaitChange(LOOK_EVERY);
    }
    began = System.nanoTime();
    while (true) {
      long waited = System.nanoTime() - began;
      boolean awaited = false;
      for (String id : cluster.view().members().keySet()) {
        Inquiry<StatusReport> sidecar = sidecars.get(id);
        awaited |=
            !answers.containsKey(id)
                && (sidecar == null
                    ? waited < PATIENCE_WITH_STRANGERS.toNanos()
                    : mayAnswer(sidecar, waited));
      }
      if (!awaited || waited > limit) {
        return answers;
      }
      cluster.awaitChange(LOOK_EVERY);
      answers = requireNonNullElse(order.answers(), answers);
    }
  }

  /** A port that refuses may be a wrong address in this host's file, so that gets its time too. */
  private static boolean mayAnswer(Inquiry<StatusReport> sidecar, long waited) throws IOException {
    if (waited < PATIENCE_WITH_STRANGERS.toNanos()) {
      return true;
    }
    StatusReport report = sidecar.answer();
    return report == null ? !sidecar.failedWith(ConnectException.class) : report.version() != null;
  }

  /** Null if the sidecar is not known to run. */
  private static @Nullable Answer inPlaceOfAnswer(
      @Nullable Inquiry<StatusReport> sidecar, boolean registered) throws IOException {
    if (sidecar == null) {
      return null;
    }
    StatusReport report = sidecar.answer();
    if (report != null && report.version() == null) {
      return Answer.refusal("its sidecar is of an older release. Restart it.");
    }
    if (report != null && !registered) {
      return Answer.refusal(
          "its sidecar cannot use ZooKeeper. On its host, run systemctl reload zkfc.");
    }
    return registered && !sidecar.failedWith(ConnectException.class)
        ? new Answer(false, "its sidecar gave no answer in time. Its log says whether it reloaded.")
        : null;
  }
}
