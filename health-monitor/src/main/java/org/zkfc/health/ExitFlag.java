package org.zkfc.health;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;

/** Tells in microseconds whether a thread has begun to exit, by keeping its file in /proc open. */
final class ExitFlag implements AutoCloseable {
  private final RandomAccessFile stat;

  /** The flags come within this. */
  private final byte[] start = new byte[160];

  ExitFlag(Path stat) throws IOException {
    this.stat = new RandomAccessFile(stat.toFile(), "r");
  }

  boolean raised() {
    try {
      stat.seek(0);
      int length = stat.read(start);
      return length < 0
          || (ProcFs.flags(new String(start, 0, length, ISO_8859_1)) & ProcFs.EXITING) != 0;
    } catch (IOException reaped) {
      return true;
    }
  }

  @Override
  public void close() throws IOException {
    stat.close();
  }
}
