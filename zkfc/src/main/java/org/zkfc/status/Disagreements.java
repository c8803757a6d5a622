package org.zkfc.status;

import static java.util.Comparator.comparing;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * How the settings in force differ.
 *
 * @param parties by member, and under {@link #FILE}, what a command has read
 */
public record Disagreements(Map<String, SharedSettings> parties) {
  public static final Disagreements NONE = new Disagreements(Map.of());

  /** No member can have this id. */
  public static final String FILE = "this host's file";

  private static final int MAX_SHOWN = 6;

  /** A key that only some have belongs to a member, which shows in the list of members. */
  public List<String> keys() {
    return parties.values().stream()
        .flatMap(party -> party.settings().keySet().stream())
        .distinct()
        .filter(key -> holders(key).size() > 1)
        .sorted(comparing((String key) -> !key.equals("members")).thenComparing(key -> key))
        .toList();
  }

  /** Such as "election.lease is 3s for a and c, but 1s for b." */
  public String sentence(String key) {
    List<String> parts = new ArrayList<>();
    holders(key)
        .forEach(
            (value, who) ->
                parts.add(
                    (value.contains(",") ? "(" + value + ")" : value)
                        + " for "
                        + Words.list(who, "and")));
    return key + " is " + String.join(", but ", parts) + ".";
  }

  /** Empty if all agree, and none has refused a reload. */
  List<String> sentences() {
    List<String> keys = keys();
    List<String> sentences = new ArrayList<>();
    keys.stream().limit(MAX_SHOWN).map(this::sentence).forEach(sentences::add);
    if (keys.size() > MAX_SHOWN) {
      sentences.add("zkfc -check lists " + (keys.size() - MAX_SHOWN) + " more that differ.");
    }
    parties.forEach(
        (id, party) -> {
          if (party.reloadRefused()) {
            sentences.add(id + " refused its file at its last reload, and runs as before.");
          }
        });
    return sentences;
  }

  private Map<String, List<String>> holders(String key) {
    Map<String, List<String>> byValue = new LinkedHashMap<>();
    parties.forEach(
        (id, party) -> {
          String value = party.settings().get(key);
          if (value != null) {
            byValue.computeIfAbsent(value, first -> new ArrayList<>()).add(id);
          }
        });
    return byValue;
  }
}
