package org.zkfc.elector;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.zkfc.elector.state.Control;
import org.zkfc.elector.state.Layout;
import org.zkfc.elector.state.Suspect;
import org.zkfc.elector.state.Term;
import org.zkfc.elector.state.ZnodeCodec;
import org.zkfc.elector.zookeeper.Znodes.Check;
import org.zkfc.elector.zookeeper.Znodes.Create;
import org.zkfc.elector.zookeeper.Znodes.Delete;
import org.zkfc.elector.zookeeper.Znodes.Op;
import org.zkfc.elector.zookeeper.Znodes.Update;

/** The one transaction behind a {@link TermWrite}: term, orders, lock and breadcrumb together. */
final class TermTransaction {
  private static final int ANY_VERSION = -1;

  private final Candidacy candidacy;
  private final Layout layout;
  private final Term term;
  private final Snapshot seen;
  private final Snapshot.Basis basis;
  private final List<Op> ops = new ArrayList<>();

  private TermTransaction(Candidacy candidacy, TermWrite write) {
    this.candidacy = candidacy;
    this.layout = candidacy.layout();
    this.term = write.term();
    this.seen = write.seen();
    this.basis = seen.basis();
  }

  static List<Op> of(Candidacy candidacy, TermWrite write) {
    TermTransaction transaction = new TermTransaction(candidacy, write);
    if (write.founding() == null) {
      transaction.continueLineage();
    } else {
      transaction.found(write.founding());
    }
    transaction.lock();
    transaction.breadcrumb();
    return transaction.ops;
  }

  private void continueLineage() {
    // A recreated term counts its versions from 0 again, so the version alone would not do.
    ops.add(new Check(token(basis.tokens().get(0)), ANY_VERSION));
    ops.add(new Update(layout.term(), ZnodeCodec.encode(term), basis.termVersion()));
    if (basis.controlVersion() != Snapshot.ABSENT) {
      // Once -pause has returned, nothing that was decided without knowing of it can land.
      ops.add(new Check(layout.control(), basis.controlVersion()));
    }
  }

  private void found(TermWrite.Founding founding) {
    basis.tokens().forEach(old -> ops.add(new Delete(token(old), ANY_VERSION)));
    put(layout.term(), ZnodeCodec.encode(term), basis.termVersion());
    ops.add(new Create(token(founding.token()), new byte[0], false));
    // Confirmations are used up: they must not speak for the next loss of the term.
    Control before = seen.control();
    Control control =
        new Control(
            founding.paused(), Map.of(), term.epoch(), before == null ? null : before.drained());
    put(layout.control(), ZnodeCodec.encode(control), basis.controlVersion());
  }

  private void lock() {
    if (seen.stockLock() != null) {
      throw new IllegalStateException("the term is not ours to write under a stock lock");
    }
    if (term.holder() != null && seen.lockIsMine()) {
      ops.add(new Check(layout.lock(), SnapshotReader.OUR_LOCK_VERSION));
      return;
    }
    if (basis.lockVersion() != Snapshot.ABSENT) {
      ops.add(new Delete(layout.lock(), basis.lockVersion()));
    }
    if (term.holder() != null) {
      byte[] name = candidacy.names().encode(candidacy.self());
      ops.add(new Create(layout.lock(), name, true));
      ops.add(new Update(layout.lock(), name, 0));
    }
  }

  /** Touches only a breadcrumb that was read under our lock, and that the term accounts for. */
  private void breadcrumb() {
    String named = basis.breadcrumbMember();
    if (!seen.lockIsMine()
        || seen.strayBreadcrumb() != null
        || (named != null && term.suspect(named) != null)) {
      return;
    }
    for (Suspect suspect : term.suspects()) {
      if (!suspect.presumed() && candidacy.members().contains(suspect.member())) {
        put(
            layout.breadcrumb(),
            candidacy.names().encode(suspect.member()),
            basis.breadcrumbVersion());
        return;
      }
    }
    if (basis.breadcrumbVersion() != Snapshot.ABSENT) {
      ops.add(new Delete(layout.breadcrumb(), basis.breadcrumbVersion()));
    }
  }

  private void put(String path, byte[] data, int version) {
    ops.add(
        version == Snapshot.ABSENT
            ? new Create(path, data, false)
            : new Update(path, data, version));
  }

  private String token(String name) {
    return layout.term() + "/" + name;
  }
}
