package org.zkfc.http;

import java.net.Authenticator;
import java.net.HttpURLConnection;
import org.jspecify.annotations.Nullable;

/**
 * The idle connections that the JDK keeps to one service. It has no call that drops them, but it
 * reuses one only under the authenticator that it was made with.
 */
final class KeptConnections {
  private volatile @Nullable Authenticator generation;

  /** None that is open now is used again: a firewall or proxy that lost one may have lost all. */
  void distrust() {
    generation = new Authenticator() {};
  }

  void offerTo(HttpURLConnection connection) {
    Authenticator current = generation;
    if (current != null) {
      connection.setAuthenticator(current);
    }
  }
}
