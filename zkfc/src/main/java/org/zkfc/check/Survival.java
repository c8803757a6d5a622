package org.zkfc.check;

import java.util.List;
import java.util.Set;
import org.zkfc.check.ProcessCheck.Grip;
import org.zkfc.core.cluster.Quorums;
import org.zkfc.fencing.FenceCheck.Reach;
import org.zkfc.health.Traits;

/**
 * Which faults of the active end in a failover with no operator. It follows the proofs that the
 * controller accepts, from the sidecar that is left and from a successor.
 *
 * @param leased every service enforces the lease
 * @param methods what the fence methods that passed their checks can stop
 */
record Survival(
    Traits traits,
    boolean leased,
    Grip grip,
    Set<Reach> methods,
    boolean killListed,
    boolean selfFences) {
  static final String ADD_NETFENCE = " Add netfence, or";

  private static final String LEASE = "yes, once its lease has run out";
  private static final String SSH = "yes, a successor fences it on its host";
  private static final String AGENT = "yes, a successor has the fence agent switch the host off";
  private static final String KILLED_SCRIPT =
      "yes, if script.status notices it, and says standby once the service is killed";
  private static final String STORE = "yes, the store rejects its writes";
  private static final String PRETENCE =
      "no, because a fence method reports success and stops nothing, so there can be two actives";
  private static final String SEE_PROCESS = " See the line \"process\" above.";

  List<String> lines() {
    return List.of(
        "crash: " + crash(),
        "hang: " + hang(),
        "dead sidecar: " + deadSidecar(),
        "dead host: " + deadHost(),
        "cut-off host: " + cutOffHost(),
        "ZooKeeper outage: " + outage());
  }

  /** With quorum replication, whatever the fence methods. */
  static List<String> byQuorum(List<String> members, int minCopies) {
    boolean spare = Quorums.least(members, minCopies) < members.size();
    String lacking = "no, because a write needs all " + members.size() + " members. Add another.";
    String left = spare ? "yes, once its lease has run out, its standbys leave it" : lacking;
    return List.of(
        "crash: "
            + (spare ? "yes, its sidecar sees the process exit" : "only once it has restarted"),
        "hang: " + (spare ? "yes, its sidecar stops it" : lacking),
        "dead sidecar: " + (spare ? left : "the active is left as it is"),
        "dead host: " + left,
        "cut-off host: " + left,
        "ZooKeeper outage: yes, the active stays, but nothing fails over until ZooKeeper is back");
  }

  private String crash() {
    if (traits.addressIsTheRole()) {
      return "yes, its port stops accepting";
    }
    if (!traits.exitIsProof()) {
      return "yes, if script.status notices it, and script.standby then succeeds";
    }
    if (grip != Grip.NONE) {
      return "yes, its sidecar sees the process exit";
    }
    if (leased) {
      return LEASE;
    }
    if (methods.contains(Reach.PROCESS)) {
      return SSH;
    }
    return ofWhatIsGone(
        "no, because its sidecar cannot see the process exit, so the cluster waits for a restart."
            + SEE_PROCESS);
  }

  private String hang() {
    if (traits.addressIsTheRole()) {
      return "only if its port stops accepting. To ask the program more, use scripts.";
    }
    if (grip == Grip.KILLS) {
      return traits.exitIsProof() ? "yes, its sidecar kills it" : KILLED_SCRIPT;
    }
    String outlook =
        traits.exitIsProof()
            ? "no, because nothing can stop a service that does not answer."
            : "only if script.status notices it, and script.standby stops the service.";
    String remedy = killListed ? "" : " Add the fence method kill.";
    if (grip == Grip.NONE || killListed) {
      remedy += SEE_PROCESS;
    }
    return ofWhatMayRun(true, outlook + remedy);
  }

  private String deadSidecar() {
    if (traits.reachableByPeers()) {
      return leased ? LEASE : "yes, a successor tells the service to step down";
    }
    return ofWhatMayRun(
        true,
        selfFences
            ? "no, because selffence trusts the dead sidecar, so there can be two actives. Add"
                + " a fence method before it."
            : "no, because only that sidecar can stop the service. Have a supervisor restart it,"
                + " or add a fence method.");
  }

  private String deadHost() {
    if (leased) {
      return LEASE;
    }
    return selfFences && !traits.storageFences() && !methods.contains(Reach.HOST)
        ? "yes, selffence takes it to have stopped"
        : ofWhatIsGone("no, because " + noProof() + "." + hostRemedy());
  }

  private String cutOffHost() {
    return ofWhatMayRun(
        false,
        selfFences
            ? "yes, if its sidecar is running and can demote it"
            : "no, because " + noProof() + "." + hostRemedy());
  }

  private String outage() {
    return "yes, the active stays"
        + (leased || selfFences || traits.hasFloatingIp() ? " while it reaches every member" : "")
        + ", but nothing fails over until ZooKeeper is back";
  }

  /** For a service that has in fact stopped, so that even a method that pretends is right. */
  private String ofWhatIsGone(String otherwise) {
    if (traits.storageFences()) {
      return STORE;
    }
    if (methods.contains(Reach.NOTHING)) {
      return "yes, a fence method always reports success";
    }
    if (methods.contains(Reach.HOST)) {
      return AGENT;
    }
    return methods.contains(Reach.TRUSTED)
        ? "yes, if the fence method that could not be tried succeeds then"
        : otherwise;
  }

  private String ofWhatMayRun(boolean hostAnswers, String otherwise) {
    if (methods.contains(Reach.NOTHING) && !traits.storageFences()) {
      return PRETENCE;
    }
    if (leased) {
      return LEASE;
    }
    if (hostAnswers && methods.contains(Reach.PROCESS)) {
      return traits.exitIsProof() ? SSH : KILLED_SCRIPT;
    }
    return ofWhatIsGone(otherwise);
  }

  private String hostRemedy() {
    return (traits.binding() == Traits.Binding.EXIT ? " Add" : ADD_NETFENCE)
        + " an agent or a shell method that powers the host off, or be ready to run haadmin -confirmFenced.";
  }

  private String noProof() {
    return methods.contains(Reach.PROCESS)
        ? "the fence methods need to reach the host, and the service does not enforce the lease"
        : "no working fence method reaches it, and the service does not enforce the lease";
  }
}
