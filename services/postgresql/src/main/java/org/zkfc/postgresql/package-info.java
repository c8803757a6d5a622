/**
 * PostgreSQL, driven by SQL, its own tools and the files of its data directory.
 *
 * <p>{@code PostgresService} is the way in. A sidecar's own server is a {@code Server}: {@code
 * Observer} reads it, {@code Steering} changes its role through one {@code Jobs} thread, and {@code
 * Upkeep} keeps it so. A position is a timeline and an LSN.
 *
 * <h2>Invariants</h2>
 *
 * <ul>
 *   <li>A primary counts only standbys named for its epoch. A standby takes that name only after it
 *       has seen that its own WAL is part of that primary's.
 *   <li>A standby has {@code synchronous_standby_names} that nobody meets, and every data directory
 *       has {@code standby.signal}. So only a sidecar's promotion leads to a commit.
 *   <li>No timeline's number is used twice.
 *   <li>WAL is copied before a rewind, and a data directory is only ever renamed.
 * </ul>
 */
@NullMarked
package org.zkfc.postgresql;

import org.jspecify.annotations.NullMarked;
