package org.zkfc.elector.state;

import java.util.List;

/** Contents of znodes, for tests. */
public final class Samples {
  private Samples() {}

  public static Term activeTerm(String member, long epoch) {
    return vacantTerm(epoch)
        .heldAs(epoch, new Term.Holder(member, "run-1"), Term.Stage.ACTIVE, 3000)
        .suspecting(Suspect.foreign(member, epoch));
  }

  public static Term vacantTerm(long epoch) {
    Succession succession = Succession.after(null, new Succession.Cause("first start", null));
    return new Term(
        epoch,
        null,
        Term.Stage.VACANT,
        List.of("a", "b"),
        3000,
        List.of(),
        null,
        succession,
        null,
        null,
        null);
  }

  public static MemberRecord member(String state, String reason) {
    return new MemberRecord("host:8019", state, true, true, 7, 0, reason, null, null);
  }

  public static HistoryEntry note(String cause) {
    return HistoryEntry.note(1, 0, HistoryEntry.Kind.OPERATOR, "", cause);
  }
}
