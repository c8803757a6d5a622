package org.zkfc.elector.state;

/**
 * A member's promise to confirm no write of this epoch or an earlier one, and what it had then.
 *
 * @param whole it has all that it ever confirmed
 */
public record Detached(long epoch, long dataEpoch, long offset, boolean whole) {}
