package org.zkfc.postgresql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.LinkedHashMap;
import java.util.Map;
import org.zkfc.health.Upstream;

/** How PostgreSQL's own programs log in to another member. The password stays in a file. */
final class Conninfo {
  private Conninfo() {}

  static String of(Site site, DataDirectory data, Upstream other, String application)
      throws IOException {
    Options options = site.options;
    InetSocketAddress address = Site.address(other.service());
    Map<String, String> words = new LinkedHashMap<>();
    words.put("host", address.getHostString());
    words.put("port", Integer.toString(address.getPort()));
    words.put("user", options.user());
    words.put("dbname", "postgres");
    words.put("application_name", application);
    words.put("passfile", passwordFile(options, data).toString());
    words.putAll(options.tls());
    return words.entrySet().stream()
            .map(word -> word.getKey() + "=" + quote(word.getValue()))
            .collect(joining(" "))
        + " connect_timeout=5 keepalives_idle=5 keepalives_interval=2 keepalives_count=5";
  }

  private static String quote(String value) {
    return value.matches("[\\w./:-]+")
        ? value
        : "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'";
  }

  private static synchronized Path passwordFile(Options options, DataDirectory data)
      throws IOException {
    Path file = data.ownFile("pgpass");
    String password = requireNonNullElse(options.password(), "");
    byte[] line = ("*:*:*:*:" + password.replaceAll("[\\\\:]", "\\\\$0") + "\n").getBytes(UTF_8);
    if (!DataDirectory.read(file).equals(new String(line, ISO_8859_1))) {
      Durably.write(file, line, PosixFilePermissions.fromString("rw-------"));
    }
    return file;
  }
}
