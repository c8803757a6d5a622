package org.zkfc.bench;

import java.io.IOException;
import java.time.Duration;
import org.zkfc.rig.Child;

/** The greater of what the active's and the standby's controller take while nothing happens. */
public record Idle(double mebibytes, double cpuPercent) {
  public static Idle measure(Report report, Duration span, Child active, Child standby)
      throws IOException, InterruptedException {
    Footprint activeBefore = Footprint.of(active);
    Footprint standbyBefore = Footprint.of(standby);
    Thread.sleep(span.toMillis());
    Idle one = since(report, "active", activeBefore, Footprint.of(active));
    Idle other = since(report, "standby", standbyBefore, Footprint.of(standby));
    return new Idle(
        Math.max(one.mebibytes, other.mebibytes), Math.max(one.cpuPercent, other.cpuPercent));
  }

  private static Idle since(Report report, String role, Footprint before, Footprint now) {
    report.print(
        "idle beside the %s: %.0f MiB, %.2f%% of a core, %d threads",
        role, now.mebibytes(), now.cpuSince(before), now.threads());
    return new Idle(now.mebibytes(), now.cpuSince(before));
  }
}
