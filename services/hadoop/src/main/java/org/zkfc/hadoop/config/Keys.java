package org.zkfc.hadoop.config;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.security.ProviderUtils;
import org.zkfc.config.ConfigException;

/** Reads single values of a Hadoop configuration, with errors that name the key. */
public final class Keys {
  private Keys() {}

  /** The trimmed value, unless it is missing or blank. */
  public static Optional<String> text(Configuration conf, String key) {
    return Optional.ofNullable(conf.getTrimmed(key)).filter(value -> !value.isEmpty());
  }

  /** Whether the value is the operator's, and not from one of Hadoop's files of defaults. */
  public static boolean isExplicit(Configuration conf, String key) {
    String[] sources = conf.getPropertySources(key);
    return text(conf, key).isPresent()
        && (sources == null || sources.length == 0 || !isDefaults(sources[sources.length - 1]));
  }

  private static boolean isDefaults(String source) {
    return source.matches("(core|hdfs|yarn)-default\\.xml");
  }

  /** A time in plain milliseconds, for a key that has a default in Hadoop's files. */
  public static Duration millis(Configuration conf, String key) {
    return Duration.ofMillis(number(conf, key, 1, Integer.MAX_VALUE));
  }

  /** A whole number, for a key that has a default in Hadoop's files. */
  public static int number(Configuration conf, String key, int least, int most) {
    String problem =
        "%s is \"%s\". Set it to a whole number from %d to %d, with no unit."
            .formatted(key, conf.getTrimmed(key, ""), least, most);
    int value;
    try {
      value = conf.getInt(key, least - 1);
    } catch (NumberFormatException e) {
      throw new ConfigException(problem, e);
    }
    if (value < least || value > most) {
      throw new ConfigException(problem);
    }
    return value;
  }

  /** An unresolved address. A default port of -1 makes the port required. */
  static Optional<InetSocketAddress> address(Configuration conf, String key, int defaultPort) {
    return text(conf, key).map(value -> parseAddress(key, value, defaultPort));
  }

  private static InetSocketAddress parseAddress(String key, String value, int defaultPort) {
    try {
      return NetUtils.createSocketAddr(value, defaultPort, key, false, false);
    } catch (IllegalArgumentException e) {
      throw new ConfigException("%s is \"%s\". Set it to HOST:PORT.".formatted(key, value), e);
    }
  }

  /** A value that may be kept in a credential provider; empty if there is none. */
  static String secret(Configuration conf, String key) {
    try {
      // A store on HDFS cannot be read before this controller has made a NameNode active.
      char[] value =
          ProviderUtils.excludeIncompatibleCredentialProviders(conf, DistributedFileSystem.class)
              .getPassword(key);
      return value == null ? "" : new String(value);
    } catch (IOException e) {
      throw new ConfigException(
          "%s cannot be read from hadoop.security.credential.provider.path: %s"
              .formatted(key, e.getCause() == null ? e.getMessage() : e.getCause().getMessage()),
          e);
    }
  }
}
