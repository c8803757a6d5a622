package org.zkfc.redis;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Gets one write past the settings under which a sound master refuses writes. A master that is
 * full, or so new that it has no replicas yet, must still get its marker.
 *
 * <p>They are lifted and restored in one batch, which Redis runs to its end before it turns to
 * another client or notices that this one has gone. Only a pause of writes holds a batch up midway.
 * So the batch begins with a command that a pause holds up too, while nothing is lifted yet.
 */
final class Limits {
  /** It need not exist, and is only read. */
  static final String GATE_KEY = "zkfc-gate";

  /** A pause takes this for a write, and the limits do not. */
  static final List<String> GATE = List.of("PFCOUNT", GATE_KEY);

  private static final List<String> GET =
      List.of("CONFIG", "GET", "maxmemory", "min-replicas-to-write");
  private static final Map<String, String> LIFTED =
      Map.of("maxmemory", "0", "min-replicas-to-write", "0");

  private Limits() {}

  static Reply sendPast(Connection activator, List<String> write, Deadline deadline)
      throws IOException {
    List<Reply> before = activator.send(new Batch().add(GATE).add(GET), deadline);
    before.get(0).require();
    Map<String, String> limits = before.get(1).settings();
    Batch batch = new Batch().add(GATE).add(GET).add(set(LIFTED)).add(write).add(set(limits));
    List<Reply> replies = activator.send(batch, deadline);
    Map<String, String> latest = replies.get(1).settings();
    if (!latest.equals(limits)) {
      // An operator changed them between the two batches.
      Reply.requireAll(activator.send(new Batch().add(set(latest)), deadline));
    }
    replies.get(4).require();
    return replies.get(3);
  }

  private static List<String> set(Map<String, String> settings) {
    List<String> command = new ArrayList<>(List.of("CONFIG", "SET"));
    settings.forEach((name, value) -> command.addAll(List.of(name, value)));
    return command;
  }
}
