package org.zkfc.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.zkfc.health.Activation;
import org.zkfc.health.HAService;
import org.zkfc.health.HAService.TakesGrants;
import org.zkfc.health.LockedOutException;
import org.zkfc.health.Position;
import org.zkfc.health.ReplicationLink;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceRefusedException;
import org.zkfc.health.ServiceStatus;
import org.zkfc.health.Upstream;

@Timeout(60)
class HttpServiceTest {
  private static final Duration LONG = Duration.ofMinutes(2);
  private static final String STANDBY =
      "{\"state\":\"standby\",\"healthy\":true,\"instance\":\"i1\",\"epoch\":4}";

  private ScriptedServer server;
  private HAService service;

  @BeforeEach
  void start() throws IOException {
    server = new ScriptedServer();
    URI prefixed = URI.create(server.uri() + "/orders/");
    service = new HttpKind().open("c", "a", prefixed, Map.of("service.token", "s3cret"));
  }

  @AfterEach
  void stop() throws IOException {
    server.close();
  }

  private static String standbyWith(String fields) {
    return STANDBY.replace("}", "," + fields.replace('\'', '"') + "}");
  }

  private void stepDown() throws IOException {
    service.transitionToStandby(5, null, LONG);
  }

  @Test
  void optionalFieldsHaveDefaults() throws IOException {
    server.reply(200, standbyWith("'clock':null,'unknown':[1]"));
    assertThat(service.status(LONG))
        .isEqualTo(new ServiceStatus(Role.STANDBY, true, true, "i1", 4, null, null, ""));
  }

  @Test
  void readsEveryField() throws IOException {
    server.reply(
        200,
        standbyWith(
            "'state':'recovering','ready':false,'dataEpoch':3,'position':9007199254740993,"
                + "'clock':-7,'reason':'log 2\\n\\u001bof 9'"));
    Position position = new Position(3, 9007199254740993L);
    assertThat(service.status(LONG))
        .isEqualTo(
            new ServiceStatus(Role.RECOVERING, true, false, "i1", 4, position, -7L, "log 2 of 9"));
  }

