package org.zkfc.postgresql;

import java.net.URI;
import java.util.Map;
import java.util.Set;
import org.zkfc.health.HAService;
import org.zkfc.health.ServiceKind;

/** PostgreSQL 14 or newer, at {@code postgresql://HOST[:PORT]}. */
public final class PostgresKind implements ServiceKind {
  @Override
  public Set<String> schemes() {
    return Set.of("postgresql");
  }

  @Override
  public Set<String> keys() {
    return Options.KEYS;
  }

  @Override
  public Set<String> secretKeys() {
    return Set.of(Options.PASSWORD);
  }

  @Override
  public HAService open(String cluster, String member, URI service, Map<String, String> settings) {
    return new PostgresService(
        new Site(cluster, member, Site.address(service), Options.of(settings)));
  }
}
