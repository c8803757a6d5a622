package org.zkfc.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.zkfc.health.HAService;
import org.zkfc.health.Lineage;
import org.zkfc.health.PeerService.ServesCopies;
import org.zkfc.health.Position;
import org.zkfc.health.ServiceRefusedException;
import org.zkfc.health.ServiceStatus;
import org.zkfc.health.Upstream;
import org.zkfc.rig.Await;
import org.zkfc.rig.Ports;

/** The standby a has the most and no master. b copies from it, and is promoted. */
class CopyIT extends AdapterCase {
  /** By default Redis holds writes back from the file during an fsync, and a kill loses them. */
  private static final String AOF = "appendonly yes\nappendfsync always";

  private HAService source;
  private HAService claimant;
  private String sourceUrl;
  private String claimantUrl;

  /** Leaves b without the last write of the master a. */
  private void lag(String... lines) throws Exception {
    sourceUrl = a.start(lines).url();
    claimantUrl = b.start(lines).url();
    lagWhenStarted();
  }

  private void lagWhenStarted() throws Exception {
    source = open(sourceUrl);
    claimant = open(claimantUrl);
    awaitLoaded(source);
    awaitLoaded(claimant);
    activate(source, EPOCH);
    claimant.transitionToStandby(EPOCH, upstream(sourceUrl), LONG);
    // The id changes when the first replica attaches.
    b.awaitCopyOf(a);
    Await.until(
        "a marker with the present id",
        () -> source.poll(LONG).healthy() && marker().contains(a.info("master_replid")));
    b.awaitCopyOf(a);
    b.call("REPLICAOF", Ports.HOST, "0");
    a.call("RPUSH", "last", "write");
  }

  private String marker() {
    return new String((byte[]) a.call("FCALL_RO", "zkfc_marker", "0"), UTF_8);
  }

  @Test
  void anOldMasterServesJustWhatIsMissing() throws Exception {
    lag(userOfTheFirstRelease());
    source.transitionToStandby(EPOCH, null, LONG);

    copyAndPromote(0);
  }

  @Test
  void tlsStaysOn() throws Exception {
    sourceUrl = startWithTls(a);
    claimantUrl = startWithTls(b);
    useTheCertificate();
    lagWhenStarted();
    source.transitionToStandby(EPOCH, null, LONG);

    copyAndPromote(0);

    assertThat(a.setting("tls-replication")).isEqualTo("yes");
  }

  @Test
  void soDoesOneWhoseActivationGotNoFurtherThanThePromotion() throws Exception {
    lag();
    source.transitionToStandby(EPOCH, null, LONG);
    a.call("REPLICAOF", "NO", "ONE");
    source.transitionToStandby(EPOCH, null, LONG);

    copyAndPromote(0);
  }

  @Test
  void theWritesOfAStrayMasterRaiseNeitherPosition() throws Exception {
    lag();
    source.transitionToStandby(EPOCH, null, LONG);
    a.call("REPLICAOF", "NO", "ONE");
    a.call("RPUSH", "stray", "write");
    source.transitionToStandby(EPOCH, null, LONG);

    copyAndPromote(1);
  }

  @Test
  void aServerThatHasReadItsAppendOnlyFileServesAll() throws Exception {
    lag(AOF);
    String before = marker();
    Await.until("a new marker", () -> source.poll(LONG).healthy() && !marker().equals(before));
    a.service().kill();
    source = open(a.start(AOF));
    awaitLoaded(source);

    copyAndPromote(1);
  }

  @Test
  void amongAppendOnlyFilesThatEndAfterTheSameMarkerTheMastersHasMost() throws Exception {
    lag(AOF);
    Await.until(
        "the replica's file",
        () -> (b.info("aof_rewrite_in_progress") + b.info("aof_rewrite_scheduled")).equals("00"));
    a.service().kill();
    b.service().kill();
    source = open(a.start(AOF));
    claimant = open(b.start(AOF));
    awaitLoaded(source);
    awaitLoaded(claimant);

    copyAndPromote(1);
  }

