/**
 * {@code zkfc -zookeeper}: Apache ZooKeeper's own server, set up from zkfc's file, with both of its
 * doors closed to whoever lacks {@code zookeeper.auth}. Start at {@link
 * org.zkfc.ensemble.BundledServer}.
 */
@NullMarked
package org.zkfc.ensemble;

import org.jspecify.annotations.NullMarked;