  @Test
  void sendsTheCallsOfTheProtocol() throws IOException {
    server.reply(200, STANDBY);
    service.prepareActivation(LONG).transitionToActive(5, OptionalLong.of(900), LONG);
    service.ability(TakesGrants.class).orElseThrow().grant(5, "i1", 1200, LONG);
    service.transitionToStandby(6, null, LONG);
    service.transitionToStandby(6, new Upstream("b", URI.create("http://b:1")), LONG);

    assertThat(server.requests)
        .allSatisfy(request -> assertThat(request.head()).contains("Authorization: Bearer s3cret"))
        .extracting(r -> r.head().get(0).replace("HTTP/1.1", "") + r.body().replace('"', '\''))
        .containsExactly(
            "GET /orders/ha/status ",
            "POST /orders/ha/active {'epoch':5,'instance':'i1','until':900}",
            "POST /orders/ha/lease {'epoch':5,'instance':'i1','until':1200}",
            "POST /orders/ha/standby {'epoch':6,'follow':null}",
            "POST /orders/ha/standby {'epoch':6,'follow':{'id':'b','service':'http://b:1'}}");
  }

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '`',
      value = {
        "'state':'leader', state",
        "'healthy':'true', healthy",
        "'ready':0, ready",
        "'instance':'', instance",
        "'instance':'a\\nb', instance",
        "'epoch':null, epoch",
        "'epoch':-1, epoch",
        "'epoch':1.5, epoch",
        "'epoch':1e999999999, epoch",
        "'epoch':9223372036854775807, epoch",
        "'position':3, dataEpoch",
        "'dataEpoch':3, position",
        "'clock':'now', clock",
        "'reason':{}, reason",
        "'link':true, link",
        "'link':{'upstream':'b'}, up"
      })
  void aWrongFieldIsNamed(String field, String name) {
    server.reply(200, standbyWith(field));
    assertThatThrownBy(() -> service.status(LONG))
        .isInstanceOf(ServiceRefusedException.class)
        .hasMessageContaining('"' + name + "\" must be");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "null", "[]", "<html>\n</html>", "{state:standby}", STANDBY + "x"})
  void aBodyThatIsNoJsonObjectIsRefused(String body) {
    server.reply(200, body);
    assertThatThrownBy(() -> service.status(LONG))
        .isInstanceOf(ServiceRefusedException.class)
        .hasMessageContaining("must be a JSON object")
        .hasMessageNotContaining("\n");
  }

  @Test
  void deepNestingIsRefusedInOneShortLine() {
    server.reply(200, "{\"a\":" + "[".repeat(60_000));
    assertThatThrownBy(() -> service.status(LONG))
        .isInstanceOf(ServiceRefusedException.class)
        .message()
        .hasSizeLessThan(500);
  }

  @Test
  void anEndlessReplyIsRefused() {
    server.script =
        socket -> {
          ScriptedServer.write(socket, "HTTP/1.1 200 OK\r\n\r\n");
          while (!socket.isClosed()) {
            ScriptedServer.write(socket, " ".repeat(4096));
          }
        };
    assertThatThrownBy(() -> service.status(LONG))
        .isInstanceOf(ServiceRefusedException.class)
        .hasMessageContaining("limit of 65536 bytes");
  }

  @Test
  void anotherProtocolIsRefused() {
    server.script =
        socket -> {
          ScriptedServer.write(socket, "-ERR unknown command 'GET'\r\n");
          socket.close();
        };
    assertThatThrownBy(() -> service.status(LONG))
        .isInstanceOf(ServiceRefusedException.class)
        .hasMessageContaining("not HTTP");
  }

  @ParameterizedTest
  @ValueSource(ints = {409, 500})
  void aRefusalCarriesTheReasonButNeverTheToken(int code) {
    server.reply(code, "{\"reason\":\"disk\\nfull s3cret\"}");
    assertThatThrownBy(this::stepDown)
        .isInstanceOf(ServiceRefusedException.class)
        .hasMessageEndingWith("answered " + code + ": disk full (token)");
  }

  @ParameterizedTest
  @CsvSource({"401, service.token", "403, answered 403", "429, too many requests"})
  void aServiceThatTurnsTheSidecarAwayIsAlive(int code, String words) {
    server.reply(code, "");
    assertThatThrownBy(this::stepDown)
        .isInstanceOf(LockedOutException.class)
        .hasMessageContaining(words);
    assertThatThrownBy(() -> service.poll(LONG))
        .isInstanceOf(LockedOutException.class)
        .hasMessageContaining(words);
  }

  @Test
  void onlyAStandbyHasALink() throws IOException {
    String link = "'link':{'upstream':'b','up':false,'reason':'bad login s3cret'}";
    server.reply(200, standbyWith(link));
    assertThat(service.status(LONG).link())
        .isEqualTo(new ReplicationLink("b", false, "bad login (token)"));
    server.reply(200, standbyWith(link + ",'state':'active'"));
    assertThat(service.status(LONG).link()).isNull();
  }

  @Test
  void keptConnectionsThatHangDoNotMakeTheServiceLookHung() throws Exception {
    Set<Socket> kept = keepConnections(3);
    answerAllBut(kept);

    assertThat(service.poll(Duration.ofSeconds(20)).healthy()).isTrue();
    service.ability(TakesGrants.class).orElseThrow().grant(5, "i1", 1200, Duration.ofSeconds(20));
  }

  @Test
  void aGrantThatTimedOutIsNotRepeatedOnAnotherKeptConnection() throws Exception {
    answerAllBut(keepConnections(3));

    assertThatThrownBy(
            () ->
                service
                    .ability(TakesGrants.class)
                    .orElseThrow()
                    .grant(5, "i1", 1200, Duration.ofMillis(200)))
        .isInstanceOf(SocketTimeoutException.class);
    service.ability(TakesGrants.class).orElseThrow().grant(5, "i1", 1200, Duration.ofSeconds(20));
  }

  @Test
  void aSlowAnswerCountsThoughTheSecondTryIsTurnedAway() throws IOException {
    server.reply(429, "");
    ScriptedServer.Script turnAway = server.script;
    server.reply(200, STANDBY);
    ScriptedServer.Script answer = server.script;
    CountDownLatch turnedAway = new CountDownLatch(1);
    server.script =
        socket -> {
          if (server.requests.size() == 1) {
            turnedAway.await();
            Thread.sleep(100);
            answer.answer(socket);
          } else {
            turnAway.answer(socket);
            turnedAway.countDown();
          }
        };
    assertThat(service.status(LONG).healthy()).isTrue();
  }

  /** Calls that overlap leave one idle connection each. */
  private Set<Socket> keepConnections(int count) throws Exception {
    Set<Socket> kept = ConcurrentHashMap.newKeySet();
    CountDownLatch arrived = new CountDownLatch(count);
    server.reply(200, STANDBY);
    ScriptedServer.Script answer = server.script;
    server.script =
        socket -> {
          kept.add(socket);
          arrived.countDown();
          arrived.await();
          answer.answer(socket);
        };
    Callable<Boolean> call =
        () -> {
          stepDown();
          return true;
        };
    ExecutorService callers = Executors.newCachedThreadPool();
    callers.invokeAll(Collections.nCopies(count, call));
    callers.shutdown();
    return kept;
  }

  private void answerAllBut(Set<Socket> hung) {
    server.reply(200, STANDBY);
    ScriptedServer.Script answer = server.script;
    server.script =
        socket -> {
          if (!hung.contains(socket)) {
            answer.answer(socket);
          }
        };
  }

  @ParameterizedTest
  @CsvSource({"202, 0", "502, 9", "503, 9", "504, 9", "504, 70000"})
  void someCodesLeaveTheOutcomeUnknown(int code, int length) {
    server.reply(code, "x".repeat(length));
    assertThatThrownBy(this::stepDown)
        .isInstanceOf(IOException.class)
        .isNotInstanceOf(ServiceRefusedException.class)
        .hasMessageContaining("answered " + code);
  }

  @Test
  void aRedirectIsNotFollowed() {
    String redirect = "HTTP/1.1 307 X\r\nContent-Length: 0\r\nLocation: " + server.uri();
    server.script = socket -> ScriptedServer.write(socket, redirect + "/x\r\n\r\n");
    assertThatThrownBy(() -> service.status(LONG)).hasMessageContaining("redirects");
    assertThat(server.requests).hasSize(1);
  }

  @Test
  void aPostWhoseConnectionBreaksIsUnknownAndNotSentAgain() throws IOException {
    server.reply(200, STANDBY);
    service.status(LONG);
    server.script = Socket::close;
    assertThatThrownBy(this::stepDown)
        .isInstanceOf(IOException.class)
        .isNotInstanceOf(ServiceRefusedException.class);
    assertThat(server.requests).hasSize(2);
  }

  @Test
  void aReplyThatIsCutShortIsUnknown() {
    server.script =
        socket -> {
          ScriptedServer.write(socket, "HTTP/1.1 200 OK\r\nContent-Length: 50\r\n\r\n{");
          socket.close();
        };
    assertThatThrownBy(() -> service.status(LONG))
        .isInstanceOf(IOException.class)
        .isNotInstanceOf(ServiceRefusedException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"X-Slow: ", "Content-Length: 60000\r\n\r\n", "\r\n"})
  void theDeadlineEndsAReplyThatTrickles(String start) throws InterruptedException {
    CountDownLatch hungUp = new CountDownLatch(1);
    server.script =
        socket -> {
          try {
            ScriptedServer.write(socket, "HTTP/1.1 200 OK\r\n" + start);
            while (!socket.isClosed()) {
              ScriptedServer.write(socket, "x");
              Thread.sleep(20);
            }
          } finally {
            hungUp.countDown();
          }
        };
    assertThatThrownBy(() -> service.status(Duration.ofMillis(700)))
        .isInstanceOf(SocketTimeoutException.class)
        .hasMessageContaining("no answer in 700 ms");
    // The JDK drains a body of known length in the background, to use the connection again.
    if (!server.requests.isEmpty() && !start.startsWith("Content-Length")) {
      assertThat(hungUp.await(30, TimeUnit.SECONDS)).as("the connection is closed").isTrue();
    }
  }

  @Test
  void aClosedActivationSendsNothing() throws IOException {
    server.reply(200, STANDBY);
    Activation activation = service.prepareActivation(LONG);
    activation.close();
    assertThatThrownBy(() -> activation.transitionToActive(5, OptionalLong.empty(), LONG))
        .hasMessageContaining("not sent");
    assertThat(server.requests).hasSize(1);
  }

  @Test
  void closingEndsAnActivationInFlightWithAnUnknownOutcome() throws IOException {
    server.reply(200, STANDBY);
    Activation activation = service.prepareActivation(LONG);
    server.script = socket -> {};
    FutureTask<Void> call =
        new FutureTask<>(
            () -> {
              activation.transitionToActive(5, OptionalLong.empty(), LONG);
              return null;
            });
    new Thread(call).start();
    await().until(() -> server.requests.size() == 2);
    activation.close();
    assertThatThrownBy(call::get)
        .cause()
        .isNotInstanceOf(ServiceRefusedException.class)
        .hasMessageContaining("cancelled");
  }
}
