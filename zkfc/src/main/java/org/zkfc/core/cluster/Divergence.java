package org.zkfc.core.cluster;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.turn.Reason;
import org.zkfc.core.turn.ReasonCode;
import org.zkfc.health.Lineage;
import org.zkfc.health.Position;
import org.zkfc.health.ServiceStatus;

/**
 * Tells when members hold data of which none has all the others', so that only a person can choose.
 */
public final class Divergence {
  private record Copy(String member, long offset, Lineage lineage) {
    boolean hasAllOf(Copy other) {
      return reaches(other.lineage.id(), other.offset)
          || (other.offset <= other.lineage.branchedAt()
              && reaches(other.lineage.parent(), other.offset));
    }

    private boolean reaches(String history, long wanted) {
      return !history.isEmpty()
          && ((history.equals(lineage.id()) && offset >= wanted)
              || (history.equals(lineage.parent()) && lineage.branchedAt() >= wanted));
    }
  }

  private Divergence() {}

  /** What each holds; null if one has all that the others have, or has data of a later epoch. */
  public static @Nullable Reason among(Map<String, ServiceStatus> answers) {
    long newest = 0;
    for (ServiceStatus status : answers.values()) {
      newest = Math.max(newest, status.position() == null ? 0 : status.position().dataEpoch());
    }
    List<Copy> copies = new ArrayList<>();
    for (Map.Entry<String, ServiceStatus> answer : answers.entrySet()) {
      Position position = answer.getValue().position();
      Lineage lineage = answer.getValue().lineage();
      if (position != null
          && lineage != null
          && (position.dataEpoch() == newest || answer.getValue().quorum() != null)) {
        copies.add(new Copy(answer.getKey(), position.offset(), lineage));
      }
    }
    if (copies.isEmpty()
        || copies.stream().anyMatch(copy -> copies.stream().allMatch(copy::hasAllOf))) {
      return null;
    }
    return ReasonCode.DIVERGED.with(
        copies.stream()
            .map(copy -> copy.member() + " has " + copy.lineage().contents())
            .collect(Collectors.joining(", ")));
  }
}
