package org.zkfc.hadoop.rpc;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ha.HAServiceProtocol;
import org.apache.hadoop.ha.HAServiceProtocol.HAServiceState;
import org.apache.hadoop.ha.HAServiceStatus;
import org.apache.hadoop.ha.ZKFCProtocol;
import org.apache.hadoop.ha.protocolPB.HAServiceProtocolClientSideTranslatorPB;
import org.apache.hadoop.ha.protocolPB.ZKFCProtocolClientSideTranslatorPB;
import org.jspecify.annotations.Nullable;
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
  public HAServiceStatus status(Duration timeout) throws IOException {
    try (Connection<HAServiceProtocol> connection = daemonAt(node.address())) {
      return connection.ask(HAServiceProtocol::getServiceStatus, timeout);
    }
  }

  /** Null if the daemon does not answer. */
  public @Nullable HAServiceState stateIfKnown(Duration timeout) {
    try {
      return status(timeout).getState();
    } catch (IOException e) {
      return null;
    }
  }

  /** Calls the daemon over a connection of its own. */
  public void tell(Connection.Command<HAServiceProtocol> command, Duration timeout)
      throws IOException {
    try (Connection<HAServiceProtocol> connection = daemonAt(node.address())) {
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

  /** To one of the daemon's ports. */
  Connection<HAServiceProtocol> daemonAt(InetSocketAddress address) {
    return new Connection<>(address, conf, HAServiceProtocolClientSideTranslatorPB::new);
  }

  Connection<HAServiceProtocol> forActivation() {
    return new Connection<>(node.address(), patient, HAServiceProtocolClientSideTranslatorPB::new);
  }
}
