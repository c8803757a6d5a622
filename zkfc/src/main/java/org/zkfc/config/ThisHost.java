package org.zkfc.config;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.apache.logging.log4j.LogManager;
import org.zkfc.plumbing.HostNames;

/** Which of the names in a file mean this host. In a new container, none may do so yet. */
public final class ThisHost {
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final long RETRY_MILLIS = 500;

  private ThisHost() {}

  public static boolean has(InetSocketAddress named) {
    try {
      for (InetAddress address : InetAddress.getAllByName(named.getHostString())) {
        if (address.isLoopbackAddress() || NetworkInterface.getByInetAddress(address) != null) {
          return true;
        }
      }
      return false;
    } catch (IOException unresolved) {
      // Another member's name may well be gone with its host.
      return false;
    }
  }

  /** Whether this host's own name is the same, up to the first dot of each. It asks nobody. */
  public static boolean isCalled(String name) {
    try {
      String own = Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
      return !HostNames.isNumeric(name) && firstLabel(own).equalsIgnoreCase(firstLabel(name));
    } catch (IOException notLinux) {
      return false;
    }
  }

  /** For when no address is this host's. It is worth waiting for a name that does not resolve. */
  public static ConfigException notAmong(List<InetSocketAddress> addresses, String message) {
    return addresses.stream().allMatch(ThisHost::resolves)
        ? ConfigException.temporary(message)
        : ConfigException.unresolved(message);
  }

  /**
   * The address to listen on.
   *
   * @throws ConfigException that is worth waiting for
   */
  public static InetAddress resolve(InetSocketAddress own) {
    try {
      return InetAddress.getByName(own.getHostString());
    } catch (UnknownHostException e) {
      throw ConfigException.unresolved(
          "%s, on which this host is to listen, does not resolve. Correct the name, or add it to"
                  .formatted(own.getHostString())
              + " DNS or /etc/hosts.");
    }
  }

  /** Tries again while it fails for a name that does not resolve, for two minutes. */
  public static <T> T awaitNames(Supplier<T> attempt) throws InterruptedException {
    // Nothing has started, so SIGTERM is a stop as asked, and not the JVM's 143.
    Thread stop = new Thread(() -> Runtime.getRuntime().halt(0), "shutdown");
    Runtime.getRuntime().addShutdownHook(stop);
    try {
      return retry(attempt);
    } finally {
      Runtime.getRuntime().removeShutdownHook(stop);
    }
  }

  private static <T> T retry(Supplier<T> attempt) throws InterruptedException {
    long start = System.nanoTime();
    for (boolean first = true; ; first = false) {
      try {
        return attempt.get();
      } catch (ConfigException e) {
        if (!e.awaitsName() || System.nanoTime() - start > PATIENCE.toNanos()) {
          throw e;
        }
        if (first) {
          LogManager.getLogger(ThisHost.class)
              .warn("waiting up to {} for a name: {}", Values.text(PATIENCE), e.getMessage());
        }
        Thread.sleep(RETRY_MILLIS);
      }
    }
  }

  private static boolean resolves(InetSocketAddress address) {
    return !new InetSocketAddress(address.getHostString(), 0).isUnresolved();
  }

  private static String firstLabel(String name) {
    return name.split("\\.", -1)[0];
  }
}
