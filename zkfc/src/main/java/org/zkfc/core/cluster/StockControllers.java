package org.zkfc.core.cluster;

import org.jspecify.annotations.Nullable;
import org.zkfc.elector.Snapshot;

/**
 * Hadoop's own controllers, which run beside ours during a migration. They know nothing of the
 * term, only of the lock and the breadcrumb.
 *
 * @param lockHolder whom one of them holds the lock for. Meanwhile the term is not ours to write
 * @param strayActive whom one has made active, if the term does not know of that yet
 * @param everSeen one has held the lock since we started, so the breadcrumb tells of any activation
 */
public record StockControllers(
    @Nullable String lockHolder, @Nullable String strayActive, boolean everSeen) {
  static final StockControllers NONE = new StockControllers(null, null, false);

  StockControllers after(Snapshot snapshot) {
    String lock = snapshot.stockLock();
    return new StockControllers(lock, snapshot.strayBreadcrumb(), everSeen || lock != null);
  }

  public boolean holdLock() {
    return lockHolder != null;
  }
}
