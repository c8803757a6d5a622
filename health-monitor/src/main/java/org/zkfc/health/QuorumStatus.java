package org.zkfc.health;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a service that {@linkplain QuorumReplication replicates by quorum} adds to its status.
 *
 * @param minCopies the fewest copies that the operator accepts; 0 for a majority of the members
 * @param followers of an active: the standbys that would confirm a write now, if it asked them
 * @param confirmed of an active: what enough members have; null if that is not known
 * @param detached of a standby: the last epoch that it has left for good, if it follows nobody and
 *     its position is final; else 0
 * @param whole it has all that this member ever confirmed, in a history that a sidecar began. Not
 *     so after its data was wiped or replaced, until it has caught up, or a promotion by hand.
 * @param lastDataEpoch the highest that it has heard of
 * @param behind of a standby: by how much its readers trail the active, as far as it knows
 * @param setAside what its last rejoin took out of its data, and where that is kept; may be empty
 */
public record QuorumStatus(
    int minCopies,
    List<String> followers,
    @Nullable Position confirmed,
    long detached,
    boolean whole,
    long lastDataEpoch,
    long behind,
    String setAside) {}
