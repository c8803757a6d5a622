package org.zkfc.postgresql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import org.zkfc.health.Quorum;

/** What members are called inside PostgreSQL, whose names are short and blind to case. */
final class Names {
  static final String SLOT_PREFIX = "zkfc_";

  /** As {@code synchronous_standby_names}: no commit is acknowledged. */
  static final String NOBODY = "ANY 1 (\"zkfc: not promoted\")";

  private static final int LONGEST_LABEL = 32;
  private static final Pattern COUNT = Pattern.compile("ANY (\\d{1,2}) \\(.*");

  private Names() {}

  private static String label(String member) {
    String plain = member.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "_");
    if (plain.equals(member) && plain.length() <= LONGEST_LABEL) {
      return plain;
    }
    CRC32 sum = new CRC32();
    sum.update(member.getBytes(UTF_8));
    return "%.32s_%08x".formatted(plain, sum.getValue());
  }

  static String slot(String member) {
    return SLOT_PREFIX + label(member);
  }

  /** Its {@code application_name}. Whoever has a name in the list confirms, so it has the epoch. */
  static String standby(String member, long epoch) {
    return label(member) + "_" + epoch;
  }

  /** The {@code synchronous_standby_names} of this primary. */
  static String standbys(Quorum quorum, String primary, long epoch) {
    if (quorum.copies() == 1) {
      return "";
    }
    return quorum.members().stream()
        .filter(member -> !member.equals(primary))
        .map(member -> '"' + standby(member, epoch) + '"')
        .collect(joining(", ", "ANY " + (quorum.copies() - 1) + " (", ")"));
  }

  /** How many standbys a commit waits for. Of a list that is not ours, at least this many. */
  static int awaited(String standbys) {
    Matcher count = COUNT.matcher(standbys);
    return count.matches() ? Integer.parseInt(count.group(1)) : standbys.isEmpty() ? 0 : 1;
  }
}
