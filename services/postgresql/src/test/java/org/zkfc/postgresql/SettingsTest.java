package org.zkfc.postgresql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
  @Test
  void anEditKeepsOtherLinesAndAnyValue() {
    String theirs = "# Do not edit\nwork_mem = '5MB'\nsearch_path = 'caf\u00e9'\n";
    String value = "host=h passfile='/it\\'s \u00fc'";
    String edited =
        AutoConf.edit(
            theirs + "PRIMARY_CONNINFO 'old' # by hand\ngone = 1\n",
            Map.of("primary_conninfo", value),
            Set.of("gone"));

    assertThat(edited).startsWith(theirs).hasLineCount(4);
    assertThat(AutoConf.parse(edited)).containsEntry("primary_conninfo", value);
  }

  @Test
  void idsThatPostgresWouldConfuseGetNamesOfTheirOwn() {
    List<String> ids = List.of("db-1", "db.1", "db_1", "DB_1", "x".repeat(64), "x".repeat(63));

    assertThat(ids.stream().map(id -> Names.standby(id, 1L << 52)))
        .doesNotHaveDuplicates()
        .allMatch(name -> name.matches("[a-z0-9_]{1,63}"));
  }

  @ParameterizedTest
  @CsvSource({
    "postgresql.data, data, whole path",
    "postgresql.min-copies, 0, from 1",
    "postgresql.sslmode, verify-full, need postgresql.sslrootcert",
    "postgresql.sslmode, on, must be one of",
    "postgresql.sslcert, /c.crt, needs postgresql.sslkey"
  })
  void aWrongValueIsRefusedWithItsKey(String key, String value, String words) {
    Map<String, String> settings =
        new HashMap<>(Map.of("postgresql.data", "/d", "postgresql.bin", "/b"));
    settings.put(key, value);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> Options.of(settings))
        .withMessageStartingWith(key)
        .withMessageContaining(words);
  }
}
