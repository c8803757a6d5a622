package org.zkfc.admin;

import org.zkfc.elector.state.HistoryEntry;

/** History entries for what operators do. */
final class Notes {
  private Notes() {}

  /** {@code deed} is followed by the user's name; {@code member} may be empty. */
  static HistoryEntry of(String deed, String member, long epoch) {
    return HistoryEntry.note(
        System.currentTimeMillis(),
        epoch,
        HistoryEntry.Kind.OPERATOR,
        member,
        deed + " by " + user());
  }

  private static String user() {
    String user = System.getProperty("user.name");
    String behind = System.getenv("SUDO_USER");
    return behind == null || behind.equals(user) ? user : behind + " (as " + user + ")";
  }
}
