package org.zkfc.status;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.plumbing.Daemons;

/**
 * The held requests of {@code /watch}. One thread answers them all, so that clients cannot use up
 * the threads on which the lease depends. It is woken by a change, and sleeps while nobody watches.
 */
final class Watchers implements AutoCloseable {
  static final int MAX_HELD = 256;
  private static final Logger LOG = LogManager.getLogger(Watchers.class);
  private static final long HOLD_NANOS = SECONDS.toNanos(5);

  /** A control loop that is stuck tells of no change. */
  private static final long LOOK_AGAIN_MILLIS = 100;

  private static final Pattern QUERY = Pattern.compile("(?:serving=(\\d{1,18}))?");

  interface Sender {
    void send(Reply reply) throws IOException;
  }

  record Answer(String id, long serving, String reason) {}

  private record Watch(long known, long until, Sender sender) {}

  private final BlockingQueue<Watch> arrivals = new LinkedBlockingQueue<>();
  private final Semaphore room = new Semaphore(MAX_HELD);
  private final Semaphore news = new Semaphore(0);
  private final StatusSource source;
  private final Thread thread = Daemons.unstarted("status-watch", this::run);

  private long announced;

  Watchers(StatusSource source) {
    this.source = source;
    source.subscribe(status -> announce(serving(status.report())));
    thread.start();
  }

  private void announce(long serving) {
    if (serving != announced) {
      announced = serving;
      news.release();
    }
  }

  private static long serving(StatusReport report) {
    return report.serving() ? report.epoch() : 0;
  }

  /** Answers now, or later from another thread. */
  void add(URI request, Sender sender) throws IOException {
    Matcher query = QUERY.matcher(Objects.requireNonNullElse(request.getQuery(), ""));
    if (!query.matches()) {
      sender.send(Reply.text(400, "ask for /watch, or /watch?serving=EPOCH with the last answer"));
    } else if (query.group(1) != null && room.tryAcquire()) {
      arrivals.add(
          new Watch(Long.parseLong(query.group(1)), System.nanoTime() + HOLD_NANOS, sender));
      news.release();
    } else {
      sender.send(Reply.json(answer()));
    }
  }

  private Answer answer() {
    StatusReport report = source.controllerStatus().reportAt(System.nanoTime());
    return new Answer(report.id(), serving(report), report.reason());
  }

  private void run() {
    List<Watch> held = new ArrayList<>();
    try {
      while (true) {
        if (held.isEmpty()) {
          held.add(arrivals.take());
        } else {
          news.tryAcquire(LOOK_AGAIN_MILLIS, MILLISECONDS);
        }
        news.drainPermits();
        arrivals.drainTo(held);
        Answer answer = answer();
        long now = System.nanoTime();
        held.removeIf(watch -> answerIfDue(watch, answer, now));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean answerIfDue(Watch watch, Answer answer, long now) {
    if (watch.known() == answer.serving() && now < watch.until()) {
      return false;
    }
    try {
      watch.sender().send(Reply.json(answer));
    } catch (IOException e) {
      LOG.trace("a watcher has left: {}", e.getMessage());
    }
    room.release();
    return true;
  }

  @Override
  public void close() {
    thread.interrupt();
  }
}
