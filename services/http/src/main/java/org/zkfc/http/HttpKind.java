package org.zkfc.http;

import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.util.Map;
import java.util.Set;
import javax.net.ssl.SSLSocketFactory;
import org.zkfc.health.HAService;
import org.zkfc.health.ServiceKind;
import org.zkfc.plumbing.TlsContexts;

/** Services that speak the HTTP protocol, at {@code http[s]://HOST[:PORT][/PREFIX]}. */
public final class HttpKind implements ServiceKind {
  static final String TOKEN = "service.token";
  static final String CA = "service.tls.ca";

  @Override
  public Set<String> schemes() {
    return Set.of("http", "https");
  }

  @Override
  public Set<String> keys() {
    return Set.of(TOKEN, CA);
  }

  @Override
  public Set<String> secretKeys() {
    return keys();
  }

  @Override
  public HAService open(String cluster, String member, URI service, Map<String, String> settings) {
    String tokens = settings.get(TOKEN);
    if (tokens != null && !tokens.matches("\\p{Graph}+(\\h*\\R\\s*\\p{Graph}+){0,15}")) {
      throw new IllegalArgumentException(
          TOKEN + " must be one word of ASCII letters, digits or punctuation");
    }
    // During a rotation, a file that the service reads too has another token on a further line.
    String token = tokens == null ? null : tokens.split("\\s", 2)[0];
    String authorities = settings.get(CA);
    SSLSocketFactory trust =
        authorities == null
            ? null
            : TlsContexts.of(TlsContexts.certificates(CA, authorities), null, "")
                .getSocketFactory();
    return new HttpService(new Endpoint(baseOf(service), token, trust, new KeptConnections()));
  }

  /** A URL, since a URI has no host if the name holds an underscore, as containers' names do. */
  private static URL baseOf(URI service) {
    if (service.toString().contains("@")
        || service.getRawQuery() != null
        || service.getRawFragment() != null) {
      // The value is not shown: these are the parts that hold credentials.
      throw new IllegalArgumentException(
          "the address of an HTTP service takes no user, password, query or fragment; write"
              + " http://HOST:PORT, and put a secret in "
              + TOKEN);
    }
    String advice = service + " is not the address of an HTTP service; write http://HOST:PORT";
    try {
      URL base = new URL(service.toASCIIString().replaceFirst("/+$", ""));
      if (base.getHost().isEmpty() || base.getPort() == 0 || base.getPort() > 65535) {
        throw new IllegalArgumentException(advice + ", with a port from 1 to 65535");
      }
      return base;
    } catch (MalformedURLException e) {
      throw new IllegalArgumentException(advice, e);
    }
  }
}
