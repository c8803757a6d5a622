package org.zkfc.core.cluster;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.zkfc.core.turn.Turn;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.elector.state.Term;

/** Who is a member, while files are changed one host at a time and so disagree. */
public final class Roster {
  private final Turn turn;
  private Map<String, MemberRecord> registered = Map.of();

  /** Where each member last said that its service is. */
  private final Map<String, String> addresses = new HashMap<>();

  /** Hosts may spell an address differently, so only the end of an agreement shows a move. */
  private final Set<String> agreedOnce = new HashSet<>();

  Roster(Turn turn) {
    this.turn = turn;
  }

  void observe(Map<String, MemberRecord> members) {
    registered = members;
    members.forEach(
        (id, said) -> {
          if (said.address() != null) {
            addresses.put(id, said.address());
            if (said.address().equals(turn.config().addresses().get(id))) {
              agreedOnce.add(id);
            }
          }
        });
  }

  /** Whether our file has this member, and the address there is not that of another host. */
  public boolean knows(String member) {
    return turn.config().knows(member) && movedFrom(member) == null;
  }

  /** Where this member runs, if our file has it somewhere else; else null. */
  private @Nullable String movedFrom(String member) {
    String said = agreedOnce.contains(member) ? addresses.get(member) : null;
    return said == null
            || member.equals(turn.config().self())
            || said.equals(turn.config().addresses().get(member))
        ? null
        : said;
  }

  /** What our file says of a member that we do not know. */
  public String howUnknown(String member) {
    String actual = turn.config().knows(member) ? movedFrom(member) : null;
    return actual == null
        ? "is not in this member's file"
        : "runs at %s, and this member's file says %s"
            .formatted(actual, turn.config().addresses().get(member));
  }

  /** Those whom this member could follow, and itself. */
  public List<String> known() {
    return turn.config().members().stream().filter(this::knows).toList();
  }

  /** A peer that could not follow this member; null if there is none. */
  public @Nullable String stranger(@Nullable Term term) {
    String self = turn.config().self();
    for (String peer : turn.config().peers()) {
      MemberRecord said = registered.get(peer);
      // For one that does not say, the last active's list is the best that there is.
      boolean lacksUs =
          (said != null && said.members() != null)
              ? !said.members().contains(self)
              : term != null && term.members().contains(peer) && !term.members().contains(self);
      if (lacksUs) {
        return peer;
      }
    }
    return null;
  }
}
