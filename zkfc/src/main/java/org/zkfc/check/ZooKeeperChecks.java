package org.zkfc.check;

import java.io.IOException;
import java.io.InterruptedIOException;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.Values;
import org.zkfc.elector.client.ClusterClient;
import org.zkfc.elector.client.ClusterView;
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
      EnsembleCheck.run(settings, findings);
      return checkZnodes(trial);
    } catch (IOException e) {
      findings.fail(
          SUBJECT,
          e.getMessage()
              + ". Start a quorum of its servers, or correct the addresses and credentials.");
      EnsembleCheck.run(settings, findings);
      return null;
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
