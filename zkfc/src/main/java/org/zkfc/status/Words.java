package org.zkfc.status;

import java.util.Collection;
import java.util.List;

/** Puts names and others' words into sentences. */
public final class Words {
  private Words() {}

  /** As in "a, b and c". */
  public static String list(Collection<String> names, String conjunction) {
    List<String> all = List.copyOf(names);
    int last = all.size() - 1;
    return last < 1
        ? String.join("", all)
        : String.join(", ", all.subList(0, last)) + " " + conjunction + " " + all.get(last);
  }

  /** A service's words may bring their own full stop. */
  public static String sentence(String text) {
    return text.endsWith(".") ? text : text + ".";
  }
}
