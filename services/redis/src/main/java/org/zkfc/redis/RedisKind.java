package org.zkfc.redis;

import java.net.InetSocketAddress;
import java.net.URI;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import javax.net.ssl.SSLSocketFactory;
import org.zkfc.health.HAService;
import org.zkfc.health.ServiceKind;
import org.zkfc.redis.sentinel.Probe;

/** Redis 7 or newer, or Valkey, at {@code redis[s]://HOST[:PORT]}. */
public final class RedisKind implements ServiceKind {
  static final String USER = "service.user";
  static final String PASSWORD = "service.password";

  @Override
  public Set<String> schemes() {
    return Set.of("redis", "rediss");
  }

  @Override
  public Set<String> keys() {
    Set<String> keys = new HashSet<>(secretKeys());
    keys.add(USER);
    keys.addAll(SentinelKeys.PLAIN);
    return keys;
  }

  @Override
  public Set<String> secretKeys() {
    Set<String> keys = new HashSet<>(Set.of(PASSWORD, Tls.CA, Tls.CERT, Tls.KEY));
    keys.addAll(SentinelKeys.SECRETS);
    return keys;
  }

  @Override
  public HAService open(String cluster, String member, URI service, Map<String, String> settings) {
    Address address = Address.of(service);
    Accounts accounts = new Accounts(settings.get(USER), settings.get(PASSWORD));
    if (!address.tls()) {
      Tls.refuse(settings, service);
    }
    SSLSocketFactory tls = address.tls() ? Tls.sockets(settings) : null;
    Function<InetSocketAddress, Probe> probes =
        at -> {
          Address server = new Address(at.getHostString(), at.getPort(), address.tls());
          return new RedisProbe(new Endpoint(member, server, tls, accounts));
        };
    return new RedisService(
        new Endpoint(member, address, tls, accounts),
        SentinelKeys.read(cluster, member, settings, address.tls(), probes));
  }
}
