package org.zkfc.http;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonPrimitive;
import com.google.gson.Strictness;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.LockedOutException;
import org.zkfc.health.ServiceRefusedException;

/** What came back for {@code request}, and what its status code proves. */
record Reply(String request, Endpoint endpoint, int code, String text) {
  private static final Gson STRICT = new GsonBuilder().setStrictness(Strictness.STRICT).create();

  /** A reply after which the service may still carry the request out. */
  static final class InconclusiveException extends IOException {
    private static final long serialVersionUID = 1;

    InconclusiveException(String message) {
      super(message);
    }
  }

  Reply requireSuccess() throws IOException {
    if (code == 200 || code == 204) {
      return this;
    }
    throw failure(
        switch (code) {
          case 202 -> "the service must finish before it answers, with 200";
          case 301, 302, 303, 307, 308 -> "redirects are not followed; configure the final address";
          case 401 -> "set " + HttpKind.TOKEN + " to the token that the service expects";
          case 404 -> "nothing speaks the protocol there; check the address of the service";
          case 429 -> text.isBlank() ? "it has too many requests" : reason();
          default -> reason();
        });
  }

  IOException failure(String why) {
    String message = request + " answered " + code + (why.isEmpty() ? "" : ": " + why);
    if (code == 401 || code == 403 || code == 429) {
      return new LockedOutException(message);
    }
    // A proxy says 502 and above when it has given up on a service that may still be at work.
    return code == 202 || code >= 502
        ? new InconclusiveException(message)
        : new ServiceRefusedException(message);
  }

  /** Null unless the text is a JSON object. */
  @Nullable JsonObject json() {
    try {
      return STRICT.fromJson(text, JsonObject.class);
    } catch (JsonParseException e) {
      return null;
    }
  }

  private String reason() {
    JsonObject json = json();
    return endpoint.quote(
        json != null && json.get("reason") instanceof JsonPrimitive reason
            ? reason.getAsString()
            : text);
  }
}
