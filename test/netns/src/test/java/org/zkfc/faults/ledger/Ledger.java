package org.zkfc.faults.ledger;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.zkfc.sdk.Position;

/** A list of values that survives SIGKILL. Its file holds the data epoch, then the values. */
final class Ledger {
  private final Path file;
  private final List<Long> values = new ArrayList<>();
  private long dataEpoch;

  Ledger(Path file) throws IOException {
    this.file = file;
    if (Files.exists(file)) {
      LongBuffer saved = ByteBuffer.wrap(Files.readAllBytes(file)).asLongBuffer();
      dataEpoch = saved.get();
      while (saved.hasRemaining()) {
        values.add(saved.get());
      }
    }
  }

  Position position() {
    return new Position(dataEpoch, values.size());
  }

  List<Long> from(long offset) {
    return List.copyOf(values.subList((int) Math.min(offset, values.size()), values.size()));
  }

  void append(List<Long> more) throws IOException {
    Files.write(file, bytes(more), StandardOpenOption.APPEND);
    values.addAll(more);
  }

  void replace(long epoch, List<Long> all) throws IOException {
    Path next = Path.of(file + ".next");
    Files.write(next, bytes(List.of(epoch)));
    Files.write(next, bytes(all), StandardOpenOption.APPEND);
    Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
    dataEpoch = epoch;
    values.clear();
    values.addAll(all);
  }

  private static byte[] bytes(List<Long> longs) {
    ByteBuffer bytes = ByteBuffer.allocate(longs.size() * Long.BYTES);
    longs.forEach(bytes::putLong);
    return bytes.array();
  }
}
