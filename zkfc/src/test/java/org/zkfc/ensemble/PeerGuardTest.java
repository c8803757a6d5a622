package org.zkfc.ensemble;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.security.sasl.SaslException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PeerGuardTest {
  private Socket caller;
  private Socket callee;

  private record Server(List<String> passwords, Roster roster) implements PeerGuard.Host {
    @Override
    public void refused(String address, Roster peer) {}
  }

  private interface Side {
    void run() throws IOException;
  }

  @BeforeEach
  void connect() throws IOException {
    try (ServerSocket port = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      caller = new Socket(port.getInetAddress(), port.getLocalPort());
      callee = port.accept();
    }
  }

  @AfterEach
  void close() throws IOException {
    caller.close();
    callee.close();
  }

  @ParameterizedTest
  @CsvSource({
    "old new, 2, a b c, true",
    "new, 2, a b c, true",
    "new, 2, a b d, true",
    "old, 2, a b c, false",
    "new, 1, a b c, false",
    "new, 3, a b d, false",
    "new, 2, a c b, false",
    "new, 2, x b c, false",
    "new, 2, a b y z, false"
  })
  void bothSidesNeedAPasswordInCommonAndTheirPlaces(
      String passwords, int id, String servers, boolean admitted) throws Exception {
    PeerGuard other = guard(passwords, id, servers);
    CompletableFuture<Boolean> called =
        CompletableFuture.supplyAsync(() -> passes(() -> other.authenticate(caller, "a")));

    assertThat(accepts(callee.getInputStream())).isEqualTo(admitted);
    assertThat(called.get(30, SECONDS)).isEqualTo(admitted);
  }

  @Test
  void aRecordedHandshakeIsOfNoUseWholeOrInPart() throws Exception {
    ByteArrayOutputStream heard = new ByteArrayOutputStream();
    InputStream recorder =
        new FilterInputStream(callee.getInputStream()) {
          @Override
          public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
          }

          @Override
          public int read(byte[] bytes, int from, int length) throws IOException {
            int count = super.read(bytes, from, length);
            heard.write(bytes, from, Math.max(0, count));
            return count;
          }
        };
    var unused =
        CompletableFuture.supplyAsync(
            () -> passes(() -> guard("new", 2, "a b c").authenticate(caller, "a")));
    assertThat(accepts(recorder)).isTrue();

    for (int length = 0; length <= heard.size(); length++) {
      assertThat(accepts(new ByteArrayInputStream(Arrays.copyOf(heard.toByteArray(), length))))
          .isFalse();
    }
  }

  @Test
  void aSilentCallerIsSentAway() throws IOException {
    assertThat(accepts(callee.getInputStream())).isFalse();
  }

  private boolean accepts(InputStream in) {
    return passes(() -> guard("new", 1, "a b c").authenticate(callee, new DataInputStream(in)));
  }

  private static PeerGuard guard(String passwords, int id, String servers) {
    return new PeerGuard(
        new Server(
            List.of(passwords.split(" ", -1)), new Roster(id, List.of(servers.split(" ", -1)))));
  }

  /** A leader survives no other exception. */
  private static boolean passes(Side side) {
    try {
      side.run();
      return true;
    } catch (SaslException refused) {
      return false;
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }
}
