package org.zkfc.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tells which keys differ between two readings of a configuration, and shows no value. */
public final class Fingerprint {
  public static final Fingerprint NONE = new Fingerprint(Map.of(), key -> false);

  /** The keys whose values name files with keys or certificates. */
  private static final Pattern TLS_FILE = Pattern.compile(".*\\.tls\\.(ca|keystore)(\\..+)?");

  private final Map<String, Long> sums = new HashMap<>();
  private final Predicate<String> ofTheService;

  /**
   * @param values with the content of any file that they name
   * @param ofTheService whether the kind of service reads a key
   */
  public Fingerprint(Map<String, String> values, Predicate<String> ofTheService) {
    values.forEach((key, value) -> sums.put(key, sum(value)));
    this.ofTheService = ofTheService;
  }

  /** The value, and for a key that names a TLS file, what is in that. */
  public static String withTlsFile(String key, String value, Function<String, Path> resolve) {
    if (!TLS_FILE.matcher(key).matches() || value.startsWith("@")) {
      return value;
    }
    try (InputStream in = Files.newInputStream(resolve.apply(value))) {
      return value + new String(in.readNBytes(Settings.MAX_FILE_BYTES), ISO_8859_1);
    } catch (IOException | InvalidPathException notNeededHere) {
      return value;
    }
  }

  private static long sum(String value) {
    return UUID.nameUUIDFromBytes(value.getBytes(UTF_8)).getLeastSignificantBits();
  }

  /** In the order of the alphabet. */
  public List<String> changedSince(Fingerprint before) {
    return Stream.concat(sums.keySet().stream(), before.sums.keySet().stream())
        .filter(key -> !Objects.equals(sums.get(key), before.sums.get(key)))
        .distinct()
        .sorted()
        .toList();
  }

  public List<String> serviceKeysChangedSince(Fingerprint before) {
    return changedSince(before).stream().filter(ofTheService).toList();
  }
}
