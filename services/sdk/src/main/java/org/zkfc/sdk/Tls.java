package org.zkfc.sdk;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.util.Collections;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** The endpoint's HTTPS. */
final class Tls {
  private Tls() {}

  static HttpsServer server(InetSocketAddress address, SSLContext context) throws IOException {
    // A handshake for each poll is too dear, so connections are reused, and those stall without
    // TCP_NODELAY. This is the only switch for it; the JDK reads it when it makes its first server.
    System.getProperties().putIfAbsent("sun.net.httpserver.nodelay", "true");
    HttpsServer server = HttpsServer.create(address, 0);
    server.setHttpsConfigurator(new HttpsConfigurator(context));
    return server;
  }

  /** The key in a file, and after that the key in each file that replaces it. */
  static Renewed<SSLContext> renewed(Path keyStore, char[] password) throws IOException {
    char[] kept = password.clone();
    try {
      return new Renewed<>(keyStore, content -> context(content, kept));
    } catch (IOException e) {
      String cause = e instanceof FileSystemException ? "it cannot be read" : e.getMessage();
      throw new IOException(
          "cannot use " + keyStore + " as a PKCS #12 or JKS key store: " + cause, e);
    }
  }

  private static SSLContext context(byte[] content, char[] password) throws IOException {
    try {
      // This type reads JKS too.
      KeyStore store = KeyStore.getInstance("PKCS12");
      store.load(new ByteArrayInputStream(content), password);
      requireKey(store);
      var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      keys.init(store, password);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys.getKeyManagers(), null, null);
      return context;
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  private static void requireKey(KeyStore store) throws KeyStoreException {
    for (String alias : Collections.list(store.aliases())) {
      if (store.isKeyEntry(alias)) {
        return;
      }
    }
    throw new KeyStoreException("it holds no private key");
  }
}
