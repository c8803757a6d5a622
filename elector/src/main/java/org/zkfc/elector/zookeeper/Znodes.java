package org.zkfc.elector.zookeeper;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The part of ZooKeeper that the elector uses, so that the simulator can stand in for it.
 *
 * <p>No call blocks. Every call is answered exactly once, in the order of the calls. Answers and
 * {@link Listener} calls arrive on the one thread that makes the calls, never from inside a call. A
 * watch is reported before any answer that reflects the change.
 */
public interface Znodes extends AutoCloseable {
  /** How a call ended. */
  enum Code {
    OK,
    NO_NODE,
    NODE_EXISTS,
    BAD_VERSION,
    NOT_EMPTY,
    /** The ACLs forbid it, or are invalid. */
    DENIED,
    /** The connection or the session was lost. A write may or may not have been applied. */
    UNKNOWN
  }

  /** Hears of the connection and of watched znodes. */
  interface Listener {
    /** Reads from now on see every write that ended before. Watches must be set again. */
    void connected(long session);

    /** Also called when an attempt to connect fails, with words for an operator. */
    void disconnected(String why);

    /** A znode that was read may have been created, changed or deleted. */
    void changed(String path);

    /** A znode that was listed has gained or lost a child. */
    default void childrenChanged(String path) {
      changed(path);
    }
  }

  /**
   * A znode as it was read.
   *
   * @param owner the session of an ephemeral znode, else 0
   */
  @SuppressWarnings("ArrayRecordComponent") // handed over once and never compared
  record Node(byte[] data, int version, long owner) {}

  /** An answer; {@code value} is null unless the code is {@code OK}. */
  record Read<T>(Code code, @Nullable T value) {}

  /** One step of a transaction. A version of -1 matches any. */
  sealed interface Op {
    String path();
  }

  /** Creates a znode with the configured ACL. */
  @SuppressWarnings("ArrayRecordComponent")
  record Create(String path, byte[] data, boolean ephemeral) implements Op {}

  /** Replaces a znode's data. */
  @SuppressWarnings("ArrayRecordComponent")
  record Update(String path, byte[] data, int version) implements Op {}

  /** Deletes a znode that has no children. */
  record Delete(String path, int version) implements Op {}

  /** Fails the transaction unless the znode is there at this version. */
  record Check(String path, int version) implements Op {}

  /** Connects, and keeps reconnecting, with a new session if need be, until closed. */
  void start(Listener listener);

  /** Reads a znode and watches it once, for its creation if it is missing. */
  void read(String path, Consumer<Read<Node>> answer);

  /** Lists a znode's children and, if it exists, watches them once. */
  void children(String path, Consumer<Read<List<String>>> answer);

  /**
   * Applies all the steps or none. The code is that of the first step that failed. It never goes
   * over a later connection than the caller knows of: after a restore, a version can come round
   * again.
   */
  void multi(List<Op> ops, Consumer<Code> answer);

  /** What to add to a message about {@link Code#DENIED}. */
  default String adviceIfDenied() {
    return "";
  }

  /** Ends the session, which deletes its ephemeral znodes. Blocks, but not for long. */
  @Override
  void close();
}
