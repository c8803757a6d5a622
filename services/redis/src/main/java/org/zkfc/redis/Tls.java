package org.zkfc.redis;

import java.io.IOException;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;
import org.zkfc.plumbing.TlsContexts;

/** TLS from the PEM files that Redis itself takes. */
final class Tls {
  static final String CA = "service.tls.ca";
  static final String CERT = "service.tls.cert";
  static final String KEY = "service.tls.key";

  private Tls() {}

  /** A certificate that is silently ignored would pass for protection. */
  static void refuse(Map<String, String> settings, URI plain) {
    for (String key : List.of(CA, CERT, KEY)) {
      if (settings.containsKey(key)) {
        throw new IllegalArgumentException(
            "%s is set, but %s has no TLS. Write rediss://, or remove the key."
                .formatted(key, plain));
      }
    }
  }

  static SSLSocketFactory sockets(Map<String, String> settings) {
    return context(settings, CA, CERT, KEY).getSocketFactory();
  }

  /** From the settings with these names. */
  static SSLContext context(
      Map<String, String> settings, String caName, String certName, String keyName) {
    KeyStore identity = identity(settings, certName, keyName);
    String ca = settings.get(caName);
    return TlsContexts.of(ca == null ? List.of() : certificates(caName, ca), identity, "");
  }

  private static @Nullable KeyStore identity(
      Map<String, String> settings, String certName, String keyName) {
    String cert = settings.get(certName);
    String key = settings.get(keyName);
    if (cert == null && key == null) {
      return null;
    }
    if (cert == null || key == null) {
      throw new IllegalArgumentException(
          cert == null
              ? keyName + " needs " + certName + " too."
              : certName + " needs " + keyName + " too.");
    }
    Certificate[] chain = certificates(certName, cert).toArray(Certificate[]::new);
    try {
      KeyStore store = KeyStore.getInstance("JKS");
      store.load(null, null);
      store.setKeyEntry("sidecar", privateKey(keyName, key, chain[0]), new char[0], chain);
      return store;
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalArgumentException("TLS cannot be set up: " + e.getMessage(), e);
    }
  }

  private static List<Certificate> certificates(String setting, String pem) {
    return TlsContexts.certificates(setting, String.join("\n", blocks("CERTIFICATE", pem, 0)));
  }

  private static PrivateKey privateKey(String setting, String pem, Certificate of)
      throws GeneralSecurityException {
    try {
      byte[] der = Base64.getMimeDecoder().decode(String.join("", blocks("PRIVATE KEY", pem, 1)));
      return KeyFactory.getInstance(of.getPublicKey().getAlgorithm())
          .generatePrivate(new PKCS8EncodedKeySpec(der));
    } catch (InvalidKeySpecException | IllegalArgumentException e) {
      throw new IllegalArgumentException(
          setting
              + " holds no unencrypted PKCS #8 key for that certificate. Write @FILE, and convert"
              + " the file with: openssl pkcs8 -topk8 -nocrypt -in OLD -out FILE",
          e);
    }
  }

  /** Group 0 is a whole block, and group 1 its body. One file may hold both key and certificate. */
  private static List<String> blocks(String label, String pem, int group) {
    return Pattern.compile("-----BEGIN %1$s-----([^-]*)-----END %1$s-----".formatted(label))
        .matcher(pem)
        .results()
        .map((MatchResult block) -> block.group(group))
        .toList();
  }
}
