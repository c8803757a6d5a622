package org.zkfc.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.apache.spark.SecurityManager;
import org.apache.spark.SparkConf;
import org.apache.spark.deploy.DeployMessages.RegisterWorker;
import org.apache.spark.deploy.master.MasterMessages;
import org.apache.spark.rpc.RpcAddress;
import org.apache.spark.rpc.RpcEndpointRef;
import org.apache.spark.rpc.RpcEnv;
import org.junit.jupiter.api.Test;
import org.zkfc.rig.Ports;
import org.zkfc.spark.MasterHost.Item;
import org.zkfc.spark.SparkCluster.Mode;
import scala.Option;
import scala.collection.immutable.HashMap;
import scala.reflect.ClassTag;

class RecoveryIT {
  @Test
  void aDeadWorkerIsWaitedOutWhileTheDeposedMasterPersistsNothing() throws Exception {
    SparkConf conf = new SparkConf();
    SecurityManager security = new SecurityManager(conf, Option.empty(), null);
    RpcEnv rpc = RpcEnv.create("test", Ports.HOST, 0, conf, security, true);
    try (SparkCluster cluster = new SparkCluster("RecoveryIT", Mode.ZKFC_ON_FILES)) {
      cluster.set("spark.deploy.recoveryTimeout", "15s");
      cluster.start("election.lease = 6s", "health.timeout = 1m", "transition.timeout = 10s");
      MasterHost old = cluster.awaitSteady();
      MasterHost next = cluster.other(old);
      RpcEndpointRef master = rpc.setupEndpointRef(new RpcAddress(Ports.HOST, next.port), "Master");
      String worker = old.view().workers().get(0).id();
      Path stored = cluster.stateFolder().resolve("worker_" + worker);

      // On waking, the old Master finds the worker's connection closed, and would unpersist it.
      old.freeze();
      cluster.worker.kill();
      SparkCluster.await("progress").until(() -> next.status("reason").contains("1 of 1 workers"));
      String epoch = next.status("epoch");
      old.thaw();
      assertThat(old.service().awaitExit()).isEqualTo(75);
      assertThat(stored).exists();

      registerAgain(master, worker);
      assertThat(next.view().workers()).containsExactly(new Item(worker, "UNKNOWN"));
      assertThat(next.service().log())
          .contains("registered before it reported")
          .doesNotContain("RegisteredWorker(");

      cluster.set("spark.zkfc.prot", 1);
      cluster.startMaster(old);

      SparkCluster.await("the end of the recovery")
          .until(() -> next.status("state").equals("active") || !next.service().isAlive());
      assertThat(next.view().status()).isEqualTo("ALIVE");
      assertThat(next.status("epoch")).isEqualTo(epoch);
      assertThat(stored).doesNotExist();

      assertThat(old.service().awaitExit()).isEqualTo(1);
      assertThat(old.service().log()).contains("spark.zkfc.prot is unknown");
    } finally {
      rpc.shutdown();
    }
  }

  /** What a worker sends when it loses its Master. It does not say what the worker runs. */
  private static void registerAgain(RpcEndpointRef master, String worker) {
    master.send(
        new RegisterWorker(
            worker, Ports.HOST, 1, master, 1, 1024, "", master.address(), new HashMap<>()));
    // The answer to a later message shows that the Master has handled this one.
    master.askSync(MasterMessages.BoundPortsRequest$.MODULE$, ClassTag.AnyRef());
  }
}
