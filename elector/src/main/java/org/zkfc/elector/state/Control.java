package org.zkfc.elector.state;

import java.util.Map;

/**
 * The content of {@code control}: what operators have said.
 *
 * @param confirmed for each member said to be down, the epoch of the suspect that was meant; {@link
 *     #NO_TERM} if it was said while there was no term
 * @param epochFloor the last epoch before {@code -formatZK}
 */
public record Control(boolean paused, Map<String, Long> confirmed, long epochFloor) {
  public static final long NO_TERM = 0;
  public static final Control NONE = new Control(false, Map.of(), 0);

  public Control {
    confirmed = Map.copyOf(confirmed);
  }

  public boolean confirms(String member, long epoch) {
    Long said = confirmed.get(member);
    return said != null && said == epoch;
  }
}
