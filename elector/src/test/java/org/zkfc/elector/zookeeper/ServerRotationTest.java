package org.zkfc.elector.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ServerRotationTest {
  @Test
  void theServerOnThisHostComesFirstWhileItListens() throws IOException {
    ServerRotation rotation;
    try (ServerSocket own = new ServerSocket(0, 1000, InetAddress.getLoopbackAddress())) {
      String connect = "one.invalid:2181,two.invalid:2181,127.0.0.1:" + own.getLocalPort();
      rotation = new ServerRotation(Access.servers(connect), true, unresolved -> {});

      await().untilAsserted(() -> assertThat(firstChoices(rotation)).containsOnly("127.0.0.1"));
    }

    assertThat(firstChoices(rotation)).contains("one.invalid", "two.invalid");
  }

  /** After each of three connections. */
  @Test
  void aNewHandleBeginsWithTheServerThatWorkedIfThatIsStillListed() {
    String connect = "127.0.0.1:1,127.0.0.1:2,127.0.0.1:3";
    for (int i = 0; i < 20; i++) {
      ServerRotation former = new ServerRotation(Access.servers(connect), false, names -> {});
      int port = former.next(0).getPort();
      former.onConnected();
      ServerRotation same = new ServerRotation(Access.servers(connect), false, names -> {});
      ServerRotation other = new ServerRotation(Access.servers("127.0.0.1:4"), false, names -> {});

      same.carryOnFrom(former);
      other.carryOnFrom(former);

      assertThat(same.next(0).getPort()).isEqualTo(port);
      assertThat(other.next(0).getPort()).isEqualTo(4);
    }
  }

  private static List<String> firstChoices(ServerRotation rotation) {
    return Stream.generate(
            () -> {
              rotation.onConnected();
              return rotation.next(0).getHostString();
            })
        .limit(3)
        .toList();
  }
}
