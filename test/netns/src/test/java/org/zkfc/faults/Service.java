package org.zkfc.faults;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.zkfc.faults.Network.Node;
import org.zkfc.faults.history.Look;
import org.zkfc.faults.history.Promotion;
import org.zkfc.rig.Await;
import org.zkfc.rig.Command;

/** A kind of service, as one cluster runs it. A {@link Setup} names it and lists its faults. */
public interface Service {
  /** One thread's way to one server. After a failure it connects again. */
  interface Client extends AutoCloseable {
    /** Returns the server's term, or nothing if it refused. Without an answer, it throws. */
    Optional<String> write(int value) throws IOException;

    Look.State look() throws IOException;

    @Override
    default void close() {}
  }

  /** Sets a server up to keep its data in this empty folder, and returns what runs it. */
  Command install(Node host, Path data) throws IOException, InterruptedException;

  /** Waits for a server that no sidecar has touched. */
  default Map<String, String> firstSettings(Node host) {
    return awaitRole(host, Look.Role.STANDBY).settings();
  }

  default Look.State awaitRole(Node host, Look.Role role) {
    try (Client client = client(host)) {
      return Await.await("the server of " + host.name())
          .ignoreExceptionsInstanceOf(IOException.class)
          .until(client::look, state -> state.role() == role);
    }
  }

  /** How {@code zkfc} or {@code haadmin} is run beside the server that has this folder. */
  default Command launch(Command program, Path data) {
    return program;
  }

  /** The value of {@code member.ID.service}. */
  String url(Node host);

  /** The lines that it adds to {@code zkfc.properties}. */
  String configuration() throws IOException;

  Client client(Node host);

  /** Whether it acknowledges only what a successor will have too. */
  boolean synchronous();

  /** Whether each write needs two of the servers, and so does a failover. */
  default boolean quorum() {
    return false;
  }

  /** The promotions that its servers recorded, if they do. */
  default List<Promotion> activations() throws IOException {
    return List.of();
  }

  /** What checks of its own have found. */
  default List<String> violations() throws IOException {
    return List.of();
  }
}
