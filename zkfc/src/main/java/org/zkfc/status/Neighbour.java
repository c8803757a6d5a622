package org.zkfc.status;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.Addresses;
import org.zkfc.config.Member;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.plumbing.Daemons;

/**
 * Another member's status. It is asked only while somebody looks, and one question at a time
 * however many do. Readers wait for one that has been answering, so that all the members' answers
 * are of one moment, but not for one that has fallen silent.
 */
final class Neighbour {
  private static final Duration TIMEOUT = Duration.ofSeconds(2);
  private static final Duration READERS_WAIT = Duration.ofSeconds(1);
  private static final Duration REUSED_FOR = Duration.ofMillis(250);
  private static final Duration FAILURE_KEPT_FOR = Duration.ofSeconds(5);

  /** Exactly one of the report and the failure is set. */
  record Heard(
      @Nullable StatusReport report,
      @Nullable SharedSettings settings,
      @Nullable String failure,
      long at) {
    boolean isOlderThan(Duration age) {
      return System.nanoTime() - at > age.toNanos();
    }
  }

  private final Member member;
  private @Nullable Heard last;
  private boolean asking;
  private long askedAt;

  Neighbour(Member member) {
    this.member = member;
  }

  /** Returns at once, so that every neighbour can be asked before any is waited for. */
  synchronized void refresh() {
    if (!asking && (last == null || last.isOlderThan(REUSED_FOR))) {
      Daemons.start("neighbour", this::ask);
      asking = true;
      askedAt = System.nanoTime();
    }
  }

  /** Never a report from before the last question. */
  synchronized Heard answer() {
    if (last != null && last.report() == null && !last.isOlderThan(FAILURE_KEPT_FOR)) {
      return last;
    }
    try {
      long left;
      while (asking && (left = askedAt + READERS_WAIT.toNanos() - System.nanoTime()) > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return asking || last == null
        ? new Heard(null, null, Addresses.text(member.controller()) + ": no answer yet", askedAt)
        : last;
  }

  private void ask() {
    try {
      SharedSettings settings = settings();
      note(PeerClient.ask(member, false, TIMEOUT), settings, null);
    } catch (IOException e) {
      note(null, null, String.valueOf(e.getMessage()));
    }
  }

  /** Null if they cannot be had. A member that is silent is not waited for twice. */
  private @Nullable SharedSettings settings() throws IOException {
    try {
      return PeerClient.settings(member, TIMEOUT);
    } catch (IOException e) {
      if (e.getCause() instanceof SocketTimeoutException) {
        throw e;
      }
      return null;
    }
  }

  private synchronized void note(
      @Nullable StatusReport report, @Nullable SharedSettings settings, @Nullable String failure) {
    last = new Heard(report, settings, failure, System.nanoTime());
    asking = false;
    notifyAll();
  }
}
