package org.zkfc.core.phase;

import org.jspecify.annotations.Nullable;
import org.zkfc.health.Position;
import org.zkfc.core.turn.Reason;


/**
 * On what a member of a service with quorum replication is to be activated.
 *
 * @param has its final position
 * @param stopped what shows that no earlier activation can acknowledge; null if too few detached
 * @param proven it has every acknowledged write
 */
record Warrant(Position has, @Nullable Reason stopped, boolean proven) {}
