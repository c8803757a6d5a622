package org.zkfc.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URL;

/** The reply to a GET. Its code is 0 if nothing answered. */
public record Web(int code, String body) {
  public static Web get(String host, int port, String path) {
    try {
      var http =
          (HttpURLConnection) new URL("http", host, port, path).openConnection(Proxy.NO_PROXY);
      http.setConnectTimeout(3000);
      http.setReadTimeout(3000);
      int code = http.getResponseCode();
      try (InputStream in = code < 400 ? http.getInputStream() : http.getErrorStream()) {
        return new Web(code, in == null ? "" : new String(in.readAllBytes(), UTF_8));
      }
    } catch (IOException e) {
      return new Web(0, e.toString());
    }
  }

  /** A field of the JSON body, as text; empty if it is null or there is no such body. */
  public String field(String name) {
    JsonObject json = code == 200 ? JsonParser.parseString(body).getAsJsonObject() : null;
    return json == null || !json.has(name) || json.get(name).isJsonNull()
        ? ""
        : json.get(name).getAsString();
  }
}
