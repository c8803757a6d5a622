package org.zkfc.check;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.zkfc.admin.Inquiry;
import org.zkfc.config.Addresses;
import org.zkfc.config.Values;
import org.zkfc.elector.client.ClusterClient;
import org.zkfc.elector.client.ClusterView;
import org.zkfc.elector.zookeeper.Access;
import org.zkfc.elector.zookeeper.AccessTrial;
import org.zkfc.elector.zookeeper.ZooKeeperSettings;

/** Checks the ensemble, the ACLs and the cluster's state. */
final class ZooKeeperChecks {
  private static final String SUBJECT = "zookeeper";
  private static final String ACLS = "znodes";

  private final ZooKeeperSettings settings;
  private final Findings findings;

  ZooKeeperChecks(ZooKeeperSettings settings, Findings findings) {
    this.settings = settings;
    this.findings = findings;
  }

  /** Returns the znodes, or null if they cannot be read. */
  @Nullable ClusterView run() throws InterruptedException, InterruptedIOException {
    try (AccessTrial trial = new AccessTrial(settings, Preflight.PATIENCE)) {
      findings.ok(
          SUBJECT,
          "%s grants a session of %s"
              .formatted(settings.connect(), Values.text(trial.sessionTimeout())));
      knockOnEachServer();
      return checkZnodes(trial);
    } catch (IOException e) {
      findings.fail(
          SUBJECT,
          e.getMessage()
              + ". Start a quorum of its servers, or correct the addresses and credentials.");
      return null;
    }
  }

  private void knockOnEachServer() throws InterruptedIOException {
    List<InetSocketAddress> servers = Access.servers(settings.connect());
    List<Inquiry<Boolean>> knocks = new ArrayList<>();
    servers.forEach(server -> knocks.add(new Inquiry<>(() -> knock(server))));
    for (int i = 0; i < servers.size(); i++) {
      if (knocks.get(i).answer() == null) {
        findings.warn(
            SUBJECT,
            "%s cannot be reached (%s). Start it, or correct its address."
                .formatted(Addresses.text(servers.get(i)), knocks.get(i).failure()));
      }
    }
  }

  private static boolean knock(InetSocketAddress server) throws IOException {
    try (Socket socket = new Socket()) {
      socket.connect(
          new InetSocketAddress(server.getHostString(), server.getPort()),
          (int) Preflight.PATIENCE.toMillis());
      return true;
    }
  }

  private @Nullable ClusterView checkZnodes(AccessTrial trial)
      throws InterruptedException, InterruptedIOException {
    try (ClusterClient cluster = ClusterClient.open(settings)) {
      report(trial.run());
      ClusterView view = cluster.view();
      if (view.control().paused()) {
        findings.warn("cluster", "it is paused, so nothing fails over. Run haadmin -resume.");
      }
      return view;
    } catch (IOException e) {
      findings.fail(ACLS, String.valueOf(e.getMessage()));
      return null;
    }
  }

  private void report(AccessTrial.Result access) {
    String base = settings.layout().base();
    String usable = base + (access.exist() ? " can be read and written" : " can be created");
    if (access.createsOpen() && (!access.exist() || !access.open().isEmpty())) {
      findings.warn(
          ACLS,
          usable
              + ", by anyone who reaches ZooKeeper. To make it private, set zookeeper.auth and no"
              + " zookeeper.acl, or for Hadoop its own keys (docs/hadoop.md).");
    } else if (access.open().isEmpty()) {
      findings.ok(ACLS, usable + ", and is closed to clients with no credentials");
    } else {
      findings.fail(
          ACLS,
          "anyone may change %s, though the configuration asks for private znodes. Run setAcl -R on %s in zkCli.sh."
              .formatted(String.join(", ", access.open()), base));
    }
  }
}
