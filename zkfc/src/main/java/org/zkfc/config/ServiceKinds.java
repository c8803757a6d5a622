package org.zkfc.config;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.zkfc.health.HAService;
import org.zkfc.health.ServiceKind;

/** The installed kinds of service, by scheme. */
final class ServiceKinds {
  private final Map<String, ServiceKind> byScheme = new TreeMap<>();
  private final Set<String> keys = new TreeSet<>();
  private final Set<String> secretKeys = new TreeSet<>();

  ServiceKinds(Iterable<ServiceKind> kinds) {
    for (ServiceKind kind : kinds) {
      for (String scheme : kind.schemes()) {
        ServiceKind rival = byScheme.put(scheme, kind);
        if (rival != null) {
          throw new ConfigException(
              "both %s and %s handle %s:// services. Remove the jar of one."
                  .formatted(rival.getClass().getName(), kind.getClass().getName(), scheme));
        }
      }
      keys.addAll(kind.keys());
      secretKeys.addAll(kind.secretKeys());
    }
  }

  Set<String> keys() {
    return keys;
  }

  Set<String> secretKeys() {
    return secretKeys;
  }

  /** A URL of an installed kind, with its scheme in lower case. */
  URI uri(Setting service) {
    // A service's URL is sent to other services and shown in messages.
    if (service.value().contains("@")) {
      throw service.wrong(
          "a URL must not hold a user or password. Secrets go in one of " + secretKeys + ".");
    }
    int colon = service.value().indexOf("://");
    String scheme = service.value().substring(0, Math.max(0, colon)).toLowerCase(Locale.ROOT);
    if (!byScheme.containsKey(scheme)) {
      throw service.wrong(
          "this names no installed kind of service. Write SCHEME://HOST:PORT, with one of the"
              + " schemes "
              + byScheme.keySet()
              + ".");
    }
    try {
      return new URI(scheme + service.value().substring(colon));
    } catch (URISyntaxException e) {
      throw service.wrong(
          "this is not a URL (%s). Write %s://HOST:PORT.".formatted(e.getReason(), scheme));
    }
  }

  HAService open(String cluster, String member, Setting service, Settings settings) {
    URI uri = uri(service);
    ServiceKind kind = kindOf(uri);
    Map<String, String> values = new HashMap<>();
    for (String declared : kind.keys()) {
      String key = KnownKeys.of(member, declared);
      settings.find(key).ifPresent(setting -> values.put(key, settings.content(setting)));
    }
    try {
      return kind.open(cluster, member, uri, values);
    } catch (IllegalArgumentException e) {
      String message = String.valueOf(e.getMessage());
      throw settings.all().stream()
          .filter(setting -> values.containsKey(setting.key()) && message.startsWith(setting.key()))
          .findFirst()
          .orElse(service)
          .wrong(message);
    }
  }

  /** A password that is silently ignored would pass for protection. */
  void refuseUnread(Settings settings, List<Member> members) {
    Set<String> unread = new TreeSet<>(keys);
    FloatingIpKeys.ALL.forEach(unread::remove);
    members.forEach(member -> unread.removeAll(kindOf(member.uri()).keys()));
    for (Setting setting : settings.all()) {
      if (unread.contains(KnownKeys.generic(setting.key()))) {
        throw setting.wrong(
            "%s:// services do not use this key. Remove it."
                .formatted(members.get(0).uri().getScheme()));
      }
      String enabler = "member.ID." + setting.key().split("\\.", 2)[0];
      if (keys.contains(enabler)
          && members.stream()
              .allMatch(m -> settings.find(KnownKeys.of(m.id(), enabler)).isEmpty())) {
        throw setting.wrong("it has no effect without " + enabler + ". Add that, or remove it.");
      }
    }
  }

  private ServiceKind kindOf(URI uri) {
    return Objects.requireNonNull(byScheme.get(uri.getScheme()));
  }
}
