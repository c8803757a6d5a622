package org.zkfc.status;

import java.time.Duration;
import java.util.function.Consumer;
import org.zkfc.core.report.ControllerStatus;
import org.zkfc.elector.Snapshot;
import org.zkfc.elector.state.History;

/** What front ends show. Called from many threads; only {@link #freshControllerStatus} waits. */
public interface StatusSource {
  ControllerStatus controllerStatus();

  /** Polls the service first. After {@code limit} it returns the status that there is. */
  ControllerStatus freshControllerStatus(Duration limit) throws InterruptedException;

  /**
   * The feed of every status from now on. It calls from the control thread, which must not wait.
   */
  void subscribe(Consumer<ControllerStatus> subscriber);

  Snapshot snapshot();

  History history();
}
