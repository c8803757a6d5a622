package org.zkfc.redis.sentinel;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.redis.RedisCodecException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

/** Fuzzes all the parsing that is ours: requests, and the patterns of subscriptions. */
class RequestsTest {
  private static final String REFUSED = "refused";

  /** The commands in the input, which arrives in pieces, and then {@link #REFUSED} if it was. */
  private static List<Object> read(String input, int piece) {
    EmbeddedChannel channel = new EmbeddedChannel();
    Requests requests = Requests.addTo(channel.pipeline());
    List<Object> found = new ArrayList<>();
    try {
      for (int at = 0; at < input.length(); at += piece) {
        String part = input.substring(at, Math.min(input.length(), at + piece));
        channel.writeInbound(Unpooled.copiedBuffer(part, ISO_8859_1));
        assertThat(requests.held()).isLessThan(4 * Requests.MAX_BYTES);
      }
      found.addAll(channel.inboundMessages());
    } catch (DecoderException e) {
      assertThat(e).hasCauseInstanceOf(RedisCodecException.class);
      found.addAll(channel.inboundMessages());
      found.add(REFUSED);
    }
    return found;
  }

  @Provide
  Arbitrary<List<List<String>>> commands() {
    Arbitrary<String> word = Arbitraries.strings().withChars("\r\n*$ a1\0\u00ff").ofMaxLength(12);
    return word.list().ofMinSize(1).ofMaxSize(5).list().ofMaxSize(4);
  }

  @Property(seed = "1", tries = 300)
  void anyWordsComeThroughHoweverTheyAreSplit(
      @ForAll("commands") List<List<String>> commands,
      @ForAll @IntRange(min = 1, max = 40) int piece) {
    String input =
        new String(Resp.encode(new Resp.Several(List.copyOf(commands)), false), ISO_8859_1);

    assertThat(read("PING\n" + input, piece)).first().isEqualTo(List.of("PING"));
    assertThat(read("PING\n" + input, piece).subList(1, commands.size() + 1)).isEqualTo(commands);
  }

  @Provide
  Arbitrary<String> noise() {
    return Arbitraries.of(
            "*",
            "$",
            "+",
            ":",
            "-",
            "0",
            "1",
            "2",
            "99999999999",
            "\r\n",
            "\n",
            "\r",
            " ",
            "\"",
            "'",
            "a",
            "\u00ff",
            "*2\r\n",
            "$1\r\na\r\n",
            "$-1\r\n",
            "*-1\r\n")
        .list()
        .ofMaxSize(20)
        .map(parts -> String.join("", parts));
  }

  @Property(seed = "2", tries = 1500)
  void noiseIsReadOrRefused(
      @ForAll("noise") String input, @ForAll @IntRange(min = 1, max = 40) int piece) {
    assertThat(read(input, piece))
        .allMatch(
            found -> found.equals(REFUSED) || (found instanceof List<?> words && !words.isEmpty()));
  }

  @Example
  void typedLines() {
    assertThat(read("  auth \"a b\" ''\n\nPING\r\nping \"x\n", 3))
        .containsExactly(List.of("auth", "a b", ""), List.of("PING"), REFUSED);
  }

  @Example
  void whatIsTooLongIsRefusedBeforeItHasArrived() {
    String half = "$9000\r\n" + "x".repeat(9000) + "\r\n";
    for (String input :
        List.of(
            "*257\r\n", "*1\r\n$16385\r\n", "*2\r\n" + half + "$9000\r\n", "x".repeat(20_000))) {
      assertThat(read(input, 2048)).containsExactly(REFUSED);
    }
  }

  @Provide
  Arbitrary<List<String>> elements() {
    return Arbitraries.of("a", "b", "*", "?", "[ab]", "[^a]", "[a-c]", "[-+]", "\\*")
        .list()
        .ofMaxSize(6);
  }

  @Provide
  Arbitrary<String> channels() {
    return Arbitraries.strings().withChars("abc*+").ofMaxLength(5);
  }

  @Property(seed = "3")
  void aPatternMatchesAsItsRegularExpressionDoes(
      @ForAll("elements") List<String> elements, @ForAll("channels") String channel) {
    List<String> regex =
        elements.stream().map(e -> e.equals("*") ? ".*" : e.replace('?', '.')).toList();

    assertThat(Glob.matches(String.join("", elements), channel))
        .isEqualTo(Pattern.matches(String.join("", regex), channel));
  }

  @Provide
  Arbitrary<String> brokenPatterns() {
    return Arbitraries.strings().withChars("a*?[]^-\\").ofMaxLength(8);
  }

  @Property(seed = "4")
  void aBrokenPatternStillNeedsItsFirstLetter(
      @ForAll("brokenPatterns") String rest, @ForAll("channels") String channel) {
    assertThat(Glob.matches("a" + rest, "a" + channel)).isEqualTo(Glob.matches(rest, channel));
  }
}
