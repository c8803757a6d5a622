package org.zkfc.gate;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The activation that the gate is there for. It is noted in the table, for the next sidecar.
 *
 * @param process a digest of the service's instance, whose own text is not safe in a rule
 * @param until on the {@link BootClock}; 0 once it can get no more time
 */
public record Tenant(long epoch, String process, long until) {
  private static final Pattern NOTE = Pattern.compile("epoch (\\d+) process (\\S+) until (\\d+)");

  static Tenant of(long epoch, String instance, long until) {
    return new Tenant(epoch, digest(instance), until);
  }

  /** Null if the listing has no note. Its time says what to expect, and must grant nothing. */
  static @Nullable Tenant notedIn(String listing) {
    Matcher note = NOTE.matcher(listing);
    if (!note.find()) {
      return null;
    }
    long date = Long.parseLong(note.group(3));
    long until = date == 0 ? 0 : Math.max(1, date - System.currentTimeMillis() + BootClock.now());
    return new Tenant(Long.parseLong(note.group(1)), note.group(2), until);
  }

  /** By the wall clock, as a container's uptime may start again with the container. */
  String note() {
    long date = evicted() ? 0 : until - BootClock.now() + System.currentTimeMillis();
    return "epoch " + epoch + " process " + process + " until " + date;
  }

  boolean is(String instance) {
    return process.equals(digest(instance));
  }

  public Tenant until(long next) {
    return new Tenant(epoch, process, next);
  }

  boolean evicted() {
    return until == 0;
  }

  public boolean lapsedAt(long now) {
    return now >= until;
  }

  private static String digest(String instance) {
    return UUID.nameUUIDFromBytes(instance.getBytes(UTF_8)).toString();
  }
}
