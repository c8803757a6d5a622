package org.zkfc.hadoop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.zkfc.rig.Await;

/** A stock DFS client that writes files without end, and remembers which were acknowledged. */
final class Workload {
  private final DistributedFileSystem fs;
  private final ScheduledExecutorService writer = Executors.newSingleThreadScheduledExecutor();
  private final List<Path> acknowledged = new CopyOnWriteArrayList<>();
  private int attempts;
  private int checked;

  Workload(Hdfs hdfs) throws IOException {
    Configuration conf = hdfs.clientConf();
    conf.setInt("ipc.client.rpc-timeout.ms", 3000);
    conf.setInt("dfs.client.failover.sleep.base.millis", 50);
    conf.setInt("dfs.client.failover.sleep.max.millis", 300);
    conf.setInt("dfs.client.failover.max.attempts", 200);
    conf.setInt("dfs.client.block.write.locateFollowingBlock.initial.delay.ms", 20);
    conf.setInt("dfs.client.block.write.locateFollowingBlock.retries", 8);
    fs = (DistributedFileSystem) FileSystem.newInstance(conf);
    Future<?> unused = writer.scheduleWithFixedDelay(this::writeOne, 0, 150, MILLISECONDS);
  }

  DistributedFileSystem fs() {
    return fs;
  }

  private void writeOne() {
    Path file = new Path("/files/" + attempts++);
    try {
      try (OutputStream out = fs.create(file)) {
        out.write(contentOf(file).getBytes(UTF_8));
      }
      acknowledged.add(file);
    } catch (IOException notAcknowledged) {
      System.out.println(file + " was not acknowledged: " + notAcknowledged.getMessage());
    }
  }

  private static String contentOf(Path file) {
    return ("the content of " + file + "\n").repeat(20);
  }

  /** Waits for a file that was begun after now. */
  void awaitProgress() {
    int before = acknowledged.size();
    Await.until("the client to write a file", () -> acknowledged.size() >= before + 2);
  }

  /**
   * Every file is listed at its full length, and those that are new since the last call read back.
   */
  void assertNothingMissing() throws IOException {
    awaitProgress();
    List<Path> files = List.copyOf(acknowledged);
    Map<String, Long> lengths = new HashMap<>();
    for (FileStatus listed : fs.listStatus(new Path("/files"))) {
      lengths.put(listed.getPath().getName(), listed.getLen());
    }
    for (Path file : files) {
      assertThat(lengths).containsEntry(file.getName(), (long) contentOf(file).length());
    }
    readBack(files.subList(checked, files.size()));
    checked = files.size();
  }

  /** Every file reads back. */
  void assertNothingLost() throws IOException {
    awaitProgress();
    readBack(List.copyOf(acknowledged));
  }

  private void readBack(List<Path> files) throws IOException {
    for (Path file : files) {
      try (InputStream in = fs.open(file)) {
        assertThat(new String(in.readAllBytes(), UTF_8)).isEqualTo(contentOf(file));
      }
    }
    System.out.println("read back " + files.size() + " acknowledged files");
  }

  void stop() throws InterruptedException {
    writer.shutdownNow();
    writer.awaitTermination(10, SECONDS);
  }
}
