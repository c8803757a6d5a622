package org.zkfc.elector.state;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The content of {@code control}: what operators have said.
 *
 * @param confirmed for each member said to be down, the epoch of the suspect that was meant; {@link
 *     #NO_TERM} if it was said while there was no term
 * @param epochFloor no epoch above it had begun at the last founding, {@code -formatZK}, or
 *     confirmation with no term
 * @param drained the members that are not to be elected; null if there are none
 */
public record Control(
    boolean paused, Map<String, Long> confirmed, long epochFloor, @Nullable List<String> drained) {
  public static final long NO_TERM = 0;
  public static final Control NONE = new Control(false, Map.of(), 0);

  public Control {
    confirmed = Map.copyOf(confirmed);
    drained = drained == null || drained.isEmpty() ? null : List.copyOf(new TreeSet<>(drained));
  }

  /** With nobody drained. */
  public Control(boolean paused, Map<String, Long> confirmed, long epochFloor) {
    this(paused, confirmed, epochFloor, null);
  }

  public Control pausing(boolean next) {
    return new Control(next, confirmed, epochFloor, drained);
  }

  public boolean drains(String member) {
    return drained != null && drained.contains(member);
  }

  public Control draining(String member, boolean drains) {
    Set<String> next = new TreeSet<>(drained == null ? List.of() : drained);
    if (drains) {
      next.add(member);
    } else {
      next.remove(member);
    }
    return new Control(paused, confirmed, epochFloor, List.copyOf(next));
  }

  /** With an operator's word on the suspect of this epoch, or on {@link #NO_TERM}. */
  public Control confirming(String member, long epoch, long highestEpoch) {
    boolean outdated = epoch == NO_TERM && highestEpoch > epochFloor;
    Map<String, Long> next = new HashMap<>(outdated ? Map.of() : confirmed);
    next.put(member, epoch);
    return new Control(paused, next, outdated ? highestEpoch : epochFloor, drained);
  }

  /**
   * A word that was given with no term counts only until a later epoch is known, as a restore can
   * bring it back.
   */
  public boolean confirms(String member, long epoch, long highestEpoch) {
    Long said = confirmed.get(member);
    return said != null && (said == NO_TERM ? highestEpoch <= epochFloor : said == epoch);
  }
}
