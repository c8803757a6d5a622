package org.zkfc.status;

import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.Member;
import org.zkfc.core.turn.StatusReport;

/**
 * Another member's status, for the page. It is asked only while somebody looks, one question at a
 * time however many do, and no reader waits for it.
 */
final class Neighbour {
  private static final Duration TIMEOUT = Duration.ofSeconds(2);
  private static final Duration ASK_AFTER = Duration.ofMillis(500);
  private static final Duration FORGET_AFTER = Duration.ofSeconds(5);

  /** Exactly one of the report and the failure is set. */
  record Heard(@Nullable StatusReport report, @Nullable String failure, long at) {
    boolean isOlderThan(Duration age) {
      return System.nanoTime() - at > age.toNanos();
    }
  }

  private final Member member;
  private @Nullable Heard last;
  private boolean asking;

  Neighbour(Member member) {
    this.member = member;
  }

  /** Null if nothing recent is known. */
  synchronized @Nullable Heard latest() {
    if (!asking && (last == null || last.isOlderThan(ASK_AFTER))) {
      Thread thread = new Thread(this::ask, "neighbour");
      thread.setDaemon(true);
      thread.start();
      asking = true;
    }
    return last == null || last.isOlderThan(FORGET_AFTER) ? null : last;
  }

  private void ask() {
    try {
      note(PeerClient.ask(member, false, TIMEOUT), null);
    } catch (IOException e) {
      note(null, String.valueOf(e.getMessage()));
    }
  }

  private synchronized void note(@Nullable StatusReport report, @Nullable String failure) {
    last = new Heard(report, failure, System.nanoTime());
    asking = false;
  }
}
