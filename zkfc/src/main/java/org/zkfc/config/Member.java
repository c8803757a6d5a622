package org.zkfc.config;

import java.net.InetSocketAddress;
import java.net.URI;
import org.jspecify.annotations.Nullable;
import org.zkfc.fencing.NodeFencer;
import org.zkfc.health.HAService;
import org.zkfc.health.PeerService;
import org.zkfc.health.PeerService.HasStandbyTest;

/**
 * One member, as the local configuration describes it.
 *
 * @param cluster the name of its cluster, which its status server must give too
 * @param controller where its status server is reached; unresolved
 * @param bind where its status server listens; unresolved
 * @param uri what a standby is told to follow
 * @param ownService only for this member's own sidecar; the others take {@link #service}
 * @param fencer how this member is fenced
 * @param tls null if its status server speaks plain HTTP
 */
public record Member(
    String cluster,
    String id,
    InetSocketAddress controller,
    InetSocketAddress bind,
    URI uri,
    int priority,
    HAService ownService,
    NodeFencer fencer,
    @Nullable StatusTls tls) {

  public PeerService service() {
    return ownService;
  }

  public Member with(HAService other) {
    return new Member(cluster, id, controller, bind, uri, priority, other, fencer, tls);
  }

  /** See {@link HasStandbyTest}. Null if the service needs none. */
  public @Nullable String standbyTest() {
    return service().ability(HasStandbyTest.class).map(HasStandbyTest::standbyTest).orElse(null);
  }
}