  @Test
  void aMasterIsNoSource() throws Exception {
    lag();

    assertThatThrownBy(
            () ->
                source
                    .ability(ServesCopies.class)
                    .orElseThrow()
                    .serveCopies(EPOCH + 1, new Position(0, 0), LONG))
        .isInstanceOf(ServiceRefusedException.class);
    assertThat(a.isMaster()).isTrue();
  }

  private void copyAndPromote(int fullCopies) throws Exception {
    Position most = source.status(LONG).position();
    assertThat(claimant.status(LONG).position()).isLessThan(most);
    a.call("CONFIG", "RESETSTAT");

    source
        .ability(ServesCopies.class)
        .orElseThrow()
        .serveCopies(EPOCH + 1, new Position(0, 0), LONG);
    claimant.transitionToStandby(EPOCH + 1, upstream(sourceUrl), LONG);
    Await.until(
        "the copy",
        () -> {
          open(sourceUrl)
              .ability(ServesCopies.class)
              .orElseThrow()
              .serveCopies(EPOCH + 1, new Position(0, 0), LONG);
          assertThatThrownBy(() -> a.call("SET", "k", "v")).hasMessageContaining("READONLY");
          Position position = claimant.status(LONG).position();
          return position != null && position.compareTo(most) >= 0;
        });

    assertThat(b.list("last")).containsExactly("write");
    for (HAService asked : List.of(source, claimant, open(sourceUrl), open(claimantUrl))) {
      assertThat(asked.status(LONG).position()).isEqualTo(most);
    }
    assertThat(a.info("sync_full")).isEqualTo("" + fullCopies);
    assertThat(a.info("sync_partial_ok")).isEqualTo("" + (1 - fullCopies));

    activate(claimant, EPOCH + 1);
    source.transitionToStandby(EPOCH + 1, new Upstream("b", URI.create(claimantUrl)), LONG);
    a.awaitCopyOf(b);
    assertThat(b.info("sync_full")).isEqualTo("0");
    assertThat(source.status(LONG).position().dataEpoch()).isEqualTo(EPOCH + 1);
  }

  @Test
  void dataFromBeforeTheFirstElectionNamesItsHistory() throws Exception {
    a.startPlain();
    assertThat(open(a).status(LONG).lineage()).isNull();
    b.startPlain("replicaof 127.0.0.1 " + a.port, "masterauth \"" + Server.PASSWORD + "\"");
    b.awaitCopyOf(a);
    a.call("MSET", "k", "1", "l", "2");
    b.awaitCopyOf(a);
    Lineage shared = open(a).status(LONG).lineage();
    assertThat(shared.contents()).isEqualTo("2 keys");
    assertThat(open(b).status(LONG).lineage()).isEqualTo(shared);

    b.call("SAVE");
    b.call("REPLICAOF", Ports.HOST, "0");
    a.call("DEL", "k", "l");
    ServiceStatus emptied = open(a).status(LONG);
    assertThat(emptied.position()).isGreaterThan(open(b).status(LONG).position());
    assertThat(emptied.lineage().id()).isEqualTo(shared.id());

    b.service().kill();
    assertThat(awaitLoaded(open(b.start())).lineage()).isEqualTo(shared);

    b.service().kill();
    assertThat(awaitLoaded(open(b.startPlain())).lineage().parent()).isEqualTo(shared.id());

    b.call("CONFIG", "SET", "appendonly", "yes");
    Await.until("the file", () -> b.info("aof_rewrite_in_progress").equals("0"));
    b.service().kill();
    Lineage unrelated = awaitLoaded(open(b.start("appendonly yes"))).lineage();
    assertThat(List.of(unrelated.id(), unrelated.parent())).doesNotContain(shared.id());
  }
}
