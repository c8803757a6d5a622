package org.zkfc.core.turn;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Traits;

/**
 * What one sidecar's decisions are configured with.
 *
 * @param incarnation random for each run of the sidecar
 * @param place its host and status address
 * @param base the path of the cluster's znodes, for messages
 * @param priorities of every member, this one included
 * @param addresses of their services, only to tell whether files agree
 * @param fenceMethods for each member, the names of the methods that a successor runs, in order
 * @param kills it may kill its own service's process
 * @param selfFences it demotes its own service when the lease runs out
 */
public record ControllerConfig(
    String self,
    String incarnation,
    String place,
    String base,
    Map<String, Integer> priorities,
    Map<String, String> addresses,
    Timing timing,
    Traits traits,
    Map<String, List<String>> fenceMethods,
    boolean kills,
    boolean selfFences) {

  public ControllerConfig {
    priorities = Collections.unmodifiableMap(new TreeMap<>(priorities));
    addresses = Map.copyOf(addresses);
    fenceMethods = Map.copyOf(fenceMethods);
  }

  public ControllerConfig withTiming(Timing next) {
    return new ControllerConfig(
        self,
        incarnation,
        place,
        base,
        priorities,
        addresses,
        next,
        traits,
        fenceMethods,
        kills,
        selfFences);
  }

  public List<String> members() {
    return List.copyOf(priorities.keySet());
  }

  public List<String> peers() {
    List<String> peers = new ArrayList<>(priorities.keySet());
    peers.remove(self);
    return peers;
  }

  public boolean knows(String member) {
    return priorities.containsKey(member);
  }

  public int priority(String member) {
    return priorities.getOrDefault(member, 0);
  }

  public Term.Holder holder() {
    return new Term.Holder(self, incarnation);
  }
}
