package org.zkfc.hadoop.rpc;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.time.Duration;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ha.HAServiceProtocol;
import org.apache.hadoop.ha.ZKFCProtocol;
import org.apache.hadoop.ha.protocolPB.HAServiceProtocolClientSideTranslatorPB;
import org.apache.hadoop.ha.protocolPB.ZKFCProtocolClientSideTranslatorPB;
import org.zkfc.hadoop.config.Node;

/** Opens connections to one node and to its controller. Nothing is retried. */
public final class Dialer {
  private static final int MAX_REPLY_BYTES = 1024 * 1024;

  /** An activation waits for a write to ZooKeeper, which stalls while that elects a leader. */
  private static final int ACTIVATION_IDLE_MILLIS = 60_000;

  private final Node node;
  private final Configuration conf;
  private final Configuration patient;

  public Dialer(Node node) {
    this.node = node;
    conf = new Configuration(node.conf());
    conf.setInt("ipc.client.connect.max.retries", 0);
    conf.setInt("ipc.client.connect.max.retries.on.timeouts", 0);
    conf.setInt("ipc.client.connect.max.retries.on.sasl", 0);
    conf.setInt("ipc.maximum.response.length", MAX_REPLY_BYTES);
    patient = new Configuration(conf);
    patient.setInt("ipc.client.connection.maxidletime", ACTIVATION_IDLE_MILLIS);
  }

  /** Asks the daemon over a connection of its own. */
  public <R> R ask(Connection.Query<HAServiceProtocol, R> query, Duration timeout)
      throws IOException {
    try (Connection<HAServiceProtocol> connection = service(conf)) {
      return connection.ask(query, timeout);
    }
  }

  /** Calls the daemon over a connection of its own. */
  public void tell(Connection.Command<HAServiceProtocol> command, Duration timeout)
      throws IOException {
    try (Connection<HAServiceProtocol> connection = service(conf)) {
      connection.tell(command, timeout);
    }
  }

  /** Calls a NameNode's controller, stock or ours, over a connection of its own. */
  public void tellController(Connection.Command<ZKFCProtocol> command, Duration timeout)
      throws IOException {
    try (Connection<ZKFCProtocol> connection =
        new Connection<>(
            requireNonNull(node.controller()), conf, ZKFCProtocolClientSideTranslatorPB::new)) {
      connection.tell(command, timeout);
    }
  }

  Connection<HAServiceProtocol> forHealth() {
    return new Connection<>(
        node.healthAddress(), conf, HAServiceProtocolClientSideTranslatorPB::new);
  }

  Connection<HAServiceProtocol> asClient() {
    return new Connection<>(
        node.clientAddress(), conf, HAServiceProtocolClientSideTranslatorPB::new);
  }

  Connection<HAServiceProtocol> forActivation() {
    return service(patient);
  }

  private Connection<HAServiceProtocol> service(Configuration settings) {
    return new Connection<>(node.address(), settings, HAServiceProtocolClientSideTranslatorPB::new);
  }
}
