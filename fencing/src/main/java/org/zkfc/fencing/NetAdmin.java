package org.zkfc.fencing;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.zkfc.health.ProcFs;

/**
 * Who inherits an ambient CAP_NET_ADMIN or CAP_NET_RAW. A sidecar that has no use for it was
 * granted it for its scripts, and passes it on. One that needs it itself passes it only to commands
 * that ask.
 */
public final class NetAdmin {
  /**
   * How a user's command asks, at its start. To a shell this is a harmless assignment, so the same
   * command also runs over ssh, or under an earlier release.
   */
  public static final String REQUEST = "KEEP_NET_ADMIN=1\\s+";

  private static final int ADMIN_BIT = 12;
  private static final int RAW_BIT = 13;
  private static final Pattern ASKS = Pattern.compile("\\s*" + REQUEST);
  private static final Pattern AMBIENT = Pattern.compile("CapAmb:\\s*(\\p{XDigit}{1,16})");

  /** Static, as the capabilities are the whole process's. */
  private static final Set<String> WITHHELD = new ConcurrentSkipListSet<>();

  private NetAdmin() {}

  /** Says that the capability is for the sidecar's own use. Call it before any script runs. */
  public static void reserve() {
    reserve("-net_admin", ADMIN_BIT);
  }

  /** The same, and CAP_NET_RAW with it, whose packets could answer for an address. */
  public static void reserveWithRaw() {
    reserve();
    reserve("-net_raw", RAW_BIT);
  }

  private static void reserve(String drop, int bit) {
    Matcher ambient = AMBIENT.matcher(ProcFs.SYSTEM.read(ProcessHandle.current().pid(), "status"));
    if (ambient.find() && (Long.parseUnsignedLong(ambient.group(1), 16) >>> bit & 1) == 1) {
      WITHHELD.add(drop);
    }
  }

  static boolean isAskedFor(String script) {
    return ASKS.matcher(script).lookingAt();
  }

  /** What to put before a program that has no need of it. Empty if there is nothing to drop. */
  static List<String> dropper() {
    String drops = String.join(",", WITHHELD);
    return drops.isEmpty()
        ? List.of()
        : List.of("setpriv", "--inh-caps=" + drops, "--ambient-caps=" + drops);
  }
}
