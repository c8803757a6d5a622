package org.zkfc.script;

import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.zkfc.health.HAService;
import org.zkfc.health.ServiceKind;
import org.zkfc.plumbing.HostAndPort;

/** A service at {@code script://HOST:PORT}, where the port is the service's own. */
public final class ScriptKind implements ServiceKind {
  static final String STATUS = "script.status";
  static final String ACTIVE = "script.active";
  static final String STANDBY = "script.standby";
  static final String MODE = "script.mode";

  private static final Pattern URL = Pattern.compile("script://" + HostAndPort.REGEX + "/?");

  @Override
  public Set<String> schemes() {
    return Set.of("script");
  }

  @Override
  public Set<String> keys() {
    return Set.of(STATUS, ACTIVE, STANDBY, MODE);
  }

  @Override
  public HAService open(String cluster, String member, URI service, Map<String, String> settings) {
    InetSocketAddress address = address(service);
    Scripts scripts =
        new Scripts(
            cluster,
            member,
            address,
            Map.of(
                STATUS, command(STATUS, settings),
                ACTIVE, command(ACTIVE, settings),
                STANDBY, command(STANDBY, settings)));
    return new ScriptService(address, scripts, mode(settings.getOrDefault(MODE, "cold")));
  }

  static InetSocketAddress address(URI service) {
    InetSocketAddress address = HostAndPort.in(service, URL, 0);
    if (address == null) {
      throw new IllegalArgumentException(
          "write script://HOST:PORT, with the port that the service itself listens on, from 1 to"
              + " 65535. The commands go in %s, %s and %s.".formatted(STATUS, ACTIVE, STANDBY));
    }
    return address;
  }

  private static String command(String key, Map<String, String> settings) {
    String command = settings.getOrDefault(key, "").strip();
    // A command that is only a comment would always succeed.
    if (command.isEmpty() || command.startsWith("#")) {
      throw new IllegalArgumentException(
          "%s has no command. Add a line such as: %1$s = /etc/zkfc/my-service %s"
              .formatted(key, key.substring(key.indexOf('.') + 1)));
    }
    return command;
  }

  private static Mode mode(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "cold" -> Mode.COLD;
      case "hot" -> Mode.HOT;
      default ->
          throw new IllegalArgumentException(
              MODE + " must be cold, where a standby does not run, or hot, where it does.");
    };
  }
}
