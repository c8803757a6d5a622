package org.zkfc.hadoop;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.apache.hadoop.ha.HAServiceProtocol.HAServiceState.ACTIVE;
import static org.apache.hadoop.ha.HAServiceProtocol.HAServiceState.STANDBY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.zkfc.hadoop.Hadoop.freeAddress;
import static org.zkfc.rig.Ports.HOST;

import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.apache.hadoop.ha.HAServiceProtocol.HAServiceState;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.api.ResourceManagerAdministrationProtocol;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshNodesRequest;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.ZKRMStateStore;
import org.apache.hadoop.yarn.util.Records;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.zkfc.rig.Await;
import org.zkfc.rig.Command;
import org.zkfc.rig.Member;
import org.zkfc.rig.Rig;
import org.zkfc.rig.ZooKeeperProcess;

/** Two ResourceManagers on the ZooKeeper state store, with no fence method. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class YarnIT {
  private static final String RM = "yarn.resourcemanager.";
  private static final String EMBEDDED = RM + "ha.automatic-failover.embedded";
  private static final String CURATOR = RM + "ha.curator-leader-elector.enabled";

  private final Map<String, Object> settings = new LinkedHashMap<>();
  private final Map<String, Member> members = new HashMap<>();
  private final List<ApplicationId> accepted = new ArrayList<>();
  private final YarnConfiguration client = new YarnConfiguration();
  private Rig rig;

  @BeforeAll
  void startWithOneEmbeddedElector() throws Exception {
    rig = new Rig("yarn");
    String quorum = new ZooKeeperProcess(rig).start().connectString();
    settings.put("hadoop.zk.address", quorum);
    settings.put(RM + "zk-address", quorum);
    settings.put("hadoop.zk.timeout-ms", 4000);
    settings.put(RM + "ha.enabled", true);
    settings.put(RM + "cluster-id", "batch");
    settings.put(RM + "ha.rm-ids", "rm1,rm2");
    settings.put(RM + "recovery.enabled", true);
    settings.put(RM + "store.class", ZKRMStateStore.class.getName());
    settings.put("yarn.scheduler.capacity.root.queues", "default");
    settings.put("yarn.scheduler.capacity.root.default.capacity", 100);
    settings.put("yarn.client.failover-sleep-base-ms", 100);
    settings.put("yarn.client.failover-sleep-max-ms", 300);
    settings.put(RM + "nodes.exclude-path", rig.write("excluded", ""));
    for (String id : List.of("rm1", "rm2")) {
      settings.put(RM + "hostname." + id, HOST);
      for (String port : List.of("", "scheduler.", "resource-tracker.", "admin.", "webapp.")) {
        settings.put(RM + port + "address." + id, freeAddress());
      }
      members.put(id, new Member(rig, id));
      settings.put("zkfc.member." + id + ".controller", members.get(id).statusAddress());
    }
    settings.forEach((key, value) -> client.set(key, value.toString()));
    client.setInt("ipc.client.rpc-timeout.ms", 3000);

    startManager("rm1");
    settings.put(EMBEDDED, false);
    settings.put(CURATOR, true);
    startManager("rm2");
    awaitState("rm1", ACTIVE);
    startSidecar("rm2");
    submit();
  }

  @AfterEach
  void everyAcceptedApplicationIsStillKnown() throws Exception {
    submit();
    assertThat(applications())
        .extracting(ApplicationReport::getApplicationId)
        .containsAll(accepted);
  }

  @AfterAll
  void stopCluster() {
    rig.close();
  }

  @Test
  @Order(1)
  void sidecarSucceedsAnEmbeddedElector() throws Exception {
    awaitCandidate("rm2");
    assertThat(members.get("rm2").status("active")).isEqualTo("rm1");

    members.get("rm1").service().kill();

    awaitState("rm2", ACTIVE);
    startManager("rm1");
    startSidecar("rm1");
  }

  @Test
  @Order(2)
  void operatorHandsOver() throws Exception {
    awaitCandidate("rm1");

    haadmin("-failover", "rm2", "rm1");

    assertThat(haadmin("-getServiceState", "rm1")).isEqualTo("active");
    assertThat(state("rm2")).isEqualTo(STANDBY);
  }

  /** The list of hosts is a pipe, which holds the admin server's one thread as a slow DNS would. */
  @Test
  @Order(3)
  void slowAdminCommandDeposesNobody() throws Exception {
    awaitCandidate("rm2");
    int logged = members.get("rm1").service().log().length();
    Path excluded = rig.dir().resolve("excluded");
    Files.delete(excluded);
    rig.run(Command.of("mkfifo", excluded)).output();
    YarnConfiguration patient = new YarnConfiguration(client);
    patient.setInt("ipc.client.rpc-timeout.ms", 120_000);
    var admin = ClientRMProxy.createRMProxy(patient, ResourceManagerAdministrationProtocol.class);
    var refresh = new FutureTask<>(() -> admin.refreshNodes(RefreshNodesRequest.newInstance()));

    try (var pipe = new RandomAccessFile(excluded.toFile(), "rw")) {
      new Thread(refresh).start();
      Await.await("rm2 to stay standby for longer than the health timeout")
          .during(Duration.ofSeconds(13))
          .pollInterval(Duration.ofMillis(500))
          .failFast(() -> state("rm2") == ACTIVE)
          .until(() -> true);
      assertThat(refresh).isNotDone();
      assertThat(members.get("rm1").get("/active").code()).isEqualTo(200);
      pipe.write('\n');
    } finally {
      Files.delete(excluded);
      Files.createFile(excluded);
    }

    refresh.get(1, MINUTES);
    Hadoop.await("rm1 to be healthy", () -> members.get("rm1").status("healthy").equals("true"));
    assertThat(state("rm1")).isEqualTo(ACTIVE);
    assertThat(members.get("rm1").service().log().substring(logged))
        .doesNotContain("Transitioning to standby");
  }

  @Test
  @Order(4)
  void frozenHostIsReplacedAndDemotedWhenItThaws() throws Exception {
    awaitCandidate("rm2");
    members.get("rm1").freeze();

    awaitState("rm2", ACTIVE);

    members.get("rm1").thaw();
    awaitState("rm1", STANDBY);
  }

  @Test
  @Order(5)
  void killedManagerIsReplaced() throws Exception {
    awaitCandidate("rm1");

    members.get("rm2").service().kill();

    awaitState("rm1", ACTIVE);
  }

  private Path folder(String id) throws Exception {
    Map<String, Object> own = new LinkedHashMap<>(settings);
    own.put(RM + "ha.id", id);
    own.put("hadoop.tmp.dir", rig.dir().resolve(id));
    return Hadoop.writeFolder(rig, id, own);
  }

  private void startManager(String id) throws Exception {
    List<String> flags = List.of("--add-opens=java.base/java.lang=ALL-UNNAMED");
    members.get(id).startService(Hadoop.command(rig, folder(id), flags, ResourceManager.class));
  }

  private void startSidecar(String id) throws Exception {
    members.get(id).startSidecar(Command.zkfc("--config", folder(id)));
  }

  private String haadmin(Object... arguments) throws Exception {
    return rig.run(Command.haadmin("--config", folder("rm1"), "-yarn").plus(arguments)).output();
  }

  private HAServiceState state(String id) {
    return Hadoop.status(client.get(RM + "admin.address." + id), client).getState();
  }

  private void awaitState(String id, HAServiceState state) {
    Hadoop.await(id + " to be " + state, () -> state(id) == state);
  }

  private void awaitCandidate(String id) {
    Hadoop.await(id + " to compete", () -> members.get(id).status("candidate").equals("true"));
  }

  private ApplicationClientProtocol yarn() throws Exception {
    return ClientRMProxy.createRMProxy(client, ApplicationClientProtocol.class);
  }

  private List<ApplicationReport> applications() throws Exception {
    return yarn().getApplications(GetApplicationsRequest.newInstance()).getApplicationList();
  }

  /** With no NodeManager, it stays accepted. */
  private void submit() throws Exception {
    ApplicationClientProtocol yarn = yarn();
    ApplicationId id =
        yarn.getNewApplication(GetNewApplicationRequest.newInstance()).getApplicationId();
    ApplicationSubmissionContext context = Records.newRecord(ApplicationSubmissionContext.class);
    context.setApplicationId(id);
    context.setResource(Resource.newInstance(1024, 1));
    context.setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
    yarn.submitApplication(SubmitApplicationRequest.newInstance(context));
    Await.until(
        id + " to be accepted",
        () ->
            applications().stream()
                .anyMatch(
                    report ->
                        report.getApplicationId().equals(id)
                            && report.getYarnApplicationState() == YarnApplicationState.ACCEPTED));
    accepted.add(id);
  }
}
