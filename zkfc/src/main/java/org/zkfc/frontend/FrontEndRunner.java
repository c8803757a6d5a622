package org.zkfc.frontend;

import com.codahale.metrics.MetricRegistry;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.status.StatusSource;

/** Starts a front end when a configuration first asks for one, so that others load none of it. */
public final class FrontEndRunner {
  private final StatusSource source;
  private final MetricRegistry metrics;
  private FrontEnd.@Nullable Server server;

  public FrontEndRunner(StatusSource source, MetricRegistry metrics) {
    this.source = source;
    this.metrics = metrics;
  }

  /** As {@link FrontEnd.Server#configure}. It may block, so it is not for the control thread. */
  public synchronized void configure(Setup setup, Member self) {
    FrontEnd wanted = self.service().ability(FrontEnd.class).orElse(null);
    if (server == null && wanted != null) {
      server = wanted.newServer(source, metrics);
    }
    if (server != null) {
      server.configure(setup, self);
    }
  }
}
