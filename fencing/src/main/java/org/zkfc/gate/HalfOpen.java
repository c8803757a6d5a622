package org.zkfc.gate;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.logging.log4j.LogManager;
import org.zkfc.fencing.Command;
import org.zkfc.fencing.CommandResult;
import org.zkfc.plumbing.Daemons;

/**
 * Ends the service's side of the connections whose clients the gate has reset. It would keep them,
 * and could be full when the clients come back. The rules note them in a set.
 */
final class HalfOpen {
  static final String SET = "refused";

  /** Its listing must fit into what {@link Nft} reads. */
  static final int MAX_FLOWS = 8192;

  private static final int FLOWS_AT_ONCE = 100;
  private static final Duration LIMIT = Duration.ofSeconds(10);
  private static final Pattern FLOW =
      Pattern.compile("([\\p{XDigit}.:]+) \\. (\\d+) \\. ([\\p{XDigit}.:]+) \\. (\\d+)");

  private final LeasedTable table;
  private final AtomicBoolean running = new AtomicBoolean();
  private volatile boolean due;
  private volatile boolean warned;
  private boolean stopped;

  HalfOpen(LeasedTable table) {
    this.table = table;
  }

  /** The gate has been shut, or may have been. */
  void expect() {
    due = true;
  }

  /** Returns at once. */
  void endIfDue() {
    if (due && running.compareAndSet(false, true)) {
      due = false;
      Daemons.start("netfence-half-open", this::endAll);
    }
  }

  private void endAll() {
    try {
      for (Family ip : Family.values()) {
        String set = ip.named(SET);
        List<MatchResult> flows = FLOW.matcher(list(set)).results().toList();
        for (int from = 0; from < flows.size(); from += FLOWS_AT_ONCE) {
          end(set, flows.subList(from, Math.min(flows.size(), from + FLOWS_AT_ONCE)));
        }
      }
    } catch (IOException | TimeoutException e) {
      if (!warned) {
        LogManager.getLogger(HalfOpen.class)
            .warn("the service keeps the connections that netfence has reset: {}", e.getMessage());
      }
      warned = true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      running.set(false);
    }
  }

  private void end(String set, List<MatchResult> flows)
      throws IOException, TimeoutException, InterruptedException {
    String filter =
        flows.stream()
            .map(
                flow ->
                    "( dst [%s]:%s and src [%s]:%s )"
                        .formatted(flow.group(1), flow.group(2), flow.group(3), flow.group(4)))
            .collect(joining(" or "));
    CommandResult ss =
        new Command(List.of("ss", "--kill", "--tcp", "--numeric", filter), Map.of(), "")
            .withNetAdmin()
            .run(LIMIT);
    if (ss.status() != 0) {
      throw new IOException(
          "ss, of the package iproute2, failed: %.200s".formatted(ss.output().strip()));
    }
    String elements =
        flows.stream().map(MatchResult::group).collect(joining(", ", set + " { ", " }"));
    // To delete one that has gone meanwhile would be an error.
    change(List.of("add element $T " + elements, "delete element $T " + elements));
  }

  /** From now on it leaves the table alone, as any use would put back one that was removed. */
  synchronized void stop() {
    stopped = true;
  }

  private synchronized String list(String set) throws IOException {
    return stopped ? "" : table.list("set $T " + set);
  }

  private synchronized void change(List<String> commands) throws IOException {
    if (!stopped) {
      table.change(commands);
    }
  }
}
