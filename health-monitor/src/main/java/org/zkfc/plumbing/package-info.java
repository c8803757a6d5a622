/** Threads, names, TLS and HTTP, for every module of the sidecar. It knows nothing of failover. */
@NullMarked
package org.zkfc.plumbing;

import org.jspecify.annotations.NullMarked;
