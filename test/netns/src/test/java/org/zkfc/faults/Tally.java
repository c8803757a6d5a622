package org.zkfc.faults;

import java.util.Map;
import java.util.TreeMap;
import org.zkfc.faults.history.History;

/** How much the faults that passed put to the test. */
final class Tally {
  private final Map<String, Integer> faults = new TreeMap<>();
  private long promotions;
  private long acks;
  private long lost;
  private long looks;
  private long claims;

  void add(History history) {
    faults.merge(history.episode().fault(), 1, Integer::sum);
    promotions += history.promotions().size();
    acks += history.acks().stream().filter(a -> a.ackedAt() >= history.episode().from()).count();
    lost += history.lost().size();
    looks += history.looks().size();
    claims += history.claims().size();
  }

  void print(String setup) {
    System.out.printf(
        "%s: %d faults passed, with %d failovers, %d acknowledged writes (%d lost in unsent"
            + " tails), %d looks at servers and %d at sidecars%n",
        setup,
        faults.values().stream().mapToInt(count -> count).sum(),
        promotions,
        acks,
        lost,
        looks,
        claims);
    faults.forEach((fault, count) -> System.out.printf("%5d %s%n", count, fault));
  }
}
