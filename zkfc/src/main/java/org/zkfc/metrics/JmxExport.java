package org.zkfc.metrics;

import com.codahale.metrics.MetricRegistry;
import com.codahale.metrics.jmx.JmxReporter;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import javax.management.MBeanServerFactory;
import org.zkfc.plumbing.Daemons;

/**
 * Shows the metrics over JMX once a JMX agent has started the MBean server. Starting it here would
 * cost every sidecar memory and time, whether or not anybody looks.
 */
public final class JmxExport {
  private static final long LOOK_EVERY = TimeUnit.SECONDS.toNanos(1);

  private JmxExport() {}

  public static void whenWanted(MetricRegistry registry) {
    Daemons.start("jmx-export", () -> awaitServerAndExport(registry));
  }

  private static void awaitServerAndExport(MetricRegistry registry) {
    while (MBeanServerFactory.findMBeanServer(null).isEmpty()) {
      LockSupport.parkNanos(LOOK_EVERY);
    }
    JmxReporter.forRegistry(registry)
        .inDomain("zkfc")
        .convertDurationsTo(TimeUnit.SECONDS)
        .build()
        .start();
  }
}
