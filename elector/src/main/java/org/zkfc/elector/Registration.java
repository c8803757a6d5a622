package org.zkfc.elector;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.elector.state.ZnodeCodec;
import org.zkfc.elector.zookeeper.Znodes;
import org.zkfc.elector.zookeeper.Znodes.Code;
import org.zkfc.elector.zookeeper.Znodes.Create;
import org.zkfc.elector.zookeeper.Znodes.Delete;
import org.zkfc.elector.zookeeper.Znodes.Node;
import org.zkfc.elector.zookeeper.Znodes.Op;
import org.zkfc.elector.zookeeper.Znodes.Update;

/** Keeps this member's ephemeral znode there and current, unless another sidecar owns it. */
final class Registration {
  private final Znodes znodes;
  private final ZnodeCache cache;
  private final Candidacy candidacy;
  private final String path;
  private byte @Nullable [] wanted;
  private long session;
  private boolean ownedInThisSession;
  private boolean writing;
  private boolean resting;
  private boolean denied;
  private boolean parentsMade;

  Registration(Znodes znodes, ZnodeCache cache, Candidacy candidacy) {
    this.znodes = znodes;
    this.cache = cache;
    this.candidacy = candidacy;
    this.path = candidacy.layout().member(candidacy.self());
  }

  void connected(long newSession) {
    ownedInThisSession &= newSession == session;
    session = newSession;
    retry();
  }

  void retry() {
    resting = false;
    parentsMade = false;
  }

  void publish(MemberRecord member) {
    wanted = ZnodeCodec.encode(member);
  }

  boolean registered() {
    Node node = cache.node(path);
    return node != null && node.owner() == session;
  }

  boolean denied() {
    return denied || cache.failure(path) == Code.DENIED;
  }

  /**
   * A znode from this very place was left by an earlier run: that run is dead, since we hold its
   * status port. Unless it took the znode away from us, which only a live sidecar can do.
   */
  @Nullable String rival() {
    Node node = cache.node(path);
    if (node == null || node.owner() == session || node.owner() == 0) {
      return null;
    }
    try {
      String place = ZnodeCodec.decode(node.data(), MemberRecord.class).place();
      return place.equals(candidacy.place()) && !ownedInThisSession ? null : place;
    } catch (ZnodeCodec.UnreadableException e) {
      return e.newerFormat() ? "a place that a later release wrote down" : null;
    }
  }

  /** Call only while the cache is settled. */
  void reconcile() {
    ownedInThisSession |= registered();
    if (wanted == null || writing || resting || cache.failure(path) != null || rival() != null) {
      return;
    }
    Node node = cache.node(path);
    if (node == null) {
      write(List.of(new Create(path, wanted, true)));
    } else if (!registered()) {
      write(List.of(new Delete(path, node.version()), new Create(path, wanted, true)));
    } else if (!Arrays.equals(node.data(), wanted)) {
      write(List.of(new Update(path, wanted, node.version())));
    }
  }

  private void write(List<Op> ops) {
    writing = true;
    znodes.multi(
        ops,
        code -> {
          writing = false;
          denied = code == Code.DENIED;
          resting = denied || code == Code.UNKNOWN;
          if (code == Code.NO_NODE && ops.get(0) instanceof Create) {
            makeParents();
          }
          cache.written(path);
        });
  }

  /** One by one, since any of them may exist, with an ACL that is not ours to change. */
  private void makeParents() {
    resting = parentsMade;
    if (parentsMade) {
      return;
    }
    parentsMade = true;
    List<String> parents = new ArrayList<>(candidacy.layout().lineage());
    parents.add(candidacy.layout().members());
    writing = true;
    boolean[] refused = {false};
    for (String parent : parents) {
      znodes.multi(
          List.of(new Create(parent, new byte[0], false)),
          code -> {
            refused[0] |= code == Code.DENIED;
            if (parent.equals(candidacy.layout().members())) {
              writing = false;
              denied = refused[0] && code != Code.OK && code != Code.NODE_EXISTS;
              resting = denied;
              cache.written(path);
            }
          });
    }
  }
}
