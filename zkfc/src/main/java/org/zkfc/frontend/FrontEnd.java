package org.zkfc.frontend;

import com.codahale.metrics.MetricRegistry;
import org.zkfc.config.ConfigException;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.health.PeerService;
import org.zkfc.status.SharedSettings;
import org.zkfc.status.StatusSource;

/** An {@linkplain PeerService#ability ability}: a port on which a sidecar directs clients. */
public interface FrontEnd extends SharedSettings.Source {
  /** The server does not listen until it is configured. */
  Server newServer(StatusSource source, MetricRegistry metrics);

  /** The front end of this sidecar. */
  interface Server {
    /**
     * Listens as {@code self} says, or not at all if that has no front end. Clients stay connected.
     *
     * @throws ConfigException if it cannot, and then nothing has changed
     */
    void configure(Setup setup, Member self);
  }
}
