package org.zkfc.plumbing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Turns certificates and keys into TLS. */
public final class TlsContexts {
  private TlsContexts() {}

  /** At least one. */
  public static List<Certificate> certificates(InputStream pem) throws CertificateException {
    var found = CertificateFactory.getInstance("X.509").generateCertificates(pem);
    if (found.isEmpty()) {
      throw new CertificateException("it is empty");
    }
    return List.copyOf(found);
  }

  /** The same from a setting's value, or an {@link IllegalArgumentException} that names it. */
  public static List<Certificate> certificates(String setting, String pem) {
    try {
      return certificates(new ByteArrayInputStream(pem.getBytes(UTF_8)));
    } catch (CertificateException e) {
      throw new IllegalArgumentException(
          setting + " holds no certificate. Write @FILE, with a file in PEM format.", e);
    }
  }

  /**
   * A context, or an {@link IllegalArgumentException} with the cause.
   *
   * @param authorities who may vouch for the other side; none leaves that to the JVM's list
   * @param identity the key to present, if any
   */
  public static SSLContext of(
      List<Certificate> authorities, @Nullable KeyStore identity, String password) {
    try {
      KeyManager[] keys = null;
      if (identity != null) {
        var factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        factory.init(identity, password.toCharArray());
        keys = factory.getKeyManagers();
      }
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys, authorities.isEmpty() ? null : trusting(authorities), null);
      return context;
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  private static TrustManager[] trusting(List<Certificate> authorities)
      throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    for (Certificate authority : authorities) {
      store.setCertificateEntry(Integer.toString(store.size()), authority);
    }
    var factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    factory.init(store);
    return factory.getTrustManagers();
  }
}
