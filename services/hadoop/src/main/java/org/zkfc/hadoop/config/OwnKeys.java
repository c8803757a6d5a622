package org.zkfc.hadoop.config;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.util.ZKUtil;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.CommonKeys;
import org.zkfc.config.ConfigException;
import org.zkfc.config.Hook;
import org.zkfc.config.StatusTls;
import org.zkfc.config.TlsFiles;
import org.zkfc.fencing.AgentOptions;

/**
 * The sidecar's own keys in a Hadoop configuration. They start with {@code zkfc.}, and one that
 * ends in {@code .CLUSTER} applies to that nameservice or YARN cluster alone.
 */
public final class OwnKeys {
  private static final String PREFIX = "zkfc.";
  private static final List<String> FIXED =
      Stream.concat(
              CommonKeys.FIXED.stream(),
              Stream.of("status.tls.ca", "status.tls.keystore", "status.tls.keystore-password"))
          .toList();
  private static final Pattern MEMBER =
      Pattern.compile("member\\.(.+)\\.(controller|bind|priority)");

  private final Configuration conf;

  /** From a key's plain name to the name under which it is set. */
  private final Map<String, String> written = new TreeMap<>();

  /** Refuses a key under {@code zkfc.} that nothing reads. */
  public OwnKeys(Cluster cluster) {
    conf = cluster.nodes().get(0).conf();
    // The sidecars of all that one folder configures may share its keys.
    List<String> clusters = new ArrayList<>(Nameservice.nameservices(conf));
    Set<String> ids = new LinkedHashSet<>(conf.getTrimmedStringCollection(ResourceManagers.IDS));
    clusters.forEach(name -> ids.addAll(Nameservice.namenodes(conf, name)));
    Keys.text(conf, ResourceManagers.CLUSTER_ID).ifPresent(clusters::add);
    for (String key : conf.getPropsWithPrefix(PREFIX).keySet()) {
      Optional<String> scope =
          clusters.stream()
              .filter(name -> key.endsWith("." + name) && isKnown(withoutSuffix(key, name)))
              .findFirst();
      String plain = scope.map(name -> withoutSuffix(key, name)).orElse(key);
      requireKnown(key, plain, ids);
      if (scope.isEmpty()) {
        written.putIfAbsent(plain, PREFIX + key);
      } else if (scope.get().equals(cluster.name())) {
        written.put(plain, PREFIX + key);
      }
    }
  }

  private static String withoutSuffix(String key, String suffix) {
    return key.substring(0, key.length() - suffix.length() - 1);
  }

  private static boolean isKnown(String key) {
    return FIXED.contains(key)
        || MEMBER.matcher(key).matches()
        || CommonKeys.AGENT_OPTION.matcher(key).matches()
        || CommonKeys.FENCE_METHOD.matcher(key).matches();
  }

  private static void requireKnown(String key, String plain, Set<String> ids) {
    if (!isKnown(plain)) {
      throw new ConfigException(
          "%s%s is an unknown key. After %1$s comes one of: %s, fencing.N, fencing.agent.OPTION, member.ID.fencing.OPTION, member.ID.controller, member.ID.bind, member.ID.priority."
              .formatted(PREFIX, key, String.join(", ", FIXED)));
    }
    Matcher option = CommonKeys.AGENT_OPTION.matcher(plain);
    Matcher member = option.matches() ? option : MEMBER.matcher(plain);
    if (member.matches() && member.group(1) != null && !ids.contains(member.group(1))) {
      throw new ConfigException(
          "%s%s names no NameNode or ResourceManager. Use one of: %s."
              .formatted(PREFIX, key, String.join(", ", ids)));
    }
  }

  /** The full name under which this key is set, if it is. */
  public Optional<String> nameOf(String key) {
    return Optional.ofNullable(written.get(key)).filter(name -> Keys.text(conf, name).isPresent());
  }

  /** An unresolved address. A default port of -1 makes the port required. */
  public Optional<InetSocketAddress> address(String key, int defaultPort) {
    return nameOf(key).flatMap(name -> Keys.address(conf, name, defaultPort));
  }

  public Optional<Integer> number(String key, int most) {
    return nameOf(key).map(name -> Keys.number(conf, name, 0, most));
  }

  public Optional<Hook> hook() {
    Duration timeout = get("hook.timeout", Hook::timeout).orElse(Hook.DEFAULT_TIMEOUT);
    return get("hook.command", command -> new Hook(command, timeout));
  }

  /** Applies a parser whose {@link IllegalArgumentException} gives the cause and the fix. */
  <T> Optional<T> get(String key, Function<String, T> parser) {
    return nameOf(key).map(name -> parse(name, parser));
  }

  private <T> T parse(String name, Function<String, T> parser) {
    String value = conf.getTrimmed(name);
    try {
      return parser.apply(value);
    } catch (IllegalArgumentException e) {
      throw new ConfigException("%s is \"%s\": %s".formatted(name, value, e.getMessage()), e);
    }
  }

  /** Null if the status servers speak plain HTTP. */
  public @Nullable StatusTls statusTls() {
    Optional<String> keystore = nameOf("status.tls.keystore");
    if (keystore.isEmpty()) {
      if (nameOf("status.tls.ca").isPresent()) {
        throw new ConfigException(
            "zkfc.status.tls.ca has no effect without zkfc.status.tls.keystore. Add that.");
      }
      return null;
    }
    String password = "status.tls.keystore-password";
    return new StatusTls(
        get("status.tls.ca", file -> TlsFiles.trusting(Path.of(file))).orElse(null),
        () -> {
          String secret = Keys.secret(conf, nameOf(password).orElse(PREFIX + password));
          return parse(keystore.get(), file -> TlsFiles.identity(Path.of(file), secret));
        });
  }

  /** The options of {@code agent(PROGRAM)}. No message shows a value. */
  public AgentOptions agentOptions() {
    AgentOptions options = new AgentOptions();
    written.forEach(
        (key, name) -> {
          Matcher option = CommonKeys.AGENT_OPTION.matcher(key);
          if (!option.matches() || nameOf(key).isEmpty()) {
            return;
          }
          try {
            String value = ZKUtil.resolveConfIndirection(conf.getTrimmed(name));
            options.put(option.group(1), option.group(2), value);
          } catch (IOException mayQuoteAPassword) {
            throw new ConfigException(
                "%s: user %s cannot read the file named after @. Correct the name or the permissions."
                    .formatted(name, System.getProperty("user.name")));
          } catch (IllegalArgumentException e) {
            throw new ConfigException(name + ": " + e.getMessage(), e);
          }
        });
    return options;
  }

  /** The values of {@code zkfc.fencing.N}, in order. */
  public List<String> fenceMethods() {
    Map<Integer, String> byNumber = new TreeMap<>();
    for (String key : written.keySet()) {
      Matcher method = CommonKeys.FENCE_METHOD.matcher(key);
      if (method.matches()) {
        get(key, Function.identity())
            .ifPresent(line -> byNumber.put(Integer.valueOf(method.group(1)), line));
      }
    }
    return List.copyOf(byNumber.values());
  }
}
