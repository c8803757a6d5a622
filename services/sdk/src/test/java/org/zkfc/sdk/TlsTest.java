package org.zkfc.sdk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.zkfc.health.HAService;
import org.zkfc.http.HttpKind;

@Timeout(120)
class TlsTest {
  private static final Duration LONG = Duration.ofSeconds(30);
  private static final char[] PASSWORD = "changeit".toCharArray();
  private static Path keys;
  private static Path certificate;

  @BeforeAll
  static void makeKeys(@TempDir Path folder) throws Exception {
    keys = folder.resolve("keys.p12");
    certificate = makeKey(keys);
  }

  /** Returns its certificate's file. */
  private static Path makeKey(Path store) throws Exception {
    Path folder = store.getParent();
    List<String> command = new ArrayList<>();
    command.add(System.getProperty("java.home") + "/bin/keytool");
    String options =
        "-J-XX:TieredStopAtLevel=1 -genkeypair -keyalg EC -dname CN=a -ext san=ip:127.0.0.1"
            + " -storepass changeit -keystore keys.p12";
    command.addAll(List.of(options.split(" ")));
    assertThat(new ProcessBuilder(command).directory(folder.toFile()).start().waitFor()).isZero();
    byte[] der =
        KeyStore.getInstance(store.toFile(), PASSWORD).getCertificate("mykey").getEncoded();
    return Files.writeString(
        folder.resolve("ca.pem"),
        "-----BEGIN CERTIFICATE-----\n"
            + Base64.getMimeEncoder().encodeToString(der)
            + "\n-----END CERTIFICATE-----\n");
  }

  private static HAService client(String origin, int port, Map<String, String> settings) {
    return new HttpKind().open("orders", "a", URI.create(origin + ":" + port), settings);
  }

  @Test
  void onlyATrustedCertificateForTheRightHostIsAccepted() throws Exception {
    try (var endpoint = ControlEndpoint.builder(new Puppet(), 0).tls(keys, PASSWORD).start()) {
      int port = endpoint.address().getPort();
      Map<String, String> trusting = Map.of("service.tls.ca", Files.readString(certificate));
      HAService client = client("https://127.0.0.1", port, trusting);
      client.transitionToStandby(9, null, LONG);
      assertThat(client.status(LONG).epoch()).isEqualTo(9);

      assertThatIOException()
          .isThrownBy(() -> client("https://127.0.0.1", port, Map.of()).status(LONG))
          .withMessageContaining("service.tls.ca");
      assertThatIOException()
          .isThrownBy(() -> client("https://localhost", port, trusting).status(LONG))
          .withMessageContaining("must name this host");
    }
  }

  @Test
  void aKeyStoreThatIsReplacedIsPresentedWithNoRestart(@TempDir Path folder) throws Exception {
    Path renewed = folder.resolve("keys.p12");
    Map<String, String> trusting = Map.of("service.tls.ca", Files.readString(makeKey(renewed)));
    Path served = Files.copy(keys, folder.resolve("served.p12"));
    try (var endpoint = ControlEndpoint.builder(new Puppet(), 0).tls(served, PASSWORD).start()) {
      HAService client = client("https://127.0.0.1", endpoint.address().getPort(), trusting);
      assertThatIOException().isThrownBy(() -> client.status(LONG));

      Files.write(served, Files.readAllBytes(renewed));

      await().atMost(LONG).ignoreExceptions().until(() -> client.status(LONG).healthy());
    }
  }

  @Test
  void wrongFilesAreNamed() {
    var builder = ControlEndpoint.builder(new Puppet(), 0);
    assertThatIOException()
        .isThrownBy(() -> builder.tls(keys, "guess".toCharArray()))
        .withMessageContainingAll("keys.p12", "password");
    assertThatIOException()
        .isThrownBy(() -> builder.tls(certificate, PASSWORD))
        .withMessageContaining("PKCS #12");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> client("https://127.0.0.1", 1, Map.of("service.tls.ca", keys.toString())))
        .withMessageContaining("PEM");
  }
}
