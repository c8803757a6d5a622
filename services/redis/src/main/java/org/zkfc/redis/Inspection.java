package org.zkfc.redis;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What INFO does not tell: whether the commands of a transition would be run, and how the server
 * reaches its master.
 *
 * @param obstacle why a transition would fail
 * @param settings empty if they cannot be read
 * @param masterAddress the number that its link leads to; empty if there is none
 */
record Inspection(@Nullable String obstacle, Map<String, String> settings, String masterAddress) {
  /** What the sidecar's own user runs, with arguments that pass for valid. */
  private static final List<List<String>> OWN =
      List.of(
          List.of("REPLICAOF", "NO", "ONE"),
          List.of("CONFIG", "SET", "masteruser", "x"),
          List.of("CLIENT", "KILL", "TYPE", "normal"),
          List.of("CLIENT", "PAUSE", "0", "WRITE"),
          List.of("CLIENT", "UNPAUSE"),
          List.of("ACL", "GETUSER", "x"),
          List.of("ACL", "SETUSER", "x"),
          List.of("ACL", "DELUSER", "x"));

  /** The rest only the activator runs. It has the rights, so they need only exist. */
  private static final List<List<String>> COMMANDS =
      Stream.concat(OWN.stream(), Stream.of(List.of("FUNCTION", "LOAD", "x"), Limits.GATE))
          .toList();

  private static final Pattern MASTER = Pattern.compile("\\baddr=\\[?(\\S+?)]?:\\d+ ");
  private static final int DEFAULT_PING_SECONDS = 10;

  static Inspection of(Endpoint endpoint, Deadline deadline) throws IOException {
    Batch batch = new Batch();
    for (List<String> command : COMMANDS) {
      List<String> dryRun = new ArrayList<>(List.of("ACL", "DRYRUN", endpoint.accounts().user()));
      dryRun.addAll(command);
      batch.add(dryRun);
    }
    batch.add(
        "CONFIG",
        "GET",
        "masteruser",
        "masterauth",
        "repl-ping-replica-period",
        "busy-reply-threshold");
    batch.add("CLIENT", "LIST", "TYPE", "master");
    List<Reply> replies = endpoint.sendWithRights(batch, deadline);

    Reply settings = replies.get(COMMANDS.size());
    Reply clients = replies.get(COMMANDS.size() + 1);
    Matcher master = MASTER.matcher(clients.error().isEmpty() ? clients.text() : "");
    return new Inspection(
        obstacle(replies, endpoint.accounts().user()),
        settings.error().isEmpty() ? settings.settings() : Map.of(),
        master.find() ? master.group(1) : "");
  }

  private static @Nullable String obstacle(List<Reply> dryRuns, String user) throws IOException {
    Set<String> missing = new LinkedHashSet<>();
    List<String> denied = new ArrayList<>();
    for (int i = 0; i < COMMANDS.size(); i++) {
      List<String> words = COMMANDS.get(i);
      Reply dryRun = dryRuns.get(i);
      if (dryRun.failedWith("ERR unknown command")) {
        missing.add("ACL");
      } else if (dryRun.failedWith("ERR Command")) {
        missing.add(words.get(0));
      } else if (dryRun.failedWith("NOPERM")) {
        // Not even the activator could be made.
        denied = List.of("+acl|setuser");
        break;
      } else if (!dryRun.text().equals("OK") && i < OWN.size()) {
        String right =
            words.get(0).equals("REPLICAOF") ? words.get(0) : words.get(0) + "|" + words.get(1);
        denied.add("+" + right.toLowerCase(Locale.ROOT));
      }
    }
    if (!missing.isEmpty()) {
      return "Redis has no command %s, which a failover needs; remove its rename-command line"
          .formatted(String.join(" or ", missing));
    }
    return denied.isEmpty()
        ? null
        : "Redis denies commands that a failover needs; run ACL SETUSER %s %s"
            .formatted(user, String.join(" ", denied));
  }

  /** Whether it is known to log in to its master in another way than this. */
  boolean logsInOtherwise(String password) {
    return !settings.isEmpty()
        && !(Accounts.REPLICA.equals(settings.get("masteruser"))
            && password.equals(settings.get("masterauth")));
  }

  /** Its busy-reply-threshold, if a script can keep it silent for longer than this. */
  @Nullable String silenceBeyond(Duration limit) {
    String millis = settings.get("busy-reply-threshold");
    return millis != null && (millis.equals("0") || Long.parseLong(millis) > limit.toMillis())
        ? millis
        : null;
  }

  /** How often an idle master with the same settings shows life. */
  long pingSeconds() {
    String period = settings.get("repl-ping-replica-period");
    return period == null ? DEFAULT_PING_SECONDS : Long.parseLong(period);
  }
}
