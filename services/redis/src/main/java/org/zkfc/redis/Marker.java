package org.zkfc.redis;

import java.io.IOException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.Position;
import org.zkfc.health.ServiceRefusedException;

/**
 * Says which epoch the data is from. It is a function library, so it is saved and replicated with
 * the keys, yet KEYS, DBSIZE, FLUSHALL and eviction do not see it.
 *
 * @param runId the process that was activated
 * @param history that process's replication id
 * @param offset its offset just before it wrote this
 * @param writer stands for the member whose process that was; empty if it is not known
 */
record Marker(long epoch, String runId, String history, long offset, String writer) {
  static final List<String> READ = List.of("FCALL_RO", "zkfc_marker", "0", "writer");

  private static final Pattern TEXT =
      Pattern.compile("(\\d{1,18}) ([0-9a-f]{40}) ([0-9a-f]{40}) (\\d{1,18}) ?(\\w*)");

  /** A replication id that {@link #historyForCopies} made, with the offset that it stands for. */
  private static final Pattern PINNED = Pattern.compile("0{12}([0-7][0-9a-f]{15})[0-9a-f]{12}");

  static Marker of(long epoch, Info master, String writer) throws ServiceRefusedException {
    return new Marker(epoch, master.runId(), master.history(), master.offset(), writer);
  }

  /** Null if the server has none, or cannot tell because it is loading. */
  static @Nullable Marker read(Reply reply) throws IOException {
    if (reply.failedWith("ERR Function not found", "LOADING")) {
      return null;
    }
    Matcher text = TEXT.matcher(reply.admitted().text());
    if (!text.matches()) {
      throw new ServiceRefusedException(
          "its function zkfc_marker is not the sidecar's; run FUNCTION DELETE zkfc on the master");
    }
    return new Marker(
        Long.parseLong(text.group(1)),
        text.group(2),
        text.group(3),
        Long.parseLong(text.group(4)),
        text.group(5));
  }

  /** Whether this is the master that was activated, and not one restarted or promoted by hand. */
  boolean activated(Info server) {
    return server.master()
        && server.runId().equals(runId)
        && !server.formerHistory().equals(history);
  }

  /**
   * Counts only what the activated master wrote. Writes that a stray master has taken since must
   * not make it look fresher than a replica.
   *
   * @param member stands for the member that the server belongs to
   */
  Position position(Info server, String member) throws ServiceRefusedException {
    long counted = 0;
    if (server.formerHistory().equals(history)) {
      counted = server.formerOffset();
    } else if (server.history().equals(history) || server.runId().equals(runId)) {
      counted = server.offset();
    }
    Matcher pinned = PINNED.matcher(history);
    if (pinned.matches()
        && (server.history().equals(history) || server.formerHistory().equals(history))) {
      counted = Long.parseLong(pinned.group(1), 16);
    }
    // An append-only file keeps no offset, which leaves the one written here. Among files that end
    // after the same marker, the master's has whatever a replica's has, so it gets one byte more.
    return new Position(epoch, Math.max(counted, writer.equals(member) ? offset + 1 : offset));
  }

  static boolean isPinned(String history) {
    return PINNED.matcher(history).matches();
  }

  /**
   * The replication id under which a copy of this standby gets the standby's own position. A copy
   * inherits id and offset, but not where the id branched off. So an offset that counts anything
   * else than the activated master's writes goes with an id that spells out the position.
   */
  String historyForCopies(Info server, String member) throws ServiceRefusedException {
    long position = position(server, member).offset();
    boolean branched = server.formerHistory().equals(history);
    if (position == server.offset() && (!branched || server.countsWrites())) {
      return branched ? history : server.history();
    }
    return "%012x%016x%s".formatted(0, position, server.history().substring(28));
  }

  /** Writes it over an activator's connection, right after the commands of {@code first}. */
  void write(Connection activator, Batch first, Deadline deadline) throws IOException {
    List<Reply> replies = activator.send(new Batch().add(first).add(load()), deadline);
    Reply.requireAll(replies.subList(0, replies.size() - 1));
    Reply written = replies.get(replies.size() - 1);
    if (written.failedWith("OOM", "NOREPLICAS")) {
      written = Limits.sendPast(activator, load(), deadline);
    }
    written.require();
  }

  /** Asked with no argument, as by an earlier release, it leaves the writer out. */
  private List<String> load() {
    String text = epoch + " " + runId + " " + history + " " + offset;
    return List.of(
        "FUNCTION",
        "LOAD",
        "REPLACE",
        "#!lua name=zkfc\nredis.register_function{function_name='zkfc_marker',"
            + "flags={'no-writes','allow-stale'},callback=function(_,a) return '"
            + text
            + "'..(a[1] and ' "
            + writer
            + "' or '') end}");
  }
}
