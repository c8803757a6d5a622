/**
 * Until when may who act? The holder's side is {@code HeldTerm}, a standby's {@code HolderWatch}.
 */
@NullMarked
package org.zkfc.core.lease;

import org.jspecify.annotations.NullMarked;
