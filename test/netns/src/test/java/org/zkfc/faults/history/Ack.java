package org.zkfc.faults.history;

/**
 * An acknowledged write.
 *
 * @param term as in {@link Look.State}
 */
public record Ack(long sentAt, long ackedAt, String member, String term, int value) {}
