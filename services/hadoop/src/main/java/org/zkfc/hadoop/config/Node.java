package org.zkfc.hadoop.config;

import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.net.NetUtils;
import org.jspecify.annotations.Nullable;

/**
 * One NameNode or ResourceManager. Its addresses are unresolved.
 *
 * @param daemon {@code NameNode} or {@code ResourceManager}
 * @param address where transitions go
 * @param healthAddress where health checks go: the lifeline address, if there is one
 * @param clientAddress where its clients go, which may be one of those two
 * @param controller where its controller serves {@code ZKFCProtocol}; YARN has no such thing
 * @param statusPort the default port of its sidecar's status server
 * @param bindHost where its sidecar listens
 * @param stacks the page with its stack dump
 * @param identity what fence scripts are told of it besides its address
 * @param conf the configuration as this node sees it, with its suffixed keys applied
 */
public record Node(
    String daemon,
    String id,
    InetSocketAddress address,
    InetSocketAddress healthAddress,
    InetSocketAddress clientAddress,
    @Nullable InetSocketAddress controller,
    int statusPort,
    String bindHost,
    URI stacks,
    Map<String, String> identity,
    Login login,
    Configuration conf) {

  /**
   * Where to find the daemon's Kerberos identity, which its controller shares.
   *
   * @param host stands for {@code _HOST} in the principal
   */
  public record Login(String keytabKey, String principalKey, InetSocketAddress host) {}

  /** 10000 above the given port, or as far below if there is no such port. */
  static int statusPortBeside(int port) {
    return port + 10_000 <= 65_535 ? port + 10_000 : port - 10_000;
  }

  /** Looks the name up as Hadoop does. The result is still unresolved if that fails. */
  public static InetSocketAddress resolve(InetSocketAddress address) {
    return NetUtils.createSocketAddrForHost(address.getHostString(), address.getPort());
  }

  static boolean isLocal(InetSocketAddress address) {
    InetSocketAddress resolved = resolve(address);
    return !resolved.isUnresolved() && NetUtils.isLocalAddress(resolved.getAddress());
  }

  /** A web address may be a wildcard, which stands for the node's own host. */
  static URI stacksAt(boolean https, InetSocketAddress web, String host) {
    String name = web.getHostString().equals("0.0.0.0") ? host : web.getHostString();
    return URI.create((https ? "https://" : "http://") + name + ":" + web.getPort() + "/stacks");
  }

  /** As stock Hadoop prints it. */
  public String describe() {
    InetSocketAddress resolved = resolve(healthAddress);
    // Stock has looked up the name of the service's address by then, but not the lifeline's.
    return healthAddress.equals(address)
        ? "%s at %s/%s:%d"
            .formatted(
                daemon,
                resolved.getHostName(),
                resolved.isUnresolved() ? "<unresolved>" : resolved.getAddress().getHostAddress(),
                resolved.getPort())
        : daemon + " at " + resolved;
  }
}
