package org.zkfc.elector.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.zkfc.elector.zookeeper.LocalZooKeeper.LAYOUT;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.zkfc.elector.client.ClusterClient;
import org.zkfc.elector.state.HistoryEntry;

class AccessTrialTest {
  private static final String AUTH = "digest:zkfc:secret";
  private static final HistoryEntry NOTE =
      HistoryEntry.note(1, 1, HistoryEntry.Kind.OPERATOR, "", "noted");

  private LocalZooKeeper zooKeeper;

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    zooKeeper = new LocalZooKeeper(folder);
  }

  @AfterEach
  void stop() throws IOException {
    zooKeeper.close();
  }

  private AccessTrial.Result tryAs(String chroot, String auth, String acl) throws Exception {
    ZooKeeperSettings settings = LocalZooKeeper.settings(zooKeeper.address() + chroot, auth, acl);
    try (AccessTrial trial = new AccessTrial(settings, Duration.ofMinutes(1))) {
      return trial.run();
    }
  }

  private ClusterClient client(String auth, String acl) {
    return ClusterClient.open(LocalZooKeeper.settings(zooKeeper.address(), auth, acl));
  }

  @Test
  void anEmptyZooKeeperStaysEmpty() throws Exception {
    assertThat(tryAs("", AUTH, "")).isEqualTo(new AccessTrial.Result(false, List.of(), false));
    assertThatThrownBy(() -> tryAs("", "", "world:anyone:rc")).hasMessageContaining("may not");
    assertThatThrownBy(() -> tryAs("/absent", "", "")).hasMessageContaining("chroot");

    assertThat(zooKeeper.has("/zkfc")).isFalse();
  }

  @Test
  void namesZnodesFromBeforeThereWereCredentialsAndLeavesTheirData() throws Exception {
    try (ClusterClient cluster = client("", "")) {
      cluster.append(NOTE);

      assertThat(tryAs("", AUTH, ""))
          .isEqualTo(new AccessTrial.Result(true, List.of(LAYOUT.base(), LAYOUT.history()), false));
      assertThat(cluster.history().entries()).containsExactly(NOTE);
    }
  }

  @Test
  void readingIsNotEnough() throws Exception {
    String acl = "auth::rwcda,world:anyone:r";
    try (ClusterClient cluster = client(AUTH, acl)) {
      cluster.append(NOTE);
    }

    assertThat(tryAs("", AUTH, acl).open()).isEmpty();
    assertThatThrownBy(() -> tryAs("", "digest:other:one", acl))
        .hasMessageContaining("may not write to " + LAYOUT.base());
  }
}
