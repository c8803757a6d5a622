package org.zkfc.status;

import java.time.Duration;
import org.zkfc.core.report.ControllerStatus;
import org.zkfc.elector.Snapshot;
import org.zkfc.elector.state.History;

/**
 * What the status server shows. Called from many threads; only {@link #freshControllerStatus}
 * waits.
 */
public interface StatusSource {
  ControllerStatus controllerStatus();

  /** Polls the service first. After {@code limit} it returns the status that there is. */
  ControllerStatus freshControllerStatus(Duration limit) throws InterruptedException;

  Snapshot snapshot();

  History history();
}
