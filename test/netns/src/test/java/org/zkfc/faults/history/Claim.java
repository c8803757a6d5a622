package org.zkfc.faults.history;

/**
 * What a sidecar said of its member, which is judged and never believed.
 *
 * @param active {@code /active} was 200
 * @param standby {@code /standby} was 200
 */
public record Claim(long at, String member, boolean active, boolean standby, boolean candidate) {}
