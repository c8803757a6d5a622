package org.zkfc.faults;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One way to run a kind of service. The set-ups of a kind share a run's time.
 *
 * @param unelectable the members with priority 0, of which there may be one
 */
public record Setup(
    String kind,
    String name,
    List<Fence> fencing,
    Set<String> unelectable,
    List<Fault> faults,
    Factory factory) {
  public Setup {
    faults = Stream.concat(faults.stream(), WordFaults.after(faults).stream()).toList();
  }

  /** The fence methods that a site has. */
  public enum Fence {
    NETFENCE,
    KILL,
    SSH,
    POWER_OFF
  }

  /** Makes the service for a cluster, whose {@code zkfc.properties} will be in this folder. */
  public interface Factory {
    Service create(Site site, Path folder) throws IOException;
  }
}
