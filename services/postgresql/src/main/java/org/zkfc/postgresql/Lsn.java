package org.zkfc.postgresql;

import java.util.Locale;

/** Places in the WAL, as bytes from its start. */
final class Lsn {
  private Lsn() {}

  /** 0 for the empty text, which is SQL's null. */
  static long parse(String text) {
    int slash = text.indexOf('/');
    return slash < 0
        ? 0
        : Long.parseLong(text.substring(0, slash), 16) << 32
            | Long.parseLong(text.substring(slash + 1), 16);
  }

  static String text(long lsn) {
    return (Long.toHexString(lsn >>> 32) + "/" + Long.toHexString(lsn & 0xFFFFFFFFL))
        .toUpperCase(Locale.ROOT);
  }

  /** Where the segment in this file begins; negative if it is no segment. */
  static long ofSegment(String file, long segmentSize) {
    return file.matches("[0-9A-F]{24}")
        ? (Long.parseLong(file.substring(8, 16), 16) << 32)
            + Long.parseLong(file.substring(16), 16) * segmentSize
        : -1;
  }
}
