package org.zkfc.health;

import java.time.Duration;
import java.util.function.Predicate;

/**
 * What a service says of its own process. It counts only once /proc bears out all of it.
 *
 * @param pid in the service's own PID namespace
 * @param cpuTime of all its threads so far. Unlike an uptime, no step of the clock changes it.
 * @param commandLine whether this, with a NUL after each argument, could be its command line
 */
public record ProcessClaim(long pid, Duration cpuTime, Predicate<String> commandLine) {}
