package org.zkfc.postgresql;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.ServiceRefusedException;

/** A connection to this host's server that is held ready, and made again when it has broken. */
final class KeptSession implements AutoCloseable {
  /** Statements that may be sent twice. */
  interface Use<T> {
    T of(Session session) throws IOException;
  }

  private final Site site;
  private final ReentrantLock turn = new ReentrantLock(true);
  private volatile @Nullable Session kept;

  KeptSession(Site site) {
    this.site = site;
  }

  <T> T use(Deadline deadline, Use<T> use) throws IOException {
    try {
      if (!turn.tryLock(deadline.nanosLeft(), TimeUnit.NANOSECONDS)) {
        throw deadline.missed("an answer");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("cancelled");
    }
    try {
      Session old = kept;
      if (old != null) {
        try {
          return useOrDrop(old, use);
        } catch (ServiceRefusedException | InterruptedIOException e) {
          throw e;
        } catch (IOException broken) {
          // It may be from before a restart.
        }
      }
      Session fresh = site.connect(deadline);
      kept = fresh;
      return useOrDrop(fresh, use);
    } finally {
      turn.unlock();
    }
  }

  private <T> T useOrDrop(Session session, Use<T> use) throws IOException {
    try {
      return use.of(session);
    } catch (ServiceRefusedException e) {
      throw e;
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  List<Row> rows(String sql, Deadline deadline) throws IOException {
    return use(deadline, session -> session.rows(sql, deadline));
  }

  Row row(String sql, Deadline deadline) throws IOException {
    return use(deadline, session -> session.row(sql, deadline));
  }

  @Override
  public void close() {
    Session session = kept;
    kept = null;
    if (session != null) {
      session.close();
    }
  }
}
