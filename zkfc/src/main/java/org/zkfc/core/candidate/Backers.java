package org.zkfc.core.candidate;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.cluster.Quorums;
import org.zkfc.core.local.Facts;
import org.zkfc.core.turn.Call;
import org.zkfc.core.turn.Request;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.state.RecordedQuorum;

/**
 * With quorum replication, a claim stops the writes of an active that works on with no sidecar. So
 * first this asks whether enough members are there to replace it. Their znodes may outlast them.
 */
public final class Backers {
  private final Facts facts;
  private final Turn turn;
  private final List<Call<StatusReport>> round = new ArrayList<>();
  private long askedAt = Turn.LONG_AGO;
  private String grounds = "the other members have yet to be asked";

  public Backers(Facts facts) {
    this.facts = facts;
    turn = facts.turn();
  }

  /** Why this holder must be left alone; null if enough have just answered. */
  public @Nullable String step(RecordedQuorum quorum, String holder) {
    boolean pending = round.stream().anyMatch(Call::pending);
    if (!pending && turn.reached(askedAt + turn.timing().halfLease())) {
      askedAt = turn.now();
      round.clear();
      for (String peer : facts.config().peers()) {
        if (!peer.equals(holder)) {
          round.add(turn.start(new Request.AskPeer(peer, false, turn.timing().peerTimeout())));
        }
      }
      pending = !round.isEmpty();
    }
    List<String> up = new ArrayList<>(List.of(facts.self()));
    for (Call<StatusReport> question : round) {
      StatusReport report = question.value();
      if (report != null
          && report.zookeeper()
          && report.healthy()
          && Eligibility.whole(report.service())) {
        up.add(report.id());
      }
    }
    String shortage = Quorums.shortage(quorum, facts.leastCopies(), up);
    if (shortage != null && !pending) {
      grounds = shortage;
    }
    return shortage == null ? null : grounds;
  }
}
