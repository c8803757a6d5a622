package org.zkfc.hadoop;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.net.StandardSocketFactory;
import org.zkfc.rig.Await;

/** A stock DFS client that changes the namespace every 10 ms, and times its longest pause. */
final class TimedClient implements AutoCloseable {
  private static final Path ROOT = new Path("/");

  private final FileSystem fs;
  private final ScheduledExecutorService writer = Executors.newSingleThreadScheduledExecutor();
  private final List<Long> acks = new CopyOnWriteArrayList<>();
  private final Future<?> writing;

  TimedClient(Hdfs hdfs, Map<String, String> settings) throws IOException {
    Configuration conf = hdfs.clientConf();
    settings.forEach(conf::set);
    // With a socket factory of its own, it shares neither connection nor timeouts with another.
    conf.set("hadoop.rpc.socket.factory.class.default", OwnSockets.class.getName());
    fs = FileSystem.newInstance(conf);
    writing = writer.scheduleWithFixedDelay(this::write, 0, 10, MILLISECONDS);
    awaitProgress();
  }

  /** Equal only to itself. */
  public static final class OwnSockets extends StandardSocketFactory {
    @Override
    public boolean equals(Object other) {
      return this == other;
    }

    @Override
    public int hashCode() {
      return System.identityHashCode(this);
    }
  }

  private void write() {
    try {
      fs.setTimes(ROOT, acks.size(), -1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    acks.add(System.nanoTime());
  }

  private void awaitProgress() {
    int before = acks.size();
    Await.await("the client to write")
        .failFast("it has given up", writing::isDone)
        .until(() -> acks.size() >= before + 5);
  }

  /** In milliseconds, among those that ended after this reading of {@link System#nanoTime}. */
  double longestPause(long since) {
    awaitProgress();
    long longest = 0;
    for (int i = acks.size() - 1; i > 0 && acks.get(i) > since; i--) {
      longest = Math.max(longest, acks.get(i) - acks.get(i - 1));
    }
    return longest / 1e6;
  }

  @Override
  public void close() throws IOException {
    writer.shutdownNow();
    fs.close();
  }
}
