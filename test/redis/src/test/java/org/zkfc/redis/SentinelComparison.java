package org.zkfc.redis;

import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.assertj.core.api.SoftAssertions;
import org.zkfc.redis.RawClient.Frame;

/** Holds one conversation with a real Sentinel and with a sidecar that watch the same servers. */
final class SentinelComparison {
  /** Times, counters and settings. They must be there, in their place, and be numbers. */
  private static final Set<String> NUMBERS =
      Set.of(
          ("id link-pending-commands last-ping-sent last-ok-ping-reply last-ping-reply info-refresh"
                  + " down-after-milliseconds role-reported-time config-epoch quorum failover-timeout"
                  + " parallel-syncs slave-repl-offset last-hello-message")
              .split(" "));

  private static final String CONVERSATION =
      """
      PING
      SENTINEL MASTERS
      NOSUCH a b
      HELLO 4
      HELLO three
      AUTH wrong
      AUTH nobody PASSWORD
      HELLO PROTOCOL AUTH default wrong
      HELLO PROTOCOL AUTH default PASSWORD SETNAME orders
      AUTH PASSWORD
      HELLO
      PING
      ping hello
      PING a b
      ROLE
      ACL WHOAMI
      CLIENT GETNAME
      CLIENT SETNAME other
      CLIENT MAINT_NOTIFICATIONS ON
      SELECT 0
      SET a b
      PUBLISH news text
      SENTINEL
      SENTINEL NOSUCH
      SENTINEL MASTERS
      sentinel master cache
      SENTINEL MASTER
      SENTINEL MASTER other
      SENTINEL REPLICAS cache
      SENTINEL SLAVES cache
      SENTINEL SLAVES other
      SENTINEL SENTINELS cache
      SENTINEL SENTINELS other
      SENTINEL get-master-addr-by-name cache
      SENTINEL GET-MASTER-ADDR-BY-NAME other
      SENTINEL GET-MASTER-ADDR-BY-NAME
      SENTINEL FAILOVER other
      SENTINEL CKQUORUM other
      SENTINEL PENDING-SCRIPTS
      SENTINEL IS-MASTER-DOWN-BY-ADDR 127.0.0.1 1 0 *
      UNSUBSCRIBE
      SUBSCRIBE +switch-master
      SUBSCRIBE +switch-master
      PSUBSCRIBE [-+]odown
      PING
      PING hello
      ROLE
      UNSUBSCRIBE other
      UNSUBSCRIBE
      PUNSUBSCRIBE
      PING
      """;

  private SentinelComparison() {}

  static void compare(int real, int ours, String password, int protocol) throws IOException {
    SoftAssertions softly = new SoftAssertions();
    try (RawClient sentinel = new RawClient(real);
        RawClient sidecar = new RawClient(ours)) {
      String script = CONVERSATION.replace("PASSWORD", password).replace("PROTOCOL", "" + protocol);
      for (String command : script.lines().toList()) {
        softly
            .assertThat(essence(sidecar.call(command)))
            .as("%s in RESP%d", command, protocol)
            .isEqualTo(essence(sentinel.call(command)));
      }
      Frame expected = sentinel.call("INFO sentinel");
      Frame info = sidecar.call("INFO sentinel");
      assertThat(info.type()).isEqualTo(expected.type());
      softly.assertThat(info.text().lines()).isSubsetOf(expected.text().lines().toList());
      softly.assertThat(info.text()).contains("master0:");
    }
    softly.assertAll();
  }

  /** The reply with its types, less what any two Sentinels would differ in. */
  private static String essence(Frame reply) {
    List<Frame> items = new ArrayList<>(reply.items());
    if (!items.isEmpty() && items.stream().allMatch(SentinelComparison::isRecord)) {
      items.sort(comparing(item -> Integer.parseInt(item.fields().get("port"))));
    }
    Map<String, String> fields = isRecord(reply) ? reply.fields() : Map.of();
    boolean ofASentinel = "sentinel".equals(fields.get("flags"));
    List<String> parts = new ArrayList<>();
    for (int i = 0; i < items.size(); i++) {
      Frame item = items.get(i);
      String field = !fields.isEmpty() && i % 2 == 1 ? items.get(i - 1).text() : "";
      if (NUMBERS.contains(field)
          || field.equals("version")
          || (ofASentinel && field.equals("port"))) {
        parts.add(item.type() + item.text().replaceAll("\\d+", "N"));
      } else if (ofASentinel && (field.equals("name") || field.equals("runid"))) {
        parts.add(item.type() + item.text().replaceAll("[0-9a-f]{40}", "ID"));
      } else {
        parts.add(essence(item));
      }
    }
    return reply.type() + reply.text() + parts;
  }

  private static boolean isRecord(Frame reply) {
    return !reply.items().isEmpty() && Set.of("name", "server").contains(reply.texts().get(0));
  }
}
