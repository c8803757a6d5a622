package org.zkfc.redis;

import java.net.URI;
import java.util.Map;
import java.util.Set;
import org.zkfc.health.HAService;
import org.zkfc.health.ServiceKind;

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
    return Set.of(USER, PASSWORD, Tls.CA, Tls.CERT, Tls.KEY);
  }

  @Override
  public Set<String> secretKeys() {
    return Set.of(PASSWORD, Tls.CA, Tls.CERT, Tls.KEY);
  }

  @Override
  public HAService open(String cluster, String member, URI service, Map<String, String> settings) {
    Address address = Address.of(service);
    Accounts accounts = new Accounts(settings.get(USER), settings.get(PASSWORD));
    if (!address.tls()) {
      Tls.refuse(settings, service);
    }
    return new RedisService(
        new Endpoint(member, address, address.tls() ? Tls.sockets(settings) : null, accounts));
  }
}
