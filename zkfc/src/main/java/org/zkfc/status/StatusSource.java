package org.zkfc.status;

import java.time.Duration;
import org.zkfc.core.Standing;
import org.zkfc.elector.Snapshot;
import org.zkfc.elector.state.History;

/** What the status server shows. Called from many threads; only {@link #freshStanding} waits. */
public interface StatusSource {
  Standing standing();

  /** Polls the service first. After {@code limit} it returns the standing that there is. */
  Standing freshStanding(Duration limit) throws InterruptedException;

  Snapshot snapshot();

  History history();
}
