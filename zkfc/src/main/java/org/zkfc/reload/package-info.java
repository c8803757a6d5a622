/**
 * Replaces the configuration of a running sidecar. {@link org.zkfc.reload.Reloader} takes a new one
 * whole, or refuses it whole.
 */
@NullMarked
package org.zkfc.reload;

import org.jspecify.annotations.NullMarked;
