package org.zkfc.redis;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a server's state, and remembers its marker in case an application deletes that. */
final class Observer {
  private static final int COMMANDS = 4;

  /** The replication id under which a marker arrived from a master. */
  private record Copy(Marker marker, String history) {}

  private final Endpoint endpoint;
  private @Nullable Marker last;
  private @Nullable Copy copied;

  Observer(Endpoint endpoint) {
    this.endpoint = endpoint;
  }

  /** Ends a batch with the commands whose replies {@link #read} takes. */
  static Batch ask(Batch batch) {
    // The marker comes first, so that an offset is never paired with a later epoch than its own.
    return batch
        .add(Marker.READ)
        .add(Info.COMMAND)
        .add("ACL", "GETUSER", Accounts.REPLICA)
        .add("PING");
  }

  /** Takes the last replies of a batch. */
  Reading read(List<Reply> replies) throws IOException {
    int first = replies.size() - COMMANDS;
    Info info = new Info(replies.get(first + 1));
    Marker stored = Marker.read(replies.get(first));
    Marker marker = recall(stored, info);
    Reply user = replies.get(first + 2);
    Reply ping = replies.get(first + 3);
    boolean intact =
        stored != null
            && stored.equals(marker)
            && info.master()
            && stored.history().equals(info.history())
            && user.error().isEmpty()
            && endpoint.accounts().admitsReplicas(user.texts(), stored.epoch());
    return new Reading(
        endpoint.member(), info, marker, intact, ping.failedWith("MISCONF") ? ping.error() : "");
  }

  /** Fails if any earlier command of the batch did. */
  Reading readAfter(List<Reply> replies) throws IOException {
    Reply.requireAll(replies.subList(0, replies.size() - COMMANDS));
    return read(replies);
  }

  private static long epochOf(@Nullable Marker marker) {
    return marker == null ? 0 : marker.epoch();
  }

  /**
   * FUNCTION FLUSH and FUNCTION RESTORE take the marker from a master, but not its data. A replica
   * gets no such credit: a full copy that fails leaves it with neither, and with its old offset.
   */
  private synchronized @Nullable Marker recall(@Nullable Marker stored, Info info) {
    if (last != null && last.activated(info) && last.epoch() > epochOf(stored)) {
      return last;
    }
    if (stored != null) {
      last = stored;
    }
    return stored == null ? null : withPresentId(stored, info);
  }

  /**
   * A master's replication id changes when its first replica attaches, and its marker follows only
   * at the next poll. A replica shows the new id, which it forgets if it is promoted or restarted.
   */
  private Marker withPresentId(Marker stored, Info info) {
    if (Marker.isPinned(info.history())
        || (info.copied() && !info.formerHistory().equals(stored.history()))) {
      copied = new Copy(stored, info.history());
    }
    return copied != null && copied.marker().equals(stored)
        ? new Marker(
            stored.epoch(), stored.runId(), copied.history(), stored.offset(), stored.writer())
        : stored;
  }
}
