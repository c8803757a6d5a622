package org.zkfc.elector.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.zkfc.elector.client.BlockingZnodes;
import org.zkfc.elector.client.Stored;
import org.zkfc.elector.state.ZnodeCodec;

/** A session with which a test writes znodes, as a controller or an operator would. */
public final class Hand implements AutoCloseable {
  private final BlockingZnodes znodes;

  public Hand(ZooKeeperSettings settings) throws IOException {
    znodes = new BlockingZnodes(settings, Duration.ofSeconds(30), true);
    znodes.begin();
    znodes.createBase();
  }

  public void put(String path, Record value) {
    write(path, ZnodeCodec.encode(value), false);
  }

  public void put(String path, String text) {
    write(path, text.getBytes(UTF_8), false);
  }

  /** Makes an ephemeral znode. */
  public void hold(String path, Record value) {
    write(path, ZnodeCodec.encode(value), true);
  }

  public void hold(String path, String text) {
    write(path, text.getBytes(UTF_8), true);
  }

  public synchronized void delete(String path) throws IOException {
    znodes.begin();
    assertThat(znodes.commit(List.of(new Znodes.Delete(path, -1)))).isTrue();
  }

  /** Null if the znode is missing or unreadable. */
  public synchronized <T extends Record> T get(String path, Class<T> type) throws IOException {
    znodes.begin();
    return Stored.read(znodes, path, type).value();
  }

  public synchronized Znodes.Node node(String path) throws IOException {
    znodes.begin();
    return znodes.read(path);
  }

  public synchronized List<String> children(String path) throws IOException {
    znodes.begin();
    return znodes.children(path);
  }

  @Override
  public void close() {
    znodes.close(Duration.ofMillis(1));
  }

  private synchronized void write(String path, byte[] data, boolean ephemeral) {
    try {
      znodes.begin();
      List<Znodes.Op> ops = new ArrayList<>();
      String parent = path.substring(0, path.lastIndexOf('/'));
      if (znodes.read(parent) == null) {
        ops.add(new Znodes.Create(parent, new byte[0], false));
      }
      ops.add(
          znodes.read(path) == null
              ? new Znodes.Create(path, data, ephemeral)
              : new Znodes.Update(path, data, -1));
      assertThat(znodes.commit(ops)).isTrue();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
