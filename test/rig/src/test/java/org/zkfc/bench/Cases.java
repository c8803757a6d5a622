package org.zkfc.bench;

import java.util.List;

/** The parts of a benchmark that are to run: all, or those that {@code CASES=a,b} names. */
public record Cases(List<String> chosen) {
  public static Cases among(String... known) {
    String asked = System.getenv().getOrDefault("CASES", "");
    List<String> chosen = List.of(asked.isEmpty() ? known : asked.split(",", -1));
    if (!List.of(known).containsAll(chosen)) {
      throw new IllegalArgumentException(
          "CASES is " + asked + ", and this benchmark has " + String.join(",", known));
    }
    return new Cases(chosen);
  }

  public boolean has(String name) {
    return chosen.contains(name);
  }
}
