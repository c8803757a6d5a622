package org.zkfc.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.zkfc.rig.Command;

/** Prints a benchmark's figures and verdicts as they come, and saves the bars of the chart. */
public final class Report {
  static final Path FOLDER = Command.home().resolve("target/bench");

  private final String name;
  private final List<String> bars = new ArrayList<>();
  private boolean missed;

  public Report(String name) {
    this.name = name;
    print("== %s, on %d cores", name, Runtime.getRuntime().availableProcessors());
  }

  public void print(String format, Object... values) {
    System.out.println(String.format(Locale.ROOT, format, values));
  }

  public void times(String what, Samples millis) {
    print(
        "%-52s median %8.1f ms, p95 %8.1f, trials %d",
        what, millis.median(), millis.p95(), millis.count());
  }

  public void times(String what, Failovers trials) {
    times(what, trials.total);
    if (trials.detection.count() > 0) {
      print(
          "  medians: detection %.1f, proof %.1f, election %.1f",
          trials.detection.median(), trials.proof.median(), trials.election.median());
    }
    if (trials.teardown.count() > 0) {
      print("  the kernel closed the dead process's sockets after %.1f", trials.teardown.median());
    }
    if (trials.service.count() > 0) {
      print("  then the service's own transition: %.1f", trials.service.median());
    }
  }

  /** Times that are also a bar of the chart, beside the other controllers' for this fault. */
  public void bar(String fault, String controller, Failovers trials) {
    times(fault + ": " + controller, trials);
    bars.add(new Chart.Bar(fault, controller, trials.median(), trials.p95()).line());
  }

  public void bar(String fault, String controller, Samples millis) {
    times(fault + ": " + controller, millis);
    bars.add(new Chart.Bar(fault, controller, millis.median(), millis.p95()).line());
  }

  public void atMost(String what, double measured, double limit) {
    verdict(measured <= limit, what, measured, "at most", limit);
  }

  public void atLeast(String what, double measured, double limit) {
    verdict(measured >= limit, what, measured, "at least", limit);
  }

  private void verdict(boolean met, String what, double measured, String bound, double limit) {
    missed |= !met;
    print("%s %s: %.2f; the target is %s %s", met ? "MET " : "MISS", what, measured, bound, limit);
  }

  /** Ends the process, with 1 if a target was missed. */
  public void exit() throws IOException {
    Files.createDirectories(FOLDER);
    Files.write(FOLDER.resolve(name + ".tsv"), bars);
    System.exit(missed ? 1 : 0);
  }
}
