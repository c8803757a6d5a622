package org.zkfc.rig;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.awaitility.core.ConditionFactory;

/**
 * What the sidecars say when one member serves and the others could take over. Whether the services
 * agree is for each kind's own tests to ask.
 */
public final class Steady {
  private Steady() {}

  /** Whether one sidecar's {@code /status} is that of a steady cluster with this active. */
  public static boolean says(Web status, String active, boolean electable) {
    return status.field("active").equals(active)
        && status.field("healthy").equals("true")
        && status.field("zookeeper").equals("true")
        && (status.field("id").equals(active)
            ? status.field("state").equals("active") && status.field("holding").equals("true")
            : status.field("state").equals("standby")
                && status.field("candidate").equals(String.valueOf(electable)));
  }

  /** Waits until every sidecar says so of the same active, and returns that member. */
  public static <M extends Member> M await(
      ConditionFactory wait, List<M> members, Predicate<M> electable) {
    List<Web> statuses =
        wait.until(
            () -> members.stream().map(member -> member.get("/status")).toList(),
            all -> agree(all, members, electable));
    String active = statuses.get(0).field("active");
    return members.stream().filter(member -> member.id().equals(active)).findFirst().orElseThrow();
  }

  private static <M> boolean agree(List<Web> statuses, List<M> members, Predicate<M> electable) {
    String active = statuses.get(0).field("active");
    return !active.isEmpty()
        && IntStream.range(0, members.size())
            .allMatch(i -> says(statuses.get(i), active, electable.test(members.get(i))));
  }
}
