package org.zkfc.elector;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.ReloadOrder;
import org.zkfc.elector.state.ZnodeCodec;
import org.zkfc.elector.zookeeper.Znodes;
import org.zkfc.elector.zookeeper.Znodes.Code;

/** Passes each order to reload on, and writes this member's answer into it. */
final class ReloadAnswers {
  private final Znodes znodes;
  private final ZnodeCache cache;
  private final String path;
  private final String self;
  private final Consumer<String> listener;

  /** The last order that was passed on. */
  private String order = "";

  private ReloadOrder.@Nullable Answer answer;
  private boolean writing;
  private boolean resting;

  ReloadAnswers(Znodes znodes, ZnodeCache cache, Candidacy candidacy, Consumer<String> listener) {
    this.znodes = znodes;
    this.cache = cache;
    this.path = candidacy.layout().reload();
    this.self = candidacy.self();
    this.listener = listener;
  }

  void answer(String to, ReloadOrder.Answer outcome) {
    if (to.equals(order)) {
      answer = outcome;
    }
  }

  void retry() {
    resting = false;
  }

  /** Call only while the cache is settled. */
  void reconcile() {
    Znodes.Node node = cache.node(path);
    if (node == null || writing || resting) {
      return;
    }
    ReloadOrder present;
    try {
      present = ZnodeCodec.decode(node.data(), ReloadOrder.class);
    } catch (ZnodeCodec.UnreadableException noOrderOfOurs) {
      return;
    }
    if (present.answers().containsKey(self)) {
      return;
    }
    if (!present.id().equals(order)) {
      order = present.id();
      answer = null;
      listener.accept(order);
    } else if (answer != null) {
      // Should this land on a later order of the same version, its command puts that one back.
      write(ZnodeCodec.encode(present.answered(self, answer)), node.version());
    }
  }

  private void write(byte[] data, int version) {
    writing = true;
    znodes.multi(
        List.of(new Znodes.Update(path, data, version)),
        code -> {
          writing = false;
          resting = code == Code.DENIED || code == Code.UNKNOWN;
          cache.written(path);
        });
  }
}
