package org.zkfc.status;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.zkfc.config.TlsFiles.identity;
import static org.zkfc.config.TlsFiles.trusting;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.SSLSocketFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.zkfc.config.Member;
import org.zkfc.config.StatusTls;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.health.Role;

/** The client connects to a number, and must still hold the certificate to the name. */
class StatusTlsTest {
  private static final String PASSWORD = "hunter2";
  private static final StatusReport REPORT = Fixtures.report(Role.ACTIVE, true, true, "why");

  @TempDir static Path folder;

  private final List<Integer> clientPorts = new CopyOnWriteArrayList<>();
  private HttpsServer server;

  @BeforeAll
  static void makeKeys() throws Exception {
    makeKey("named", "dns:localhost");
    makeKey("numbered", "ip:127.0.0.1");
  }

  /** Makes {@code NAME.p12}, the same as {@code NAME.pem}, and the certificate as {@code NAME}. */
  private static void makeKey(String name, String subject) throws Exception {
    String options =
        "-J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 -genkeypair -keyalg EC -dname CN=x -alias x"
            + " -keystore %s.p12 -storepass %s -ext san=%s".formatted(name, PASSWORD, subject);
    ProcessBuilder keytool = new ProcessBuilder(System.getProperty("java.home") + "/bin/keytool");
    keytool.command().addAll(List.of(options.split(" ")));
    assertThat(keytool.directory(folder.toFile()).start().waitFor(60, SECONDS)).isTrue();
    char[] password = PASSWORD.toCharArray();
    KeyStore store = KeyStore.getInstance(folder.resolve(name + ".p12").toFile(), password);
    String certificate = pem("CERTIFICATE", store.getCertificate("x").getEncoded());
    String key = pem("PRIVATE KEY", store.getKey("x", password).getEncoded());
    Files.writeString(folder.resolve(name), certificate);
    Files.writeString(folder.resolve(name + ".pem"), key + certificate);
  }

  private static String pem(String label, byte[] content) {
    return "-----BEGIN %s-----\n%s\n-----END %1$s-----\n"
        .formatted(label, Base64.getMimeEncoder().encodeToString(content));
  }

  private void serve(String keyFile, String password) throws IOException {
    // Loading that class sets the limits that the JDK reads for its first server.
    StatusServer.bind(InetSocketAddress.createUnresolved("127.0.0.1", 0), null).close();
    server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(identity(folder.resolve(keyFile), password)));
    server.createContext(
        "/status",
        exchange -> {
          try (exchange) {
            exchange.getRequestBody().readAllBytes();
            clientPorts.add(exchange.getRemoteAddress().getPort());
            byte[] body = Wire.JSON.toJson(REPORT).getBytes(StandardCharsets.UTF_8);
            exchange.getResponseHeaders().set(Wire.CLUSTER_HEADER, "orders");
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
          }
        });
    server.start();
  }

  @AfterEach
  void stop() {
    if (server != null) {
      server.stop(0);
    }
  }

  private StatusReport ask(String host, SSLSocketFactory trust) throws IOException {
    var address = InetSocketAddress.createUnresolved(host, server.getAddress().getPort());
    StatusTls tls = new StatusTls(trust, null);
    Member member = new Member("orders", "a", address, address, null, 1, null, null, tls);
    return PeerClient.ask(member, false, Duration.ofSeconds(30));
  }

  @Test
  void aCertificateForTheNameIsAcceptedAndItsConnectionReused() throws IOException {
    serve("named.p12", PASSWORD);
    SSLSocketFactory trust = trusting(folder.resolve("named"));

    assertThat(ask("localhost", trust)).isEqualTo(REPORT);
    assertThat(ask("localhost", trust)).isEqualTo(REPORT);
    assertThat(clientPorts).hasSize(2).containsOnly(clientPorts.get(0));
    assertThatThrownBy(() -> ask("127.0.0.1", trust)).hasMessageContaining("TLS failed");
  }

  @Test
  void aCertificateForTheAddressDoesNotPassForTheName() throws IOException {
    serve("numbered.pem", "");
    SSLSocketFactory trust = trusting(folder.resolve("numbered"));

    assertThat(ask("127.0.0.1", trust)).isEqualTo(REPORT);
    assertThatThrownBy(() -> ask("localhost", trust))
        .hasMessageContainingAll("TLS failed", "matching localhost");
  }

  @Test
  void anotherAuthorityIsRefused() throws IOException {
    serve("named.p12", PASSWORD);

    assertThatThrownBy(() -> ask("localhost", trusting(folder.resolve("numbered"))))
        .hasMessageContainingAll("TLS failed", "status.tls.ca");
    assertThatThrownBy(() -> ask("localhost", null)).hasMessageContaining("TLS failed");
  }

  @Test
  void aWrongFileIsNamedWithItsFix() throws IOException {
    Path keyless = Files.copy(folder.resolve("named"), folder.resolve("keyless.pem"));

    assertThatThrownBy(() -> identity(keyless, "")).hasMessageContaining("PKCS #8 key");
    assertThatThrownBy(() -> identity(folder.resolve("named.p12"), "letmein"))
        .hasMessageContaining("password was incorrect")
        .hasMessageNotContaining("letmein");
    assertThatThrownBy(() -> trusting(folder.resolve("named.p12"))).hasMessageContaining("as PEM");
    assertThatThrownBy(() -> trusting(folder.resolve("typo"))).hasMessageContaining("typo is no");
  }
}
