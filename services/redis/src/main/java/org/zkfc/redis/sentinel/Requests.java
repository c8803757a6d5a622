package org.zkfc.redis.sentinel;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.MessageToMessageDecoder;
import io.netty.handler.codec.redis.ArrayHeaderRedisMessage;
import io.netty.handler.codec.redis.BulkStringHeaderRedisMessage;
import io.netty.handler.codec.redis.BulkStringRedisContent;
import io.netty.handler.codec.redis.FixedRedisMessagePool;
import io.netty.handler.codec.redis.FullBulkStringRedisMessage;
import io.netty.handler.codec.redis.InlineCommandRedisMessage;
import io.netty.handler.codec.redis.LastBulkStringRedisContent;
import io.netty.handler.codec.redis.RedisCodecException;
import io.netty.handler.codec.redis.RedisDecoder;
import io.netty.handler.codec.redis.RedisMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Gathers what Netty's decoder finds into commands, each a list of words. Netty's own aggregators
 * would set memory aside for whatever length a client claims.
 */
final class Requests extends MessageToMessageDecoder<RedisMessage> {
  static final int MAX_BYTES = 16 * 1024;
  static final int MAX_WORDS = 256;

  /** What a word costs in memory, beside its text. */
  static final int WORD = 48;

  private static final Pattern INLINE_WORD =
      Pattern.compile("\\G\\s*+(?:\"([^\"]*+)\"|'([^']*+)'|([^\\s\"']++))(?=\\s|$)");

  private @Nullable List<String> words;
  private @Nullable StringBuilder word;
  private long wordsLeft;
  private int claimed;
  private int unfinished;

  /** Adds the decoders to a pipeline, and returns the last. */
  static Requests addTo(ChannelPipeline pipeline) {
    Requests requests = new Requests();
    pipeline.addLast(
        requests.new Intake(),
        new RedisDecoder(MAX_BYTES, FixedRedisMessagePool.INSTANCE, true),
        requests);
    return requests;
  }

  /** Roughly the memory that a command takes up while its end is awaited. */
  int held() {
    return 2 * unfinished + (words == null ? 0 : WORD * words.size());
  }

  @Override
  protected void decode(ChannelHandlerContext context, RedisMessage message, List<Object> out) {
    if (words == null) {
      begin(message, out);
    } else if (message instanceof BulkStringHeaderRedisMessage header) {
      if (header.bulkStringLength() > MAX_BYTES - claimed) {
        throw tooLong();
      }
      claimed += header.bulkStringLength();
    } else if (message instanceof BulkStringRedisContent part && !isNull(part)) {
      word = word == null ? new StringBuilder() : word;
      word.append(part.content().toString(ISO_8859_1));
      if (part instanceof LastBulkStringRedisContent) {
        words.add(word.toString());
        word = null;
        if (--wordsLeft == 0) {
          finish(words, out);
        }
      }
    } else {
      throw new RedisCodecException("expected '$'");
    }
  }

  private static boolean isNull(RedisMessage message) {
    return message instanceof FullBulkStringRedisMessage full && full.isNull();
  }

  private void begin(RedisMessage message, List<Object> out) {
    if (message instanceof InlineCommandRedisMessage inline) {
      finish(split(Resp.wire(inline.content())), out);
    } else if (!(message instanceof ArrayHeaderRedisMessage array)) {
      throw new RedisCodecException("expected '*'");
    } else if (array.length() > MAX_WORDS) {
      throw tooLong();
    } else if (array.length() > 0) {
      words = new ArrayList<>();
      wordsLeft = array.length();
    } else {
      finish(List.of(), out);
    }
  }

  private void finish(List<String> command, List<Object> out) {
    if (!command.isEmpty()) {
      out.add(command);
    }
    words = null;
    claimed = 0;
    unfinished = 0;
  }

  /** Quotes keep blanks together. Backslashes are no escapes. */
  private static List<String> split(String line) {
    List<String> found = new ArrayList<>();
    int end = 0;
    for (Matcher next = INLINE_WORD.matcher(line); next.find(); end = next.end()) {
      found.add(next.group(next.group(1) != null ? 1 : next.group(2) != null ? 2 : 3));
    }
    if (!line.substring(end).isBlank()) {
      throw new RedisCodecException("unbalanced quotes in request");
    }
    if (found.size() > MAX_WORDS || line.length() > MAX_BYTES) {
      throw tooLong();
    }
    return found;
  }

  private static RedisCodecException tooLong() {
    return new RedisCodecException(
        "a request may have %d words and %d bytes".formatted(MAX_WORDS, MAX_BYTES));
  }

  /** Counts what arrives. Redis also takes typed lines that end with no CR, which Netty refuses. */
  private final class Intake extends ChannelInboundHandlerAdapter {
    private boolean inArrays;
    private byte previous = '\n';

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      ByteBuf bytes = (ByteBuf) message;
      unfinished += bytes.readableBytes();
      if (inArrays || !bytes.isReadable() || beginsArray(bytes.getByte(bytes.readerIndex()))) {
        context.fireChannelRead(bytes);
        return;
      }
      ByteBuf mended = Unpooled.buffer(bytes.readableBytes() + 1);
      for (byte next : ByteBufUtil.getBytes(bytes)) {
        if (!inArrays && !beginsArray(next) && next == '\n' && previous != '\r') {
          mended.writeByte('\r');
        }
        mended.writeByte(next);
        previous = next;
      }
      bytes.release();
      context.fireChannelRead(mended);
    }

    /** From the first array on, a line feed may be data. */
    private boolean beginsArray(byte next) {
      inArrays = next == '*' && previous == '\n';
      return inArrays;
    }
  }
}
