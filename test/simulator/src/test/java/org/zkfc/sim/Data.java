package org.zkfc.sim;

import java.util.ArrayList;
import java.util.List;
import org.zkfc.health.Lineage;
import org.zkfc.health.Position;

/**
 * The writes on one disk: the first {@code offset} of a history. Each activation branches the
 * history, so two disks can hold equally many writes, and not the same ones.
 */
record Data(Data.Branch branch, long offset) {
  static final Data EMPTY = new Data(new Branch("", 0, null), 0);

  /** What one activation wrote, on top of {@code base}. */
  static final class Branch {
    private final String id;
    private final long epoch;
    private final Data base;
    private final List<Long> writtenAt = new ArrayList<>();

    private Branch(String id, long epoch, Data base) {
      this.id = id;
      this.epoch = epoch;
      this.base = base;
    }

    private long start() {
      return base == null ? 0 : base.offset;
    }
  }

  /** 0 for data from before the first election. */
  long epoch() {
    return branch.epoch;
  }

  Data branched(String id, long epoch) {
    return new Data(new Branch(id, epoch, this), offset);
  }

  /** All that has been written on this branch. */
  Data tip() {
    return new Data(branch, branch.start() + branch.writtenAt.size());
  }

  /** The tip, after one more write. */
  Data written(long now) {
    branch.writtenAt.add(now);
    return tip();
  }

  /** The first so many of its writes. */
  Data upTo(long count) {
    return count <= branch.start() && branch.base != null
        ? branch.base.upTo(count)
        : new Data(branch, count);
  }

  /** What of this had been written by then, if this branch had begun. */
  Data asOf(long instant) {
    long kept = offset;
    while (kept > branch.start() && writtenAt(kept) > instant) {
      kept--;
    }
    return new Data(branch, kept);
  }

  private long writtenAt(long write) {
    return branch.writtenAt.get((int) (write - branch.start() - 1));
  }

  /** Whether this is {@code other}, or grew out of it. */
  boolean continues(Data other) {
    Data own = on(other.branch);
    return own != null && own.offset >= other.offset;
  }

  /** How many of the writes of {@code other} this does not have. */
  long lacks(Data other) {
    Data theirs = other;
    while (on(theirs.branch) == null) {
      theirs = theirs.branch.base;
    }
    return other.offset - Math.min(theirs.offset, on(theirs.branch).offset);
  }

  private Data on(Branch wanted) {
    Data data = this;
    while (data != null && data.branch != wanted) {
      data = data.branch.base;
    }
    return data;
  }

  /** As Redis tells it, where epoch 0 means no data at all. */
  Position position() {
    return new Position(lineage() == null ? branch.epoch : 1, offset);
  }

  Lineage lineage() {
    return branch.epoch != 0 || branch.base == null
        ? null
        : new Lineage(branch.id, branch.base.branch.id, branch.start(), offset + " writes");
  }

  @Override
  public String toString() {
    return position() + (lineage() == null ? "" : " in " + branch.id);
  }
}
