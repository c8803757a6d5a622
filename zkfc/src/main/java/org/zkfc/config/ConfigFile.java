package org.zkfc.config;

import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.turn.Timing;
import org.zkfc.health.ServiceKind;

/** Reads a properties file into a {@link Setup}. It looks up no name and opens no connection. */
public final class ConfigFile {
  private ConfigFile() {}

  /**
   * For a command, which may run where the files that only fencing needs are absent.
   *
   * @throws ConfigException with file, line, key and fix
   */
  public static Setup load(Path file) {
    return load(file, ServiceLoader.load(ServiceKind.class), false);
  }

  /**
   * As {@link #load(Path)}, and the secrets of fencing and the status server's key must be
   * readable.
   */
  public static Setup loadForSidecar(Path file) {
    return load(file, ServiceLoader.load(ServiceKind.class), true);
  }

  static Setup load(Path file, Iterable<ServiceKind> installed, boolean fences) {
    try {
      return read(file, new ServiceKinds(installed), fences);
    } catch (ServiceConfigurationError | UnsupportedClassVersionError e) {
      throw new ConfigException(
          "a plugin cannot be loaded: " + e.getMessage() + ". Rebuild or remove its jar.", e);
    }
  }

  private static Setup read(Path file, ServiceKinds kinds, boolean fences) {
    Set<String> secrets = new HashSet<>(ZooKeeperKeys.SECRETS);
    secrets.addAll(TlsKeys.SECRETS);
    secrets.addAll(kinds.secretKeys());
    Settings settings = new Settings(file, secrets);
    KnownKeys.check(settings, kinds.keys());
    String cluster = settings.require("cluster", "orders").as(Values::name);
    TimingKeys times = new TimingKeys(settings);
    Timing timing = times.timing();
    if (fences) {
      FencingKeys.requireSshKeys(settings);
    }
    return new Setup(
        cluster,
        ZooKeeperKeys.read(settings, cluster, timing.session()),
        new MemberKeys(settings, kinds, TlsKeys.status(settings, fences))
            .read(cluster, FencingKeys.read(settings, times, fences)),
        timing,
        granted -> timing,
        times.healthInterval(),
        hook(settings),
        settings.fingerprint(key -> kinds.keys().contains(KnownKeys.generic(key))));
  }

  private static @Nullable Hook hook(Settings settings) {
    Duration timeout = settings.get("hook.timeout", Hook::timeout, Hook.DEFAULT_TIMEOUT);
    return settings.find("hook.command").map(line -> new Hook(line.value(), timeout)).orElse(null);
  }
}
