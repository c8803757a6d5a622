package org.zkfc.elector;

import static java.util.Objects.requireNonNullElse;

import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.Control;
import org.zkfc.elector.state.FailoverOrder;
import org.zkfc.elector.state.Layout;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.elector.state.Term;
import org.zkfc.elector.state.ZnodeCodec;
import org.zkfc.elector.state.ZnodeCodec.UnreadableException;
import org.zkfc.elector.zookeeper.Znodes.Code;
import org.zkfc.elector.zookeeper.Znodes.Node;

/** Makes sense of the cached znodes. */
final class SnapshotReader {
  /** Our lock is created and written in one transaction. A stock controller's stays at 0. */
  static final int OUR_LOCK_VERSION = 1;

  private record Decoded(Node node, @Nullable Record value, @Nullable String newerFormat) {}

  private Candidacy candidacy;
  private final Layout layout;
  private final ZnodeCache cache;
  private final String adviceIfDenied;
  private final Map<String, Decoded> decoded = new HashMap<>();

  SnapshotReader(Candidacy candidacy, ZnodeCache cache, String adviceIfDenied) {
    this.adviceIfDenied = adviceIfDenied;
    this.candidacy = candidacy;
    this.layout = candidacy.layout();
    this.cache = cache;
  }

  void reconfigure(Candidacy next) {
    candidacy = next;
    decoded.clear();
  }

  Snapshot read(long session, Registration registration) {
    Term term = value(layout.term(), Term.class);
    Control control = value(layout.control(), Control.class);
    String obstacle = obstacle(registration);
    if (obstacle != null) {
      return Snapshot.unreachable(obstacle);
    }
    if (cache.children().size() != 1) {
      term = null;
    }
    Node lock = cache.node(layout.lock());
    Node breadcrumb = cache.node(layout.breadcrumb());
    String named = breadcrumb == null ? null : candidacy.names().decode(breadcrumb.data());
    boolean stray =
        candidacy.names().sharedWithStock()
            && named != null
            && (term == null || term.suspect(named) == null);
    return new Snapshot(
        null,
        term,
        stockLock(lock, session),
        lock != null && lock.owner() == session && lock.version() == OUR_LOCK_VERSION,
        stray ? named : null,
        members(),
        control,
        value(layout.order(), FailoverOrder.class),
        registration.registered(),
        registration.rival(),
        new Snapshot.Basis(
            cache.children(),
            version(layout.term()),
            version(layout.lock()),
            version(layout.breadcrumb()),
            named,
            version(layout.control())));
  }

  private @Nullable String obstacle(Registration registration) {
    for (String path :
        List.of(layout.term(), layout.lock(), layout.breadcrumb(), layout.control())) {
      Code failure = cache.failure(path);
      if (failure != null) {
        return explain(failure, path);
      }
      Decoded content = decoded.get(path);
      if (content != null && content.newerFormat() != null) {
        return "cannot use " + path + ": " + content.newerFormat() + "; upgrade this sidecar";
      }
    }
    return registration.denied() && !registration.registered()
        ? explain(Code.DENIED, layout.member(candidacy.self()))
        : null;
  }

  String explain(Code failure, String path) {
    return switch (failure) {
      case DENIED ->
          "ZooKeeper denies access to "
              + path
              + "; check its ACL and this sidecar's credentials"
              + adviceIfDenied;
      case UNKNOWN -> "the connection to ZooKeeper was lost";
      default -> path + " was changed meanwhile";
    };
  }

  private @Nullable String stockLock(@Nullable Node lock, long session) {
    if (lock == null
        || !candidacy.names().sharedWithStock()
        || lock.version() == OUR_LOCK_VERSION
        || lock.owner() == session) {
      return null;
    }
    return requireNonNullElse(candidacy.names().decode(lock.data()), "nobody that is configured");
  }

  private Map<String, MemberRecord> members() {
    Map<String, MemberRecord> members = new TreeMap<>();
    for (String id : candidacy.members()) {
      MemberRecord member = value(layout.member(id), MemberRecord.class);
      if (member != null) {
        members.put(id, member);
      }
    }
    return Collections.unmodifiableMap(members);
  }

  private int version(String path) {
    Node node = cache.node(path);
    return node == null ? Snapshot.ABSENT : node.version();
  }

  /** Null if the znode is missing or damaged. Each read is decoded once. */
  private <T extends Record> @Nullable T value(String path, Class<T> type) {
    Node node = cache.node(path);
    if (node == null) {
      decoded.remove(path);
      return null;
    }
    Decoded content = decoded.get(path);
    if (content == null || !Arrays.equals(content.node().data(), node.data())) {
      try {
        content = new Decoded(node, ZnodeCodec.decode(node.data(), type), null);
      } catch (UnreadableException e) {
        content = new Decoded(node, null, e.newerFormat() ? e.getMessage() : null);
      }
      decoded.put(path, content);
    }
    return type.cast(content.value());
  }
}
