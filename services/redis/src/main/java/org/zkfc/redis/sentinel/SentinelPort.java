package org.zkfc.redis.sentinel;

import com.codahale.metrics.MetricRegistry;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.Addresses;
import org.zkfc.config.Member;
import org.zkfc.frontend.FrontEnd;
import org.zkfc.status.StatusSource;

/**
 * One member's Sentinel port, as configured.
 *
 * @param address where clients reach it; unresolved
 * @param bind the host to listen on; null for that of the member's bind address, or of {@code
 *     address}
 * @param passwords any of them admits a client; with none, everybody may ask
 * @param hostnames clients are given names, and not the numbers that these stand for
 * @param probes opens the way to a Redis, with the sidecar's login
 */
public record SentinelPort(
    String member,
    InetSocketAddress address,
    @Nullable String bind,
    String name,
    String user,
    List<String> passwords,
    @Nullable SSLContext tls,
    boolean asksForCertificates,
    boolean hostnames,
    Function<InetSocketAddress, Probe> probes)
    implements FrontEnd {

  static @Nullable SentinelPort of(Member member) {
    return (SentinelPort) member.service().ability(FrontEnd.class).orElse(null);
  }

  @Override
  public Map<String, String> shared() {
    return Map.of("sentinel.name", name, "member." + member + ".sentinel", Addresses.text(address));
  }

  @Override
  public Server newServer(StatusSource source, MetricRegistry metrics) {
    return SentinelServer.start(source, metrics);
  }

  /** Leaves the passwords out. */
  @Override
  public String toString() {
    return Addresses.text(address);
  }
}
