package org.zkfc.bench;

import java.util.regex.Pattern;

/** The cases of a benchmark to run: those in whose name the pattern {@code CASES} is found. */
public final class Cases {
  private static final Pattern CHOSEN = Pattern.compile(System.getenv().getOrDefault("CASES", ""));

  private Cases() {}

  public static boolean has(String name) {
    return CHOSEN.matcher(name).find();
  }
}
