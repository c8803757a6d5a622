package org.zkfc.sdk;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LeaseClockTest {
  private static final long LEASE = 3000;

  private long monotonic;
  private long wall = 1_767_225_600_000L;
  private long boot = 86_400_000;
  private boolean hasBootClock = true;
  private int bootReadings;
  private long stall;

  private LeaseClock clock() {
    return new LeaseClock(() -> monotonic, () -> wall, this::readBoot);
  }

  private OptionalLong readBoot() {
    bootReadings++;
    pass(stall);
    stall = 0;
    return hasBootClock ? OptionalLong.of(boot / 10 * 10) : OptionalLong.empty();
  }

  private void pass(long millis) {
    monotonic += millis;
    wall += millis;
    boot += millis;
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "a suspension, true, 60000, 60000, false",
    "a suspension and a larger step back, true, -60000, 60000, false",
    "a short suspension, true, 1000, 1000, true",
    "a step forward, true, 60000, 0, true",
    "a step back, true, -60000, 0, true",
    "a suspension with no boot clock, false, 60000, 60000, false",
    "a step back with no boot clock, false, -60000, 0, true"
  })
  void theFirstCheckAfterAJumpIsRight(
      String name, boolean bootClock, long wallJump, long bootJump, boolean acts) {
    hasBootClock = bootClock;
    Lease lease = new Lease(clock(), 5, LEASE);
    assertThat(lease.actingEpoch()).isPresent();
    pass(1);
    wall += wallJump;
    boot += bootJump;
    assertThat(lease.actingEpoch().isPresent()).isEqualTo(acts);

    pass(LEASE - bootJump % LEASE);
    assertThat(lease.actingEpoch()).isEmpty();
  }

  @Test
  void aLeaseStaysEndedWhenTheWallClockComesBack() {
    hasBootClock = false;
    Lease lease = new Lease(clock(), 5, LEASE);
    wall += LEASE;
    assertThat(lease.actingEpoch()).isEmpty();
    wall -= LEASE;
    assertThat(lease.actingEpoch()).isEmpty();
  }

  @Test
  void theWallClockDecidesIfTheBootClockCannotBeReadJustThen() {
    LeaseClock clock = clock();
    hasBootClock = false;
    wall += LEASE;
    assertThat(clock.getAsLong()).isEqualTo(LEASE);
  }

  @Test
  void aComparisonFindsASuspensionThatTheWallClockHides() {
    LeaseClock clock = clock();
    boot += LEASE;
    clock.compare();
    assertThat(clock.getAsLong()).isEqualTo(LEASE);
  }

  @Test
  void neitherRoundingNorAStallInAComparisonCountsAsASuspension() {
    LeaseClock clock = clock();
    for (int i = 0; i < 100; i++) {
      pass(1003);
      stall = i % 2 * 500L;
      clock.compare();
    }
    assertThat(clock.getAsLong()).isEqualTo(monotonic);
  }

  @Test
  void theBootClockIsReadOnceForAStepAndNotForEachAction() {
    LeaseClock clock = clock();
    bootReadings = 0;
    for (int i = 0; i < 1000; i++) {
      pass(7);
      wall += i == 500 ? 60_000 : 0;
      assertThat(clock.getAsLong()).isEqualTo(monotonic);
    }
    assertThat(bootReadings).isOne();
  }
}
