package org.zkfc.core.phase;

import org.jspecify.annotations.Nullable;
import org.zkfc.core.turn.Reason;
import org.zkfc.health.Position;

/**
 * On what a member of a service with quorum replication is to be activated.
 *
 * @param has its final position
 * @param stopped what shows that no earlier activation can acknowledge; null if too few detached
 * @param proven it has every acknowledged write
 */
record Warrant(Position has, @Nullable Reason stopped, boolean proven) {}
