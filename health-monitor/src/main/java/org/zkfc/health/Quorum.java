package org.zkfc.health;

import java.util.List;
import java.util.TreeSet;

/**
 * Who confirms a write before it is acknowledged.
 *
 * @param members the active is one of them
 * @param copies how many of them must have it, the active included
 */
public record Quorum(List<String> members, int copies) {
  public Quorum {
    members = List.copyOf(new TreeSet<>(members));
    if (copies < 1 || copies > members.size()) {
      throw new IllegalArgumentException(members + " cannot hold " + copies + " copies");
    }
  }

  /** So many members always include one that has a given acknowledged write. */
  public int witnesses() {
    return members.size() - copies + 1;
  }
}
