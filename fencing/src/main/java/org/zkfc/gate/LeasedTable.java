package org.zkfc.gate;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.logging.log4j.LogManager;
import org.zkfc.health.ServiceRefusedException;

/**
 * An nftables table whose chain {@code lease} returns while the lease runs, and else goes to the
 * chain {@code shut}. The owner's rules jump to the first and fill the second. In every command,
 * {@code $T} stands for the table.
 */
public final class LeasedTable {
  /** The time that a timer is first allowed for reaching the kernel. */
  private static final long TRANSIT_MILLIS = 8;

  /** The kernel rounds a timeout down to its ticks, and takes none for "never". */
  private static final long SHORTEST_TIMER_MILLIS = 20;

  /** Rules can be looked for only by a listing, which also reads every set of the table. */
  private static final long INSPECTION_MILLIS = 4000;

  private interface Work {
    void run() throws IOException;
  }

  private final Nft nft;
  private final String table;
  private final Supplier<List<String>> rules;

  /** No timer's name is used twice, so a rule that comes late finds its own timer or none. */
  private int timer = ThreadLocalRandom.current().nextInt();

  /** Each change needs this in the table, so none that was sent before an installation lands. */
  private int installation;

  private boolean installed;
  private long inspectAt;

  /** The table was put back for some other change, and its lease is yet to follow. */
  private boolean leaseLost;

  /**
   * @param table its family and name
   * @param rules commands that create the owner's sets, chains and rules, or renew them in place
   */
  public LeasedTable(Nft nft, String table, Supplier<List<String>> rules) {
    this.nft = nft;
    this.table = table;
    this.rules = rules;
  }

  /** Leaves a lease that is there as it is. A new table lets everything pass. */
  public synchronized void install() throws IOException {
    installed = false;
    installation = ThreadLocalRandom.current().nextInt(Integer.MAX_VALUE);
    List<String> commands =
        new ArrayList<>(
            List.of(
                "add table $T",
                "add set $T timers { type mark; flags timeout; }",
                "add set $T installation { type mark; }",
                "flush set $T installation",
                "add element $T installation { " + installation + " }",
                "add chain $T lease",
                "add chain $T rehearsal",
                "add chain $T shut"));
    commands.addAll(rules.get());
    send(commands);
    installed = true;
    inspectAt = BootClock.now() + INSPECTION_MILLIS;
  }

  /**
   * Lets packets pass until {@link BootClock} reads {@code until}, and no longer.
   *
   * @param note kept in the table for the next sidecar; no quotes
   * @throws ServiceRefusedException if that time has come. The table is then as it was.
   */
  public void runUntil(long until, String note) throws IOException {
    runUntil(until, note, running -> List.of());
  }

  /** In one transaction with {@code also}, which is given the match for "the lease runs". */
  synchronized void runUntil(long until, String note, Function<String, List<String>> also)
      throws IOException {
    mending(() -> point("lease", until, note, also));
    leaseLost = false;
  }

  /** As {@link #runUntil}, in a chain that no packet passes. */
  synchronized void rehearse(long until, String note) throws IOException {
    mending(() -> point("rehearsal", until, note, running -> List.of()));
  }

  private void point(String chain, long until, String note, Function<String, List<String>> also)
      throws IOException {
    String name = startTimer(until);
    // Timers stand still while the host is suspended. The date does not, but counts seconds.
    long date = (System.currentTimeMillis() + until - BootClock.now()) / 1000 + 1;
    String running = "meta mark & 0 | " + name + " @timers meta time < " + date;
    sendIfOurs(
        joined(
            List.of(
                "flush chain $T " + chain,
                "add rule $T " + chain + " " + running + " return",
                lastRule(chain, note)),
            also.apply(running)));
  }

  /** A timer that was slow to start may end too late, so none is used before we know. */
  private String startTimer(long until) throws IOException {
    for (long transit = TRANSIT_MILLIS; ; transit *= 2) {
      long length = until - BootClock.now() - transit;
      if (length < SHORTEST_TIMER_MILLIS) {
        throw new ServiceRefusedException("the lease ran out before it reached the kernel");
      }
      String name = Integer.toUnsignedString(++timer);
      send(List.of("add element $T timers { " + name + " timeout " + length + "ms }"));
      if (BootClock.now() + length <= until) {
        return name;
      }
    }
  }

  /** Ends the lease now, in one transaction with {@code also}. */
  public synchronized void shut(String note, List<String> also) throws IOException {
    change(joined(List.of("flush chain $T lease", lastRule("lease", note)), also));
    leaseLost = false;
  }

  /** Lets packets pass with no lease, in one transaction with {@code also}. */
  public void open(List<String> also) throws IOException {
    change(joined(List.of("flush chain $T lease"), also));
  }

  /** For the owner's own sets and chains. */
  public synchronized void change(List<String> commands) throws IOException {
    mending(() -> sendIfOurs(commands));
  }

  public synchronized void remove() throws IOException {
    inspectAt = Long.MAX_VALUE;
    change(List.of("delete table $T"));
    installed = false;
  }

  /** Whether the last lease is still there. */
  synchronized boolean inPlace() {
    try {
      // A question would have nft read every set on the host, and an empty change does not.
      change(List.of());
      return !leaseLost;
    } catch (IOException unknown) {
      return false;
    }
  }

  /** The listing of a part, such as {@code chain $T lease}. */
  public synchronized String list(String part) throws IOException {
    StringBuilder listing = new StringBuilder();
    mending(() -> listing.append(send(List.of("list " + part))));
    return listing.toString();
  }

  /** Its family and name. */
  @Override
  public String toString() {
    return table;
  }

  /** A reload of the firewall takes the table away, and nft may have been killed. */
  private void mending(Work work) throws IOException {
    if (installed) {
      try {
        work.run();
        inspectIfDue();
        return;
      } catch (ServiceRefusedException e) {
        throw e;
      } catch (IOException e) {
        LogManager.getLogger(LeasedTable.class)
            .warn("putting the nftables table {} back ({})", table, e.getMessage());
      }
    }
    leaseLost = true;
    install();
    work.run();
  }

  /** {@code nft flush table} leaves the sets and the empty chains, so every change still lands. */
  private void inspectIfDue() throws IOException {
    if (BootClock.now() >= inspectAt) {
      inspectAt = BootClock.now() + INSPECTION_MILLIS;
      if (!send(List.of("list chain $T shut")).contains("drop")) {
        throw new IOException("its rules are gone");
      }
    }
  }

  private void sendIfOurs(List<String> commands) throws IOException {
    String element = " element $T installation { " + installation + " }";
    send(joined(List.of("delete" + element, "add" + element), commands));
  }

  private String send(List<String> commands) throws IOException {
    return nft.run(List.of(String.join("; ", commands).replace("$T", table)));
  }

  private static String lastRule(String chain, String note) {
    return "add rule $T " + chain + " goto shut comment \"" + note + "\"";
  }

  private static List<String> joined(List<String> first, List<String> second) {
    List<String> both = new ArrayList<>(first);
    both.addAll(second);
    return both;
  }
}
