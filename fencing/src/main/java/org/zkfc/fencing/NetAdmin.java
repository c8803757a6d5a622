package org.zkfc.fencing;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.zkfc.health.ProcFs;

/**
 * Who inherits an ambient CAP_NET_ADMIN. A sidecar that has no use for it was granted it for its
 * scripts, and passes it on. One that needs it itself passes it only to commands that ask.
 */
public final class NetAdmin {
  /**
   * How a user's command asks, at its start. To a shell this is a harmless assignment, so the same
   * command also runs over ssh, or under an earlier release.
   */
  public static final String REQUEST = "KEEP_NET_ADMIN=1\\s+";

  private static final int BIT = 12;
  private static final Pattern ASKS = Pattern.compile("\\s*" + REQUEST);
  private static final Pattern AMBIENT = Pattern.compile("CapAmb:\\s*(\\p{XDigit}{1,16})");
  private static final List<String> DROP =
      List.of("setpriv", "--inh-caps=-net_admin", "--ambient-caps=-net_admin");

  /** Static, as the capability is the whole process's. */
  private static volatile boolean withheld;

  private NetAdmin() {}

  /** Says that the capability is for the sidecar's own use. Call it before any script runs. */
  public static void reserve() {
    Matcher ambient = AMBIENT.matcher(ProcFs.SYSTEM.read(ProcessHandle.current().pid(), "status"));
    withheld = ambient.find() && (Long.parseUnsignedLong(ambient.group(1), 16) >>> BIT & 1) == 1;
  }

  static boolean isAskedFor(String script) {
    return ASKS.matcher(script).lookingAt();
  }

  /** What to put before a program that has no need of it. Empty if there is nothing to drop. */
  static List<String> dropper() {
    return withheld ? DROP : List.of();
  }
}
