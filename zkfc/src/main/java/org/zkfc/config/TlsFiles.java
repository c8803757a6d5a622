package org.zkfc.config;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.util.Collections;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import org.apache.zookeeper.common.X509Util;
import org.zkfc.plumbing.TlsContexts;

/** Reads keys and certificates. An {@link IllegalArgumentException} gives the cause and the fix. */
public final class TlsFiles {
  private TlsFiles() {}

  /** Sockets that trust the PEM certificates in this file, and no others. */
  public static SSLSocketFactory trusting(Path file) {
    requireReadable(file);
    try (InputStream in = Files.newInputStream(file)) {
      return TlsContexts.of(TlsContexts.certificates(in), null, "").getSocketFactory();
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalArgumentException(
          "%s is not a list of certificates (%s). Give them as PEM, with no key among them."
              .formatted(file, e.getMessage()),
          e);
    }
  }

  /** A context that presents the key in this file, whose name ends in its format. */
  public static SSLContext identity(Path file, String password) {
    requireReadable(file);
    try {
      KeyStore store = X509Util.loadKeyStore(file.toString(), password, null);
      requireKey(store);
      return TlsContexts.of(List.of(), store, password);
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      throw new IllegalArgumentException(
          ("%s cannot be used (%s). Give a .p12 or .jks file and its password, or a .pem file"
                  + " with a PKCS #8 key and its certificate chain.")
              .formatted(file, e.getMessage()),
          e);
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

  private static void requireReadable(Path file) {
    if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
      throw new IllegalArgumentException(
          "%s is no file that user %s can read. Correct the name or the permissions."
              .formatted(file, System.getProperty("user.name")));
    }
  }
}
