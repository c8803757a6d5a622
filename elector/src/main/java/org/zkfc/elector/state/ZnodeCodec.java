package org.zkfc.elector.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.stream.JsonReader;
import java.io.IOException;
import java.io.StringReader;
import org.jspecify.annotations.Nullable;

/** The bytes of every znode but lock and breadcrumb: JSON, with the format's version in front. */
public final class ZnodeCodec {
  public static final int FORMAT = 1;

  /** Above the largest history that the controller writes, and below ZooKeeper's own limit. */
  public static final int MAX_BYTES = 512 * 1024;

  private static final Gson GSON = new GsonBuilder().disableHtmlEscaping().create();

  /** Bytes that this release cannot use. */
  public static final class UnreadableException extends Exception {
    private static final long serialVersionUID = 1;
    private final boolean newerFormat;

    UnreadableException(String message, boolean newerFormat, @Nullable Throwable cause) {
      super(message, cause);
      this.newerFormat = newerFormat;
    }

    /** A later release wrote it, so it must not be taken for damage and replaced. */
    public boolean newerFormat() {
      return newerFormat;
    }
  }

  private ZnodeCodec() {}

  public static byte[] encode(Record value) {
    return ("{\"format\":" + FORMAT + ",\"data\":" + GSON.toJson(value) + "}").getBytes(UTF_8);
  }

  public static <T extends Record> T decode(byte[] bytes, Class<T> type)
      throws UnreadableException {
    if (bytes.length > MAX_BYTES) {
      throw new UnreadableException(
          "it has " + bytes.length + " bytes, and the limit is " + MAX_BYTES, false, null);
    }
    try (JsonReader json = new JsonReader(new StringReader(new String(bytes, UTF_8)))) {
      json.beginObject();
      expect(json, "format");
      int format = json.nextInt();
      if (format != FORMAT) {
        throw new UnreadableException(
            "it is in format " + format + ", and this release reads format " + FORMAT,
            format > FORMAT,
            null);
      }
      expect(json, "data");
      T value = requireNonNull(GSON.getAdapter(type).read(json));
      json.endObject();
      return value;
    } catch (IOException | RuntimeException e) {
      throw new UnreadableException("it does not hold what zkfc writes there", false, e);
    }
  }

  private static void expect(JsonReader json, String name) throws IOException {
    if (!json.nextName().equals(name)) {
      throw new IOException("no " + name);
    }
  }
}
