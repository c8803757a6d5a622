package org.zkfc.http;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import java.io.IOException;
import java.util.regex.Pattern;
import org.zkfc.health.Position;
import org.zkfc.health.ReplicationLink;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;

/** Reads the body of {@code /ha/status}. It guesses nothing: elections rest on these values. */
record StatusParser(Reply reply, JsonObject json) {
  /** What every JSON library holds exactly, and far from overflowing when it is added to. */
  private static final long MAX_EXACT = (1L << 53) - 1;

  private static final Pattern INSTANCE = Pattern.compile("\\p{Print}{1,128}");

  static ServiceStatus parse(Reply reply) throws IOException {
    JsonObject json = reply.json();
    if (json == null) {
      throw reply.failure(
          "the body must be a JSON object, but is '" + reply.endpoint().quote(reply.text()) + "'");
    }
    return new StatusParser(reply, json).status();
  }

  private ServiceStatus status() throws IOException {
    Role role = role();
    return new ServiceStatus(
        role,
        flag("healthy"),
        !has("ready") || flag("ready"),
        instance(),
        whole("epoch", 0, MAX_EXACT),
        has("dataEpoch") || has("position")
            ? new Position(whole("dataEpoch", 0, MAX_EXACT), whole("position", 0, Long.MAX_VALUE))
            : null,
        has("clock") ? Long.valueOf(whole("clock", -MAX_EXACT, MAX_EXACT)) : null,
        reason(),
        null,
        role == Role.STANDBY && has("link") ? link() : null,
        null);
  }

  private String reason() throws IOException {
    return has("reason") ? reply.endpoint().quote(string("reason", "a string")) : "";
  }

  private ReplicationLink link() throws IOException {
    if (!(json.get("link") instanceof JsonObject object)) {
      throw wrong("link", "an object with \"upstream\" and \"up\"");
    }
    StatusParser link = new StatusParser(reply, object);
    String upstream = link.has("upstream") ? link.string("upstream", "a member's id") : "";
    return new ReplicationLink(reply.endpoint().quote(upstream), link.flag("up"), link.reason());
  }

  private Role role() throws IOException {
    String expected = "standby, recovering or active";
    return switch (string("state", expected)) {
      case "standby" -> Role.STANDBY;
      case "recovering" -> Role.RECOVERING;
      case "active" -> Role.ACTIVE;
      default -> throw wrong("state", expected);
    };
  }

  private String instance() throws IOException {
    String expected = "a string of 1 to 128 printable ASCII characters";
    String instance = string("instance", expected);
    if (!INSTANCE.matcher(instance).matches()) {
      throw wrong("instance", expected);
    }
    return instance;
  }

  private boolean has(String field) {
    return json.has(field) && !json.get(field).isJsonNull();
  }

  private String string(String field, String expected) throws IOException {
    if (json.get(field) instanceof JsonPrimitive value && value.isString()) {
      return value.getAsString();
    }
    throw wrong(field, expected);
  }

  private boolean flag(String field) throws IOException {
    if (json.get(field) instanceof JsonPrimitive value && value.isBoolean()) {
      return value.getAsBoolean();
    }
    throw wrong(field, "true or false");
  }

  private long whole(String field, long least, long most) throws IOException {
    if (json.get(field) instanceof JsonPrimitive value && value.isNumber()) {
      try {
        long number = value.getAsBigDecimal().longValueExact();
        if (number >= least && number <= most) {
          return number;
        }
      } catch (ArithmeticException | NumberFormatException e) {
        throw wrong(field, "a whole number up to " + most);
      }
    }
    throw wrong(field, "a whole number from " + least + " to " + most);
  }

  private IOException wrong(String field, String expected) {
    JsonElement value = json.get(field);
    String found = value == null ? "missing" : reply.endpoint().quote(value.toString());
    return reply.failure("\"" + field + "\" must be " + expected + ", but is " + found);
  }
}
