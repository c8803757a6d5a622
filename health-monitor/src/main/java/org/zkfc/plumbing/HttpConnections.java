package org.zkfc.plumbing;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketException;
import java.net.URL;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * HTTP to the address that {@link HostNames} gives. The JDK would look a URL's name up itself, so
 * it gets the number, while the {@code Host} header and TLS get the name.
 */
final class HttpConnections {
  static {
    // Admits the Host header. The JDK reads this when a process makes its first HTTP connection.
    System.setProperty("sun.net.http.allowRestrictedHeaders", "true");
  }

  private record Peer(String name, SSLSocketFactory trust) {}

  /** The JDK reuses a connection only with the very factory that made it. */
  private static final Map<Peer, SSLSocketFactory> FACTORIES = new ConcurrentHashMap<>();

  /** Far above what is in use at once. Each reload brings new authorities, and so new factories. */
  private static final int MAX_FACTORIES = 512;

  private HttpConnections() {}

  /**
   * Not yet connected. It blocks only for a name that has never resolved.
   *
   * @param trust for HTTPS; null takes the JVM's authorities
   */
  static HttpURLConnection open(URL url, @Nullable SSLSocketFactory trust) throws IOException {
    String name = url.getHost();
    boolean named = !HostNames.isNumeric(name);
    String number = named ? HostNames.addressOf(name).getHostAddress() : name;
    var connection =
        (HttpURLConnection)
            new URL(url.getProtocol(), number, url.getPort(), url.getFile())
                .openConnection(Proxy.NO_PROXY);
    connection.setRequestProperty("Host", url.getAuthority());
    if (connection instanceof HttpsURLConnection https) {
      SSLSocketFactory sockets = trust == null ? https.getSSLSocketFactory() : trust;
      if (FACTORIES.size() > MAX_FACTORIES) {
        FACTORIES.clear();
      }
      https.setSSLSocketFactory(
          named ? FACTORIES.computeIfAbsent(new Peer(name, sockets), NamedTls::new) : sockets);
    }
    return connection;
  }

  /** Ends a connection that another thread may be reading from, or ending too. */
  static void hangUp(HttpURLConnection connection) {
    try {
      connection.disconnect();
    } catch (NullPointerException ignored) {
      // The JDK takes no lock here, and trips over the fields that the other thread has cleared.
    }
  }

  /** Puts TLS on a connected socket, and demands a certificate for the name. */
  private static final class NamedTls extends SSLSocketFactory {
    private final Peer peer;

    NamedTls(Peer peer) {
      this.peer = peer;
    }

    @Override
    public Socket createSocket(Socket tcp, String number, int port, boolean autoClose)
        throws IOException {
      var socket = (SSLSocket) peer.trust().createSocket(tcp, peer.name(), port, autoClose);
      SSLParameters parameters = socket.getSSLParameters();
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      socket.setSSLParameters(parameters);
      return socket;
    }

    @Override
    public Socket createSocket() {
      return new Socket(Proxy.NO_PROXY);
    }

    @Override
    public Socket createSocket(String host, int port) throws IOException {
      throw notLayered();
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress local, int localPort)
        throws IOException {
      throw notLayered();
    }

    @Override
    public Socket createSocket(InetAddress host, int port) throws IOException {
      throw notLayered();
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort)
        throws IOException {
      throw notLayered();
    }

    @Override
    public String[] getDefaultCipherSuites() {
      return peer.trust().getDefaultCipherSuites();
    }

    @Override
    public String[] getSupportedCipherSuites() {
      return peer.trust().getSupportedCipherSuites();
    }

    /** The JDK tries those methods when the first connection broke before TLS began. */
    private static SocketException notLayered() {
      return new SocketException("the connection closed before TLS began");
    }
  }
}
