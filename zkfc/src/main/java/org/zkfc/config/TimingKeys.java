package org.zkfc.config;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import java.time.Duration;
import org.zkfc.core.turn.Timing;

/** Reads the times, with their defaults, and checks them against each other. */
final class TimingKeys {
  /** Peers get a quarter of the lease to answer. Much less would not outlast one busy moment. */
  private static final Duration SHORTEST_LEASE = ofMillis(400);

  private static final Duration SHORTEST = ofMillis(10);

  private final Settings settings;

  private record Time(String key, Duration value) {}

  TimingKeys(Settings settings) {
    this.settings = settings;
  }

  Timing timing() {
    Time transition = read("transition.timeout", ofSeconds(60), SHORTEST);
    Time stepDown =
        settings.find("transition.step-down-timeout").isPresent()
            ? read("transition.step-down-timeout", transition.value(), SHORTEST)
            : transition;
    Time grace = read("fencing.grace", ofSeconds(1), Duration.ZERO);
    if (grace.value().compareTo(stepDown.value()) > 0) {
      throw contradiction(grace, stepDown, "a step-down would time out within its grace");
    }
    return new Timing(
        read("election.lease", ofSeconds(3), SHORTEST_LEASE).value(),
        read("election.max-lag", ofSeconds(10), Duration.ZERO).value(),
        transition.value(),
        stepDown.value(),
        grace.value(),
        fenceTimeout().value(),
        healthTimeout().value(),
        read("zookeeper.session-timeout", ofSeconds(10), ofMillis(100)).value());
  }

  Duration healthInterval() {
    Time interval = read("health.interval", ofMillis(250), SHORTEST);
    if (interval.value().compareTo(healthTimeout().value()) >= 0) {
      throw contradiction(interval, healthTimeout(), "a healthy service would look hung");
    }
    return interval.value();
  }

  /** It is checked against the fence timeout only if a method uses it. */
  Duration sshConnectTimeout(boolean used) {
    Time connect = read("fencing.ssh.connect-timeout", ofSeconds(3), SHORTEST);
    if (used && connect.value().compareTo(fenceTimeout().value()) >= 0) {
      throw contradiction(connect, fenceTimeout(), "sshfence could time out while it connects");
    }
    return connect.value();
  }

  private Time healthTimeout() {
    return read("health.timeout", ofSeconds(5), SHORTEST);
  }

  private Time fenceTimeout() {
    return read("fencing.timeout", ofSeconds(30), SHORTEST);
  }

  private Time read(String key, Duration fallback, Duration least) {
    return new Time(key, settings.get(key, text -> Values.time(text, least), fallback));
  }

  /** The defaults agree with each other, so one of the two is in the file. */
  private ConfigException contradiction(Time tooLong, Time tooShort, String consequence) {
    boolean blameShort = settings.find(tooShort.key()).isPresent();
    Time other = blameShort ? tooLong : tooShort;
    return settings
        .given(blameShort ? tooShort.key() : tooLong.key())
        .wrong(
            "%s is %s, so %s. Raise %s or lower %s."
                .formatted(
                    other.key(),
                    Values.text(other.value()),
                    consequence,
                    tooShort.key(),
                    tooLong.key()));
  }
}
