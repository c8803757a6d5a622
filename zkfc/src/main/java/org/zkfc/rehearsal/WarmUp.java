package org.zkfc.rehearsal;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.Appender;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.impl.Log4jLogEvent;
import org.apache.logging.log4j.core.layout.PatternLayout;
import org.apache.logging.log4j.message.SimpleMessage;
import org.zkfc.config.Member;
import org.zkfc.controller.ZKFailoverController;
import org.zkfc.core.turn.StatusReport;

/**
 * Once a sidecar is in the election, runs the code of a failover with no effect on the cluster.
 * That code runs at no other time, and each method that the JVM compiles during a failover adds
 * about 0.15 ms to it.
 */
public final class WarmUp {
  /** The launcher has the JVM compile a method by its twentieth call. */
  private static final int ROUNDS = 32;

  private static final Duration PAUSE = ofMillis(10);
  private static final Duration CALL_LIMIT = ofSeconds(2);
  private static final Duration LOOK_EVERY = ofMillis(500);

  /** A NameNode can take an hour to load. */
  private static final Duration PATIENCE = Duration.ofDays(1);

  private WarmUp() {}

  public static void run(ZKFailoverController controller, Member self) {
    try {
      long began = System.nanoTime();
      do {
        Thread.sleep(LOOK_EVERY.toMillis());
      } while (!inElection(controller) && System.nanoTime() - began < PATIENCE.toNanos());
      Rehearsal.run(self.service().traits().quorum());
      controller.exerciseExitWatch();
      for (int round = 0; round < ROUNDS; round++) {
        controller.exercise();
        self.ownService().exercise(CALL_LIMIT);
        knockInVain();
        formatLogEntry(Duration.ofMinutes(round));
        Thread.sleep(PAUSE.toMillis());
      }
    } catch (IOException e) {
      LogManager.getLogger(WarmUp.class).debug("the warm-up ended early: {}", e.getMessage());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** As at the port of a service that has died: this one is bound, but nothing listens. */
  private static void knockInVain() throws IOException {
    try (Socket deaf = new Socket(Proxy.NO_PROXY);
        Socket caller = new Socket(Proxy.NO_PROXY);
        SocketChannel channel = SocketChannel.open()) {
      deaf.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      channel.setOption(StandardSocketOptions.SO_LINGER, 0);
      for (Socket socket : List.of(caller, channel.socket())) {
        try {
          socket.connect(deaf.getLocalSocketAddress(), (int) CALL_LIMIT.toMillis());
        } catch (ConnectException refused) {
          LogManager.getLogger(WarmUp.class).trace("as expected: {}", refused.toString());
        }
      }
    }
  }

  /** It writes nothing. Log4j makes a new formatter for each minute, hence the age. */
  private static void formatLogEntry(Duration age) {
    LogEvent entry =
        Log4jLogEvent.newBuilder()
            .setLevel(Level.INFO)
            .setMessage(new SimpleMessage("an exercise"))
            .setTimeMillis(System.currentTimeMillis() - age.toMillis())
            .build();
    for (Appender sink :
        LoggerContext.getContext(false).getConfiguration().getAppenders().values()) {
      if (sink.getLayout() instanceof PatternLayout layout) {
        layout.toByteArray(entry);
      }
    }
  }

  private static boolean inElection(ZKFailoverController controller) {
    StatusReport report = controller.controllerStatus().report();
    return report.zookeeper() && report.healthy();
  }
}
