package org.zkfc.postgresql;

import static java.util.Objects.requireNonNull;

import java.util.Map;

/** One row of an answer, by column name. SQL's null is the empty text. */
record Row(Map<String, String> columns) {
  String text(String column) {
    return requireNonNull(columns.get(column), column);
  }

  boolean is(String column) {
    return text(column).equals("t");
  }

  long number(String column) {
    return text(column).isEmpty() ? 0 : Long.parseLong(text(column));
  }

  long lsn(String column) {
    return Lsn.parse(text(column));
  }
}
