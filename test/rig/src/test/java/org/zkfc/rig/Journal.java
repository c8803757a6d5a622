package org.zkfc.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;

/**
 * What the test services did, in a file that they all append to. Instants are {@link
 * System#nanoTime}, which on Linux is one clock for every process.
 */
public record Journal(Path file) {
  /** What a service records. */
  public enum Kind {
    ACTIVATED,
    ACTED,
    /** It was demoted, or its lease ran out. */
    STOPPED,
    FOLLOWED,
    TURNED_KNOB
  }

  /** One line. */
  public record Entry(long at, String member, Kind kind, long epoch) {}

  public void append(Entry entry) {
    String line = entry.at() + " " + entry.member() + " " + entry.kind() + " " + entry.epoch();
    try (FileOutputStream out = new FileOutputStream(file.toFile(), true)) {
      out.write((line + "\n").getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The entries of one kind after an instant, oldest first. */
  public List<Entry> since(long instant, Kind kind) throws IOException {
    String text = Files.exists(file) ? Files.readString(file) : "";
    return text.substring(0, text.lastIndexOf('\n') + 1)
        .lines()
        .map(line -> line.split(" ", 4))
        .map(f -> new Entry(Long.parseLong(f[0]), f[1], Kind.valueOf(f[2]), Long.parseLong(f[3])))
        .filter(entry -> entry.kind() == kind && entry.at() > instant)
        .sorted(Comparator.comparingLong(Entry::at))
        .toList();
  }

  /** Waits for the member's first entry of this kind after the instant. */
  public Entry await(String member, Kind kind, long instant) {
    return Await.await(member + " " + kind + " in " + file)
        .until(
            () -> since(instant, kind).stream().filter(e -> e.member().equals(member)).findFirst(),
            found -> found.isPresent())
        .orElseThrow();
  }

  /**
   * Waits until the member has acted {@code span} from now, and asserts that no service has changed
   * its role since the instant.
   */
  public void assertUndisturbed(String member, long instant, Duration span) throws IOException {
    long end = System.nanoTime() + span.toNanos();
    Await.await(member + " to go on acting in " + file)
        .pollInterval(Duration.ofMillis(200))
        .until(() -> !since(end, Kind.ACTED).isEmpty() || !since(instant, Kind.STOPPED).isEmpty());
    assertThat(since(instant, Kind.STOPPED)).as("stops in %s", file).isEmpty();
    assertThat(since(instant, Kind.ACTIVATED)).as("activations in %s", file).isEmpty();
    assertThat(since(end, Kind.ACTED)).extracting(Entry::member).containsOnly(member);
  }

  /** Asserts that epochs never fell and none had two members, so no two acted at once. */
  public void assertOneAtATime() throws IOException {
    List<Entry> acts = since(Long.MIN_VALUE, Kind.ACTED);
    for (int i = 1; i < acts.size(); i++) {
      Entry before = acts.get(i - 1);
      Entry after = acts.get(i);
      if (after.epoch() < before.epoch()
          || (after.epoch() == before.epoch() && !after.member().equals(before.member()))) {
        throw new AssertionError(
            "two actives or a falling epoch in " + file + ": " + before + ", then " + after);
      }
    }
  }
}
