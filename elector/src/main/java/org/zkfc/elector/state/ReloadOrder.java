package org.zkfc.elector.state;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;

/**
 * The content of {@code reload}. The znode is ephemeral, so it goes with the command that waits,
 * and each sidecar adds its answer to it. It holds no setting: those come from local files alone.
 *
 * @param answers by member
 */
public record ReloadOrder(String id, Map<String, Answer> answers) {
  /**
   * How one sidecar's reload ended.
   *
   * @param text the whole line for an operator
   */
  public record Answer(boolean succeeded, String text) {
    private static final int MAX_TEXT = 1000;

    public static Answer refusal(String why) {
      return new Answer(false, "not reloaded: " + why);
    }

    public Answer {
      text = text.length() <= MAX_TEXT ? text : text.substring(0, MAX_TEXT - 3) + "...";
    }
  }

  public ReloadOrder {
    requireNonNull(id, "id");
    answers = Map.copyOf(answers);
  }

  public ReloadOrder answered(String member, Answer answer) {
    Map<String, Answer> next = new HashMap<>(answers);
    next.put(member, answer);
    return new ReloadOrder(id, next);
  }
}
