package org.zkfc.reload;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.zkfc.config.ConfigException;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.config.StatusTls;
import org.zkfc.elector.state.ReloadOrder.Answer;
import org.zkfc.elector.zookeeper.AccessTrial;
import org.zkfc.gate.Netfence;
import org.zkfc.health.HAService;
import org.zkfc.health.HAService.Reloads;
import org.zkfc.plumbing.Daemons;
import org.zkfc.status.Words;

/**
 * Reads the configuration again, and puts all of it in force, or none. One reload runs at a time.
 */
public final class Reloader {
  private static final Logger LOG = LogManager.getLogger(Reloader.class);
  private static final int MAX_WAITING = 16;
  private static final int ACL_SECONDS = 5;

  /** The running sidecar. */
  public interface Target {
    Setup setup();

    /**
     * The one step that may fail. It comes after every check.
     *
     * @throws ConfigException and then nothing has changed
     */
    void prepare(Setup fresh, Member self);

    /** Returns once it is in force, but for the znodes' ACLs, which the result tells of. */
    Future<Void> apply(Setup next) throws InterruptedException;
  }

  private final String self;
  private final Supplier<Setup> source;
  private final Target target;
  private final Executor thread =
      new ThreadPoolExecutor(
          0, 1, 1, SECONDS, new ArrayBlockingQueue<>(MAX_WAITING), Daemons.named("reload"));
  private volatile boolean refused;

  /**
   * @param source reads the configuration, or throws {@link ConfigException}
   */
  public Reloader(String self, Supplier<Setup> source, Target target) {
    this.self = self;
    this.source = source;
    this.target = target;
  }

  /** Whether the last reload changed nothing because of its file. */
  public boolean refused() {
    return refused;
  }

  /** Returns at once. {@code asker} is for the log. */
  public void reload(String asker, Consumer<Answer> listener) {
    try {
      thread.execute(() -> listener.accept(run(asker)));
    } catch (RejectedExecutionException e) {
      listener.accept(Answer.refusal(MAX_WAITING + " reloads are waiting. Ask again later."));
    }
  }

  private Answer run(String asker) {
    String problem;
    try {
      Setup running = target.setup();
      Setup fresh = source.get();
      Future<Void> acls = replace(running, fresh);
      refused = false;
      Answer answer = outcome(fresh.fingerprint().changedSince(running.fingerprint()), acls);
      LOG.log(answer.succeeded() ? Level.INFO : Level.WARN, "on {}, {}", asker, answer.text());
      return answer;
    } catch (ConfigException | IOException e) {
      problem = String.valueOf(e.getMessage());
    } catch (InterruptedException e) {
      problem = "the sidecar is stopping";
    } catch (RuntimeException | LinkageError e) {
      // Kinds of service and fence methods are plug-ins: their bugs fail the reload alone.
      LOG.warn("a reload failed unexpectedly", e);
      problem = e.toString();
    }
    refused = true;
    LOG.error("on {}, not reloaded, so the settings stay as they were: {}", asker, problem);
    return Answer.refusal(problem);
  }

  private static Answer outcome(List<String> changed, Future<Void> acls)
      throws InterruptedException {
    String text =
        "reloaded: "
            + (changed.isEmpty() ? "nothing changed" : "changed " + String.join(", ", changed));
    try {
      acls.get(ACL_SECONDS, SECONDS);
      return new Answer(true, text);
    } catch (TimeoutException e) {
      return new Answer(true, text + ". The znodes get their ACLs once ZooKeeper answers");
    } catch (ExecutionException e) {
      String why = requireNonNullElse(e.getCause(), e).getMessage();
      return new Answer(false, text + ". But the znodes keep their old ACLs: " + why);
    }
  }

  private Future<Void> replace(Setup running, Setup fresh)
      throws InterruptedException, IOException {
    Setup inForce = running;
    try {
      Member own = check(running, fresh);
      target.prepare(fresh, own);
      inForce =
          fresh.withMembers(
              fresh.members().stream().map(m -> carryOver(m, running, fresh)).toList());
      return target.apply(inForce);
    } finally {
      closeUnused(running, inForce);
      closeUnused(fresh, inForce);
    }
  }

  private Member check(Setup running, Setup fresh) throws IOException, InterruptedException {
    Member own = fresh.member(self).orElse(null);
    if (own == null) {
      throw new ConfigException(
          "members no longer lists %s, which this sidecar runs as. To remove it, stop its sidecar and its service; if it is active, run haadmin -failover first."
              .formatted(self));
    }
    List<String> keys = RestartKeys.between(running, fresh, self);
    if (!keys.isEmpty()) {
      throw new ConfigException(
          "a change of %s needs a restart. Restart this sidecar, under haadmin -pause if it is the active's, or undo that change."
              .formatted(Words.list(keys, "and")));
    }
    StatusTls tls = own.tls();
    if (tls != null) {
      SSLContext unused = tls.identity().get();
    }
    AccessTrial.vet(running.zookeeper(), fresh.zookeeper());
    new Trial(running, fresh).run(self);
    return own;
  }

  /** A service's object knows what is under way, and holds connections. So it stays if it can. */
  private static Member carryOver(Member is, Setup running, Setup fresh) {
    Member was = running.member(is.id()).orElse(null);
    if (was == null
        || !was.uri().equals(is.uri())
        || !RestartKeys.ofService(was, is, running, fresh).isEmpty()) {
      return is;
    }
    pass(Reloads.class, was, is, Reloads::takeSettingsOf);
    pass(Netfence.class, was, is, Netfence::takeSettingsOf);
    return is.with(was.ownService());
  }

  private static <T> void pass(Class<T> ability, Member was, Member is, BiConsumer<T, T> take) {
    was.service()
        .ability(ability)
        .ifPresent(old -> take.accept(old, is.service().ability(ability).orElseThrow()));
  }

  private static void closeUnused(Setup setup, Setup inForce) {
    List<HAService> used = inForce.members().stream().map(Member::ownService).toList();
    setup.members().stream()
        .map(Member::ownService)
        .filter(service -> !used.contains(service))
        .forEach(HAService::close);
  }
}
