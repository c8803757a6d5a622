/**
 * Redis Sentinel's protocol, answered from the sidecar's state.
 *
 * <p>{@link org.zkfc.redis.sentinel.Topology} decides what is true, {@link
 * org.zkfc.redis.sentinel.Commands} says it, and a {@link org.zkfc.redis.sentinel.Session} is one
 * client. All of them live on one thread, which never blocks and which the controller never waits
 * for. Text from and to clients is held as one character for each byte.
 */
@NullMarked
package org.zkfc.redis.sentinel;

import org.jspecify.annotations.NullMarked;
