package org.zkfc.core.candidate;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.local.Facts;
import org.zkfc.core.turn.Call;
import org.zkfc.core.turn.Request;
import org.zkfc.core.turn.StatusReport;

/** Asks the peers that may be elected, all at once and briefly, whether they could take over. */
public final class CandidatePoll {
  private final Map<String, Call<StatusReport>> questions = new TreeMap<>();

  private CandidatePoll() {}

  public static CandidatePoll start(Facts facts, Predicate<String> worthAsking) {
    CandidatePoll poll = new CandidatePoll();
    for (String peer : facts.config().peers()) {
      if (facts.config().priority(peer) > 0 && worthAsking.test(peer)) {
        poll.questions.put(
            peer,
            facts.turn().start(new Request.AskPeer(peer, true, facts.timing().peerTimeout())));
      }
    }
    return poll;
  }

  public boolean pending() {
    return questions.values().stream().anyMatch(Call::pending);
  }

  /** Those that could take over now. */
  public List<Ranking.Candidate> candidates() {
    List<Ranking.Candidate> candidates = new ArrayList<>();
    questions.forEach(
        (peer, question) -> {
          StatusReport report = question.value();
          if (report != null && report.candidate() && report.service() != null) {
            candidates.add(new Ranking.Candidate(peer, report.service()));
          }
        });
    return candidates;
  }

  /** Those that have answered so far, and in which {@code shortcoming} finds just this. */
  List<String> having(
      @Nullable String found, Function<StatusReport, @Nullable String> shortcoming) {
    List<String> peers = new ArrayList<>();
    for (Call<StatusReport> question : questions.values()) {
      StatusReport report = question.value();
      if (report != null && Objects.equals(found, shortcoming.apply(report))) {
        peers.add(report.id());
      }
    }
    return peers;
  }

  /** What is wrong with each. */
  String objections(Function<StatusReport, @Nullable String> shortcoming) {
    List<String> objections = new ArrayList<>();
    questions.forEach(
        (peer, question) -> {
          StatusReport report = question.value();
          objections.add(
              peer
                  + ": "
                  + (report == null
                      ? "no answer from its sidecar or its service"
                      : shortcoming.apply(report)));
        });
    return objections.isEmpty() ? "no other member may be elected" : String.join("; ", objections);
  }
}
