package org.zkfc.hadoop.cli;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.function.Supplier;
import org.apache.hadoop.ha.ServiceFailedException;
import org.apache.hadoop.ha.ZKFCProtocol;
import org.zkfc.admin.Terminal;
import org.zkfc.controller.ZKFailoverController;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.hadoop.config.Node;

/** What this sidecar does when {@code haadmin} or a stock controller calls it. */
record ControllerCalls(Supplier<Site> site, Node self, ZKFailoverController controller)
    implements ZKFCProtocol {
  private static final long LOOK_EVERY_MILLIS = 2;

  /** Returns once the lock is free. If the NameNode did not step down, the breadcrumb names it. */
  @Override
  public void cedeActive(int millis) throws IOException {
    controller.cede(Duration.ofMillis(Math.max(0, millis)));
    long deadline = System.nanoTime() + controller.setup().timing().stepDown().toNanos();
    try {
      while (millis > 0 && controller.snapshot().lockIsMine()) {
        if (System.nanoTime() - deadline > 0) {
          throw new ServiceFailedException(
              self.id()
                  + " still holds the lock: "
                  + controller.controllerStatus().report().reason());
        }
        Thread.sleep(LOOK_EVERY_MILLIS);
      }
    } catch (InterruptedException e) {
      throw interrupted();
    }
  }

  @Override
  public void gracefulFailover() throws IOException {
    StatusReport report;
    try {
      report = controller.freshControllerStatus(site.get().timeouts().check()).report();
    } catch (InterruptedException e) {
      throw interrupted();
    }
    if (report.serving()) {
      return;
    }
    try {
      new Takeover(site.get(), self, nobodyWatching()).throughZooKeeper(controller.setup(), false);
    } catch (IOException e) {
      throw new ServiceFailedException(e.getMessage(), e);
    }
  }

  private static InterruptedIOException interrupted() {
    Thread.currentThread().interrupt();
    return new InterruptedIOException("the controller is stopping");
  }

  private static Terminal nobodyWatching() {
    PrintStream nowhere =
        new PrintStream(OutputStream.nullOutputStream(), false, StandardCharsets.UTF_8);
    return new Terminal(InputStream.nullInputStream(), nowhere, nowhere, false, false);
  }
}
