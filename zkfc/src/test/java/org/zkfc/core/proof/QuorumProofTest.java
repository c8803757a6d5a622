package org.zkfc.core.proof;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zkfc.core.cluster.Quorums;
import org.zkfc.elector.state.Detached;
import org.zkfc.elector.state.RecordedQuorum;
import org.zkfc.health.Position;
import org.zkfc.health.Quorum;

class QuorumProofTest {
  private static final long EPOCH = 7;

  /** A report is {@code ID=DATA_EPOCH/OFFSET}, and then {@code old} or {@code wiped} if it is. */
  @ParameterizedTest
  @CsvSource({
    "abc,   2, false, b=1/9,                       ",
    "abc,   2, false, b=1/9 c=1/5,                 1/9",
    "abc,   2, false, a=1/12 b=1/9 c=1/5,          1/9",
    "abc,   2, false, b=2/3 c=1/5,                 2/3",
    "abc,   2, false, b=1/9/old c=1/5,             ",
    "abc,   2, false, b=1/9/wiped c=1/5,           ",
    "abc,   2, false, c=1/5 d=1/9,                 ",
    "ab,    2, false, b=1/5,                       1/5",
    "a,     1, false, b=1/9 c=1/9,                 ",
    "abcde, 3, false, b=1/9 c=1/5,                 ",
    "abcde, 3, false, b=1/9 c=1/5 d=1/6,           1/9",
    "abc,   1, true,  a=1/9 b=1/9,                 ",
    "abc,   1, true,  a=1/9 b=1/5/wiped c=0/0/wiped, 1/9"
  })
  void enoughReportsSayWhatASuccessorNeeds(
      String members, int copies, boolean presumed, String said, String needed) {
    Map<String, Detached> reports = new HashMap<>();
    for (String report : said.split(" ", -1)) {
      Position has = position(report.substring(2));
      reports.put(
          report.substring(0, 1),
          new Detached(
              report.endsWith("old") ? EPOCH - 1 : EPOCH,
              has.dataEpoch(),
              has.offset(),
              !report.endsWith("wiped")));
    }
    QuorumProof proof =
        QuorumProof.of(
            new RecordedQuorum(List.of(members.split("", 0)), copies, EPOCH, 2, presumed), reports);

    assertThat(proof.needed()).isEqualTo(needed == null ? null : position(needed));
  }

  private static Position position(String text) {
    String[] parts = text.split("/", -1);
    return new Position(Long.parseLong(parts[0]), Long.parseLong(parts[1]));
  }

  /** Every pair of quorums of five members, and every set of them that could confirm a write. */
  @Test
  void whatIsRecordedBeforeAChangeHoldsOfWritesUnderBothOrAMixture() {
    List<Quorum> quorums = new ArrayList<>();
    for (List<String> members : subsets()) {
      IntStream.rangeClosed(1, members.size())
          .forEach(copies -> quorums.add(new Quorum(members, copies)));
    }
    for (Quorum known : quorums) {
      for (Quorum next : quorums) {
        Quorum recorded = Quorums.covering(known, next, "a");
        Quorum halfway =
            new Quorum(
                Stream.concat(known.members().stream(), next.members().stream()).toList(),
                Math.min(known.copies(), next.copies()));
        for (List<String> holders : subsets()) {
          if (meets(holders, halfway)) {
            assertThat(meets(holders, recorded))
                .as("%s, from %s to %s", holders, known, next)
                .isTrue();
          }
        }
      }
    }
  }

  private static boolean meets(List<String> holders, Quorum quorum) {
    return holders.stream().filter(quorum.members()::contains).count() >= quorum.copies();
  }

  /** Each has the active, a. */
  private static List<List<String>> subsets() {
    return IntStream.range(0, 16)
        .mapToObj(
            bits ->
                IntStream.range(0, 5)
                    .filter(i -> ((bits << 1 | 1) >> i & 1) == 1)
                    .mapToObj(i -> "abcde".substring(i, i + 1))
                    .toList())
        .toList();
  }
}
