package org.zkfc.core.candidate;

import java.util.List;

/**
 * On what grounds a member claimed.
 *
 * @param preferred the last holder has compared already, and chose this member
 * @param handedOver that holder was the active, and saw this member get its last write
 * @param ordered it is part of an operator's handover, which a pause does not stop
 * @param forced the operator accepts stale data
 * @param passedOver members that have just failed to do their part, and are not waited for again
 */
public record ClaimGrounds(
    boolean preferred,
    boolean handedOver,
    boolean ordered,
    boolean forced,
    List<String> passedOver) {
  public static final ClaimGrounds NONE = new ClaimGrounds(false, false, false, false, List.of());
}
