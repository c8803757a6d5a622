package org.zkfc.sdk;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Supplier;

/**
 * What a file holds, read again each second. That has a thread of its own, so a disk that stalls
 * delays neither a request nor the end of a lease.
 */
final class Renewed<T> implements Supplier<T> {
  private static final System.Logger LOG = System.getLogger(Renewed.class.getName());
  private static final int MAX_BYTES = 256 * 1024;

  /** No message may show what is in the file. */
  interface Parser<T> {
    T parse(byte[] content) throws IOException;
  }

  private final Path file;
  private final Parser<T> parser;
  private byte[] content;
  private volatile T value;
  private boolean failing;

  Renewed(Path file, Parser<T> parser) throws IOException {
    this.file = file;
    this.parser = parser;
    content = read();
    value = parser.parse(content);
  }

  @Override
  public T get() {
    return value;
  }

  /** A file that is missing, half written or wrong leaves the last value in force. */
  synchronized void renew() {
    try {
      byte[] present = read();
      if (!Arrays.equals(present, content)) {
        value = parser.parse(present);
        content = present;
        LOG.log(System.Logger.Level.INFO, "{0} has changed, and is in force", file);
      }
      failing = false;
    } catch (IOException | IllegalArgumentException e) {
      if (!failing) {
        LOG.log(System.Logger.Level.WARNING, "keeping what {0} held before: {1}", file, e);
      }
      failing = true;
    }
  }

  private byte[] read() throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new IOException(file + " is larger than the limit of " + MAX_BYTES + " bytes");
      }
      return bytes;
    }
  }
}
