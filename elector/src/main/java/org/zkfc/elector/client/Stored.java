package org.zkfc.elector.client;

import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.Snapshot;
import org.zkfc.elector.state.ZnodeCodec;
import org.zkfc.elector.state.ZnodeCodec.UnreadableException;
import org.zkfc.elector.zookeeper.Znodes;

/**
 * A znode as a command has read it.
 *
 * @param value null if the znode is missing or unreadable
 */
public record Stored<T extends Record>(
    String path, int version, @Nullable T value, @Nullable UnreadableException fault) {

  public static <T extends Record> Stored<T> read(BlockingZnodes znodes, String path, Class<T> type)
      throws IOException {
    Znodes.Node node = znodes.read(path);
    if (node == null) {
      return new Stored<>(path, Snapshot.ABSENT, null, null);
    }
    try {
      return new Stored<>(path, node.version(), ZnodeCodec.decode(node.data(), type), null);
    } catch (UnreadableException e) {
      return new Stored<>(path, node.version(), null, e);
    }
  }

  boolean exists() {
    return version != Snapshot.ABSENT;
  }

  boolean newerFormat() {
    return fault != null && fault.newerFormat();
  }

  /** Damage may be passed over or replaced, but the work of a later release may not. */
  Stored<T> unlessNewer() throws IOException {
    if (fault != null && fault.newerFormat()) {
      throw new IOException(
          "cannot use " + path + ": " + fault.getMessage() + ". Use the controllers' release.");
    }
    return this;
  }

  T orElse(T fallback) {
    return value == null ? fallback : value;
  }

  /** A step that fails if the znode has changed since it was read. */
  Znodes.Op replaceWith(T next) {
    byte[] data = ZnodeCodec.encode(next);
    return exists() ? new Znodes.Update(path, data, version) : new Znodes.Create(path, data, false);
  }
}
