package org.zkfc.sdk;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonPrimitive;
import com.google.gson.Strictness;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import org.jspecify.annotations.Nullable;

/** The body of a POST. A field that is missing or wrong is a 400 that names it. */
record Request(JsonObject json) {
  private static final int MAX_BYTES = 16 * 1024;

  /** What every JSON library holds exactly. A larger floor could not be reported. */
  private static final long MAX_EXACT = (1L << 53) - 1;

  private static final Gson STRICT = new GsonBuilder().setStrictness(Strictness.STRICT).create();

  static Request read(InputStream in) throws IOException, Refusal {
    byte[] bytes = in.readNBytes(MAX_BYTES + 1);
    if (bytes.length > MAX_BYTES) {
      throw new Refusal(413, "the body is longer than the limit of " + MAX_BYTES + " bytes");
    }
    JsonObject json;
    try {
      json = STRICT.fromJson(new String(bytes, UTF_8), JsonObject.class);
    } catch (JsonParseException e) {
      json = null;
    }
    if (json == null) {
      throw new Refusal(400, "the body must be a JSON object");
    }
    return new Request(json);
  }

  long epoch() throws Refusal {
    return whole("epoch", 0);
  }

  long until() throws Refusal {
    return whole("until", -MAX_EXACT);
  }

  String instance() throws Refusal {
    return string("instance");
  }

  @Nullable Upstream follow() throws Refusal {
    if (!json.has("follow") || json.get("follow").isJsonNull()) {
      return null;
    }
    if (!(json.get("follow") instanceof JsonObject object)) {
      throw wrong("follow", "an object or null");
    }
    Request follow = new Request(object);
    try {
      return new Upstream(follow.string("id"), new URI(follow.string("service")), epoch());
    } catch (URISyntaxException e) {
      throw wrong("service", "a URI");
    }
  }

  private String string(String field) throws Refusal {
    if (json.get(field) instanceof JsonPrimitive value && value.isString()) {
      return value.getAsString();
    }
    throw wrong(field, "a string");
  }

  private long whole(String field, long least) throws Refusal {
    if (json.get(field) instanceof JsonPrimitive value && value.isNumber()) {
      double number = value.getAsDouble();
      if (number >= (double) least && number <= (double) MAX_EXACT && number == Math.rint(number)) {
        return (long) number;
      }
    }
    throw wrong(field, "a whole number from " + least + " to " + MAX_EXACT);
  }

  private static Refusal wrong(String field, String expected) {
    return new Refusal(400, "\"" + field + "\" must be " + expected);
  }
}
