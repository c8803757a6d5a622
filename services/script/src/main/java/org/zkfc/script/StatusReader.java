package org.zkfc.script;

import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.zkfc.fencing.CommandResult;
import org.zkfc.health.Position;
import org.zkfc.health.ReplicationLink;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceRefusedException;
import org.zkfc.health.ServiceStatus;
import org.zkfc.health.Upstream;

/** Reads the exit code and output of the status script. */
final class StatusReader {
  // The exit codes of an OCF resource agent's monitor action.
  private static final int RUNNING = 0;
  private static final int NOT_INSTALLED = 5;
  private static final int NOT_RUNNING = 7;
  private static final int PROMOTED = 8;
  private static final int FAILED_PROMOTED = 9;
  private static final int DEGRADED = 190;
  private static final int DEGRADED_PROMOTED = 191;

  private static final Pattern POSITION_LINE = Pattern.compile("position ?= ?(.*)");
  private static final Pattern POSITION = Pattern.compile("(?:(\\d{1,18}):)?(\\d{1,18})");
  private static final Pattern LINK = Pattern.compile("link ?= ?(?:none|(up|down) (\\S+) ?(.*))");

  private static final String NOT_STARTED =
      "it is not running; start it as a standby, as script.mode = hot requires";

  private final Mode mode;

  /** A program knows its upstream by address, and the controller by id. */
  private final Map<String, String> idsByAddress = new ConcurrentHashMap<>();

  StatusReader(Mode mode) {
    this.mode = mode;
  }

  void learn(Upstream upstream) {
    InetSocketAddress address = ScriptKind.address(upstream.service());
    idsByAddress.put(address.getHostString() + ":" + address.getPort(), upstream.id());
  }

  /** Null if the code is an error. */
  static @Nullable Role roleOf(int code, Mode mode) {
    return switch (code) {
      case RUNNING, DEGRADED -> mode == Mode.COLD ? Role.ACTIVE : Role.STANDBY;
      case PROMOTED, DEGRADED_PROMOTED, FAILED_PROMOTED -> Role.ACTIVE;
      case NOT_RUNNING, NOT_INSTALLED -> Role.STANDBY;
      default -> null;
    };
  }

  ServiceStatus read(CommandResult result, @Nullable String obstacle)
      throws ServiceRefusedException {
    int code = result.status();
    Role role = roleOf(code, mode);
    if (role == null) {
      throw new ServiceRefusedException(Scripts.failure(ScriptKind.STATUS, result));
    }
    boolean down = code == NOT_RUNNING && mode == Mode.HOT;
    boolean healthy = !down && code != FAILED_PROMOTED && code != NOT_INSTALLED;
    Position position = null;
    ReplicationLink link = null;
    String words = ScriptKind.STATUS + " exited with status " + code;
    for (String line : result.lastLines(Integer.MAX_VALUE)) {
      Position printed = position(line);
      Matcher linkLine = LINK.matcher(line);
      if (printed != null) {
        position = printed;
      } else if (linkLine.matches()) {
        link = role == Role.STANDBY ? link(linkLine) : null;
      } else {
        words = line;
      }
    }
    if (down) {
      words = NOT_STARTED + " (" + words + ")";
    }
    // Only a service that is down may yet turn out to hold data, so a first start waits for no
    // other.
    return new ServiceStatus(
        role, healthy, !down, "", 0, position, null, healthy ? "" : words, obstacle, link, null);
  }

  private ReplicationLink link(Matcher line) {
    String upstream = line.group(2);
    return upstream == null
        ? new ReplicationLink("", false, "it replicates from nobody")
        : new ReplicationLink(
            idsByAddress.getOrDefault(upstream, upstream),
            line.group(1).equals("up"),
            line.group(3));
  }

  private static @Nullable Position position(String line) throws ServiceRefusedException {
    Matcher labelled = POSITION_LINE.matcher(line);
    if (!labelled.matches()) {
      return null;
    }
    Matcher numbers = POSITION.matcher(labelled.group(1));
    if (!numbers.matches()) {
      throw new ServiceRefusedException(
          "%s printed '%s'; print position=EPOCH:OFFSET or position=OFFSET, in whole numbers"
              .formatted(ScriptKind.STATUS, line));
    }
    long offset = Long.parseLong(numbers.group(2));
    String epoch = numbers.group(1);
    return new Position(epoch == null ? Long.signum(offset) : Long.parseLong(epoch), offset);
  }
}
