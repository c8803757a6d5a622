package org.zkfc.health;

import org.jspecify.annotations.Nullable;

/**
 * The result of one poll.
 *
 * @param status null unless the service gave a valid answer
 * @param process names the local process behind {@code status}, if it could be identified
 * @param askedAt the monotonic clock, in nanoseconds, before the poll was sent; of a service that
 *     stayed busy, the first poll; of an exit, when it was seen
 * @param detail why it is not healthy; empty if it is
 */
public record HealthReport(
    Health health,
    @Nullable ServiceStatus status,
    @Nullable String process,
    long askedAt,
    String detail) {}
