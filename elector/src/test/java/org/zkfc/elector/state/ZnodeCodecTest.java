package org.zkfc.elector.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;
import org.zkfc.elector.state.ZnodeCodec.UnreadableException;

class ZnodeCodecTest {
  /** Running sidecars of other releases read these bytes. To change them, raise the format. */
  private static final String FORMAT_1 =
      """
      {"format":1,"data":{"epoch":7,"holder":{"member":"a","incarnation":"a"},"stage":"ACTIVE",\
      "members":["a","b"],"leaseMillis":3000,"suspects":[{"member":"a","epoch":7,"presumed":false,\
      "instance":"i","process":"p","bound":"SERVICE","leaseMillis":2000,"unanswered":true,\
      "silentMillis":5,"outlived":true}],"needs":{"dataEpoch":6,"offset":7},"succession":\
      {"previous":"b","cause":"a","proof":"released","releaseMillis":4,"prefer":"c","returnTo":"d"},\
      "refusal":{"order":"o","reason":"a"}}}
      {"format":1,"data":{"place":"h:1","state":"active","healthy":true,"candidate":false,\
      "epoch":7,"released":6,"reason":"a"}}
      {"format":1,"data":{"paused":true,"confirmed":{"a":7},"epochFloor":5}}
      {"format":1,"data":{"id":"o","to":"a","epoch":7,"force":true}}
      {"format":1,"data":{"entries":[{"at":1000,"epoch":7,"kind":"PROMOTED","member":"a",\
      "previous":"b","cause":"a","proof":"released","phases":[{"phase":"claim","millis":2}]}]}}
      """;

  private static final Pattern TOKEN = Pattern.compile("\"[^\"]*\"|\\w+|[^\\w\"]");

  @Test
  void formatOneIsPinned() throws Exception {
    List<String> golden = FORMAT_1.lines().toList();
    List<Record> znodes = everyZnode("a", 7);
    assertThat(znodes).map(znode -> new String(ZnodeCodec.encode(znode), UTF_8)).isEqualTo(golden);
    for (int i = 0; i < golden.size(); i++) {
      assertThat(ZnodeCodec.decode(golden.get(i).getBytes(UTF_8), znodes.get(i).getClass()))
          .isEqualTo(znodes.get(i));
    }
  }

  @Test
  void theNamesOfFormatOnesConstantsArePinned() {
    assertThat(List.of(Term.Stage.values()))
        .hasToString("[VACANT, ADOPTING, PROVING, ACTIVATING, ACTIVE]");
    assertThat(List.of(Suspect.Bound.values())).hasToString("[NOTHING, SERVICE, SIDECAR]");
    assertThat(List.of(HistoryEntry.Kind.values()))
        .hasToString("[PROMOTED, ADOPTED, RESIGNED, GAVE_UP, OPERATOR]");
  }

  @Test
  void onlyAHigherFormatCountsAsNewer() {
    assertThat(fault("{\"format\":2}").newerFormat()).isTrue();
    for (String damaged :
        List.of("", "null", "{\"format\":0}", "{\"format\":1}", "[".repeat(99_999))) {
      assertThat(fault(damaged).newerFormat()).isFalse();
    }
    assertThat(fault(" ".repeat(ZnodeCodec.MAX_BYTES + 1))).hasMessageContaining("limit");
  }

  @Property(seed = "1")
  void everyZnodeSurvivesTheRoundTrip(@ForAll String text, @ForAll @LongRange(min = 1) long number)
      throws Exception {
    for (Record znode : everyZnode(text, number)) {
      assertThat(ZnodeCodec.decode(ZnodeCodec.encode(znode), znode.getClass())).isEqualTo(znode);
    }
  }

  @Property(seed = "2")
  void arbitraryBytesAreUnreadable(@ForAll byte[] bytes) {
    for (Record znode : everyZnode("a", 7)) {
      assertThat(fault(bytes, znode.getClass())).isNotNull();
    }
  }

  @Property(seed = "3", tries = 1000)
  void mutatedJsonIsUnreadableOrWhole(@ForAll int place, @ForAll("tokens") String replacement)
      throws Exception {
    for (Record znode : everyZnode("a", 7)) {
      String json = new String(ZnodeCodec.encode(znode), UTF_8);
      List<MatchResult> tokens = TOKEN.matcher(json).results().toList();
      MatchResult token = tokens.get(Math.floorMod(place, tokens.size()));
      byte[] bytes =
          (json.substring(0, token.start()) + replacement + json.substring(token.end()))
              .getBytes(UTF_8);
      Record read;
      try {
        read = ZnodeCodec.decode(bytes, znode.getClass());
      } catch (UnreadableException e) {
        continue;
      }
      assertThat(ZnodeCodec.decode(ZnodeCodec.encode(read), znode.getClass())).isEqualTo(read);
    }
  }

  @Provide
  Arbitrary<String> tokens() {
    return Arbitraries.of("", "null", "[]", "[null]", "{}", "-1", "1e999", "true", "\"x\"", "\"");
  }

  private static UnreadableException fault(String text) {
    return fault(text.getBytes(UTF_8), Term.class);
  }

  private static UnreadableException fault(byte[] bytes, Class<? extends Record> type) {
    return catchThrowableOfType(UnreadableException.class, () -> ZnodeCodec.decode(bytes, type));
  }

  private static List<Record> everyZnode(String text, long number) {
    Suspect suspect =
        new Suspect(text, number, false, "i", "p", Suspect.Bound.SERVICE, 2000, true, 5, true);
    HistoryEntry entry =
        new HistoryEntry(
            1000,
            number,
            HistoryEntry.Kind.PROMOTED,
            text,
            "b",
            text,
            "released",
            List.of(new HistoryEntry.Span("claim", 2)),
            null);
    return List.of(
        new Term(
            number,
            new Term.Holder(text, text),
            Term.Stage.ACTIVE,
            List.of(text, "b"),
            3000,
            List.of(suspect),
            new Term.Needs(6, number),
            new Succession("b", text, null, "released", 4, "c", "d", null),
            new Term.Refusal("o", text),
            null,
            null),
        new MemberRecord("h:1", "active", true, false, number, 6, text, null, null),
        new Control(true, Map.of(text, number), 5),
        new FailoverOrder("o", text, number, true),
        new History(List.of(entry)));
  }
}
