/** Practice, so that a sidecar's first failover runs on loaded and compiled code. */
@NullMarked
package org.zkfc.rehearsal;

import org.jspecify.annotations.NullMarked;
