package org.zkfc.elector.client;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.ReloadOrder;
import org.zkfc.elector.state.ZnodeCodec;
import org.zkfc.elector.zookeeper.Znodes;

/** One order to reload, from the side of the command that gives it. */
public final class Reloads {
  private final BlockingZnodes znodes;
  private final String path;
  private final String id = UUID.randomUUID().toString();

  Reloads(BlockingZnodes znodes, String path) {
    this.znodes = znodes;
    this.path = path;
  }

  /**
   * Places the order unless it is there, and returns the answers so far, by member. Null while
   * another command's order is in the way.
   */
  public @Nullable Map<String, ReloadOrder.Answer> answers() throws IOException {
    znodes.begin();
    while (true) {
      Znodes.Node node = znodes.read(path);
      ReloadOrder order = Stored.read(znodes, path, ReloadOrder.class).value();
      if (order != null && order.id().equals(id)) {
        return order.answers();
      }
      List<Znodes.Op> ops = new ArrayList<>();
      if (node != null) {
        // One of our own session was overwritten by a late answer, and one of none made by hand.
        if (node.owner() != 0 && node.owner() != znodes.session()) {
          return null;
        }
        ops.add(new Znodes.Delete(path, node.version()));
      }
      znodes.createBase();
      ops.add(new Znodes.Create(path, ZnodeCodec.encode(new ReloadOrder(id, Map.of())), true));
      znodes.commit(ops);
    }
  }
}
