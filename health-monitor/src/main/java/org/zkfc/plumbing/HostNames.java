package org.zkfc.plumbing;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;

/**
 * The last good addresses of each name in use, so that a name server's trouble is not taken for a
 * service's. Each name is refreshed on a thread of its own, where a lookup may hang and delay
 * nothing. Only a name that has never resolved is looked up by its caller.
 */
public final class HostNames {
  private static final long REFRESH_MILLIS = 2000;

  /** Far above two names for each member. Further ones are looked up on every call. */
  private static final int MAX_NAMES = 512;

  private static final Pattern NUMERIC = Pattern.compile("[0-9.]+|.*:.*");
  private static final Map<String, HostNames> BY_NAME = new ConcurrentHashMap<>();

  private final String name;
  private volatile List<InetAddress> addresses = List.of();

  private HostNames(String name) {
    this.name = name;
  }

  /** The address to connect to. It carries the name, so nothing need look that up in reverse. */
  public static InetAddress addressOf(String host) throws UnknownHostException {
    return addressesOf(host).get(0);
  }

  /** Never empty. */
  public static List<InetAddress> addressesOf(String host) throws UnknownHostException {
    follow(host);
    HostNames known = BY_NAME.get(host);
    if (known == null) {
      return lookUp(host);
    }
    if (known.addresses.isEmpty()) {
      known.addresses = lookUp(host);
    }
    return known.addresses;
  }

  /** Keeps the addresses ready from now on, for a name that is first needed in a failover. */
  public static void follow(String host) {
    if (BY_NAME.containsKey(host) || isNumeric(host) || BY_NAME.size() >= MAX_NAMES) {
      return;
    }
    HostNames entry = new HostNames(host);
    if (BY_NAME.putIfAbsent(host, entry) == null) {
      Daemons.start("name-" + host, entry::refreshUntilForgotten);
    }
  }

  /** For a name that has left the configuration. Its next use follows it again. */
  public static void forget(String host) {
    BY_NAME.remove(host);
  }

  public static boolean isNumeric(String host) {
    return NUMERIC.matcher(host).matches();
  }

  private void refreshUntilForgotten() {
    // Made here, so that a command's first call does not wait for the log to load.
    Logger log = LogManager.getLogger(HostNames.class);
    boolean failing = false;
    try {
      while (equals(BY_NAME.get(name))) {
        List<InetAddress> old = addresses;
        try {
          List<InetAddress> fresh = lookUp(name);
          addresses = fresh;
          if (!old.isEmpty() && (failing || !Set.copyOf(fresh).equals(Set.copyOf(old)))) {
            log.info("{} now resolves to {}", name, fresh.get(0).getHostAddress());
          }
          failing = false;
        } catch (UnknownHostException e) {
          if (!old.isEmpty() && !failing) {
            log.warn("{} does not resolve; still using {}", name, old.get(0).getHostAddress());
            failing = true;
          }
        }
        Thread.sleep(REFRESH_MILLIS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static List<InetAddress> lookUp(String host) throws UnknownHostException {
    return List.of(InetAddress.getAllByName(host));
  }
}
