package org.zkfc.status;

import com.codahale.metrics.MetricRegistry;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.zkfc.config.Setup;
import org.zkfc.core.report.ControllerStatus;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.health.Role;
import org.zkfc.logging.Printable;
import org.zkfc.metrics.PrometheusText;

/** The answer for each path, and who may wait for one. */
final class Routes {
  static final int MAX_WAITING_READERS = 32;
  static final int MAX_WAITING_MEMBERS = 64;

  /**
   * Leases, load balancers and the members' pages depend on these, and they cost next to nothing.
   */
  private static final Set<String> QUICK =
      Set.of("/status", "/active", "/standby", "/ready", "/health", "/settings");

  private static final Duration FRESH_LIMIT = Duration.ofSeconds(1);
  private static final String STUCK = "the control loop is not turning";

  private final Supplier<Setup> setup;
  private final StatusSource source;
  private final MetricRegistry metrics;
  private final Overview overview;
  private final Semaphore readers = new Semaphore(MAX_WAITING_READERS);
  private final Semaphore members = new Semaphore(MAX_WAITING_MEMBERS);

  /** Long answers are made one at a time, so that readers take at most one processor. */
  private final Semaphore turn = new Semaphore(1, true);

  Routes(
      Supplier<Setup> setup, BooleanSupplier refused, StatusSource source, MetricRegistry metrics) {
    this.setup = setup;
    this.source = source;
    this.metrics = metrics;
    this.overview = new Overview(setup, refused, source, metrics);
  }

  Reply answer(URI uri, boolean member) throws IOException, InterruptedException {
    boolean quick = QUICK.contains(Objects.requireNonNullElse(uri.getPath(), ""));
    if (PatroniChecks.PATHS.contains(Objects.requireNonNullElse(uri.getPath(), ""))) {
      ControllerStatus current = source.controllerStatus();
      long now = System.nanoTime();
      return current.turning(now)
          ? PatroniChecks.reply(uri, current.reportAt(now))
          : verdict(false, STUCK);
    }
    if (quick && !("/status".equals(uri.getPath()) && asks(uri, "fresh"))) {
      return reply(uri);
    }
    Semaphore room = member ? members : readers;
    if (!room.tryAcquire()) {
      return Reply.text(429, "too many requests are waiting; ask again in a second");
    }
    try {
      return quick ? reply(uri) : replyInTurn(uri);
    } finally {
      room.release();
    }
  }

  boolean hasQuorum() {
    return setup.get().members().get(0).service().traits().quorum();
  }

  private Reply replyInTurn(URI uri) throws IOException, InterruptedException {
    turn.acquire();
    try {
      return reply(uri);
    } finally {
      turn.release();
    }
  }

  private Reply reply(URI uri) throws IOException, InterruptedException {
    ControllerStatus current = source.controllerStatus();
    long now = System.nanoTime();
    StatusReport report = current.reportAt(now);
    boolean turning = current.turning(now);
    String reason = turning ? report.reason() : STUCK;
    return switch (Objects.requireNonNullElse(uri.getPath(), "")) {
      case "/status" -> asks(uri, "fresh") ? fresh(now) : Reply.json(report);
      case "/active" ->
          asks(uri, "definite") && inDoubt(report, turning)
              ? Reply.text(504, Printable.line(reason))
              : verdict(report.serving(), reason);
      case "/standby" -> turning ? standby(report, asks(uri, "reads")) : verdict(false, STUCK);
      case "/ready" ->
          turning && !report.serving() ? standby(report, false) : verdict(turning, reason);
      case "/health" -> verdict(turning, turning ? "the control loop is turning" : STUCK);
      case "/history" -> Reply.json(source.history());
      case "/metrics" ->
          new Reply(
              200,
              PrometheusText.CONTENT_TYPE,
              PrometheusText.of(metrics, setup.get().cluster(), report.id()));
      case "/settings" -> Reply.json(overview.settings());
      case "/cluster" -> Reply.json(overview.body());
      case "/" -> Reply.file("page.html", "text/html");
      case "/page.css" -> Reply.file("page.css", "text/css");
      case "/page.js" -> Reply.file("page.js", "text/javascript");
      default ->
          Reply.text(
              404,
              "no such path; try /, /status, /active, /standby, /ready, /watch, /health, /history or /metrics");
    };
  }

  private static boolean asks(URI uri, String word) {
    String query = uri.getQuery();
    return query != null && ("&" + query + "&").contains("&" + word + "&");
  }

  private boolean inDoubt(StatusReport report, boolean turning) {
    return !report.serving() && (!turning || Doubt.mayBeActive(report, source.snapshot().term()));
  }

  /** A replica that could not take over, as with priority 0, may still be good for reads. */
  private static Reply standby(StatusReport report, boolean forReads) {
    if (!forReads) {
      return verdict(
          report.candidate(),
          Objects.requireNonNullElse(report.whyNotCandidate(), report.reason()));
    }
    String fault = report.replicationFault();
    return fault != null
        ? verdict(false, fault)
        : verdict(report.healthy() && report.state().equals(Role.STANDBY.label()), report.reason());
  }

  private Reply fresh(long askedAt) throws InterruptedException {
    ControllerStatus current = source.freshControllerStatus(FRESH_LIMIT);
    return current.polledAt() < askedAt
        ? Reply.text(503, "the service has not answered a poll sent after this request")
        : Reply.json(current.reportAt(System.nanoTime()));
  }

  private static Reply verdict(boolean yes, String reason) {
    return Reply.text(yes ? 200 : 503, Printable.line(reason));
  }
}
