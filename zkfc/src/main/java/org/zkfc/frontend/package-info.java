/** How a kind of service answers its own clients from the sidecar, in their protocol. */
@NullMarked
package org.zkfc.frontend;

import org.jspecify.annotations.NullMarked;
