package org.zkfc.controller;

import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.zkfc.core.candidate.Ranking;
import org.zkfc.core.turn.ControllerConfig;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.Snapshot;
import org.zkfc.elector.state.Term;

/**
 * Lets a standby that is far down the line hear of changes a moment late, as over a slower network.
 * It then reads once, when the failover is over, and not after each write and ahead of the next.
 */
final class Bystander {
  /** Candidates that would win a tie. Such a member holds its own claim back for longer anyway. */
  private static final int AHEAD = 2;

  private volatile long lateBy;
  private volatile long neededAt = Turn.LONG_AGO;
  private volatile CountDownLatch wakeUp = new CountDownLatch(0);
  private long caughtUpAt = Turn.LONG_AGO;

  void observe(Snapshot seen, ControllerConfig config) {
    lateBy = standsAside(seen, config) ? config.timing().moment() : 0;
  }

  static boolean standsAside(Snapshot seen, ControllerConfig config) {
    Term term = seen.term();
    String active = term == null ? null : term.active();
    // With a quorum, a successor waits for every member to detach.
    if (active == null
        || active.equals(config.self())
        || config.traits().quorum()
        || seen.order() != null) {
      return false;
    }
    Comparator<Ranking.Candidate> ranking = Ranking.of(config, List.of());
    Ranking.Candidate self = new Ranking.Candidate(config.self());
    int ahead = 0;
    for (var member : seen.members().entrySet()) {
      if (member.getValue().candidate()
          && ranking.compare(new Ranking.Candidate(member.getKey()), self) > 0
          && ++ahead == AHEAD) {
        return true;
      }
    }
    return false;
  }

  /** A peer has asked for a fresh status, as before it compares positions or hands over. */
  void needed() {
    neededAt = System.nanoTime();
    wakeUp.countDown();
  }

  /** For the thread that reports watches, so that the answers behind a watch stay behind it. */
  void beforeWatch() {
    long moment = lateBy;
    CountDownLatch latch = new CountDownLatch(1);
    wakeUp = latch;
    long now = System.nanoTime();
    if (moment == 0 || now - caughtUpAt < moment || now - neededAt < 4 * moment) {
      return;
    }
    try {
      boolean unused = latch.await(moment, TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    caughtUpAt = System.nanoTime();
  }
}
