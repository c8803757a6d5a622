package org.zkfc.status;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.zkfc.status.Fixtures.member;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.zkfc.health.Role;
import org.zkfc.plumbing.HttpCall;

class PeerClientTest {
  private static final Duration PATIENCE = Duration.ofSeconds(20);
  private static final String OK = "HTTP/1.1 200 OK\r\nZkfc-Cluster: orders\r\n";

  private ServerSocket listener;
  private Thread peer;

  @BeforeEach
  void listen() throws IOException {
    listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
  }

  @AfterEach
  void close() throws IOException {
    listener.close();
  }

  /** Sends the start, then one byte every 20 ms, until the client hangs up. */
  private void answer(String start) {
    peer =
        new Thread(
            () -> {
              try (Socket socket = listener.accept()) {
                OutputStream out = socket.getOutputStream();
                out.write(start.getBytes(UTF_8));
                for (int i = 0; i < 5000; i++) {
                  Thread.sleep(20);
                  out.write(' ');
                }
              } catch (IOException | InterruptedException hungUp) {
                Thread.currentThread().interrupt();
              }
            });
    peer.setDaemon(true);
    peer.start();
  }

  private void answerWithBody(String body) {
    answer(OK + "Connection: close\r\nContent-Length: " + body.length() + "\r\n\r\n" + body);
  }

  private void assertRefused(Duration timeout, String message) {
    int port = listener.getLocalPort();
    assertThatThrownBy(() -> PeerClient.ask(member("orders", "a", port), false, timeout))
        .isInstanceOf(IOException.class)
        .hasMessageStartingWith("127.0.0.1:" + port + ": ")
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        OK + "X: y",
        OK + "Connection: close\r\nContent-Length: 60000\r\n\r\n",
        OK + "\r\n"
      })
  void aTricklingAnswerEndsAtTheDeadlineAndItsConnectionIsClosed(String start) {
    answer(start);

    assertRefused(Duration.ofMillis(300), "no answer within 300 ms");
    await().atMost(PATIENCE).untilAsserted(() -> assertThat(peer.isAlive()).isFalse());
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "null", "[]", "{\"id\":\"a\"}", "<html>"})
  void refusesWhatIsNoReport(String body) {
    answerWithBody(body);

    assertRefused(PATIENCE, "not a status report");
  }

  @Test
  void refusesARoleThatItDoesNotKnow() {
    String report = Wire.JSON.toJson(Fixtures.report(Role.ACTIVE, true, true, "why"));
    answerWithBody(report.replace("\"ACTIVE\"", "\"LEADER\""));

    assertRefused(PATIENCE, "not a status report");
  }

  @Test
  void refusesAnAnswerPastTheLimit() {
    answerWithBody(" ".repeat(HttpCall.MAX_REPLY_BYTES + 1));

    assertRefused(PATIENCE, "longer than 65536 bytes");
  }

  @Test
  void followsNoRedirect() {
    answer(OK.replace("200 OK", "302 Found") + "Location: /x\r\nContent-Length: 0\r\n\r\n");

    assertRefused(PATIENCE, "HTTP 302");
  }

  @Test
  void tellsAnotherProgramFromASidecar() {
    answer("HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n");

    assertRefused(PATIENCE, "not a zkfc status server");
  }

  @Test
  void namesTheAddressThatRefused() throws IOException {
    listener.close();

    assertRefused(PATIENCE, "refused");
  }
}
