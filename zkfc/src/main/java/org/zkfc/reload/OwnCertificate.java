package org.zkfc.reload;

import static java.util.Objects.requireNonNullElseGet;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.zkfc.config.Member;
import org.zkfc.config.StatusTls;
import org.zkfc.plumbing.Daemons;

/** Shakes hands with a member's key, on a port of its own, as the other members would. */
final class OwnCertificate {
  private OwnCertificate() {}

  /**
   * @throws IOException if the authorities do not vouch for it under the member's name
   */
  static void verify(Member member, Duration timeout) throws IOException {
    StatusTls tls = member.tls();
    if (tls == null) {
      return;
    }
    int millis = (int) timeout.toMillis();
    InetAddress loopback = InetAddress.getLoopbackAddress();
    SSLSocketFactory trust =
        requireNonNullElseGet(tls.trust(), HttpsURLConnection::getDefaultSSLSocketFactory);
    try (ServerSocket server =
            tls.identity().get().getServerSocketFactory().createServerSocket(0, 1, loopback);
        Socket tcp = new Socket(loopback, server.getLocalPort());
        SSLSocket client =
            (SSLSocket)
                trust.createSocket(tcp, member.controller().getHostString(), tcp.getPort(), true)) {
      server.setSoTimeout(millis);
      client.setSoTimeout(millis);
      Daemons.start("certificate-trial", () -> present(server, millis));
      SSLParameters parameters = client.getSSLParameters();
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      client.setSSLParameters(parameters);
      client.startHandshake();
    }
  }

  private static void present(ServerSocket server, int millis) {
    try (Socket socket = server.accept()) {
      socket.setSoTimeout(millis);
      socket.getInputStream().read();
    } catch (IOException toldByTheClient) {
      // Its side has the better words.
    }
  }
}
