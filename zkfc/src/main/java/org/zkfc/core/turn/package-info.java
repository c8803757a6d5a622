/** What one turn is made of: the time, events in, effects and calls out, reasons, and settings. */
@NullMarked
package org.zkfc.core.turn;

import org.jspecify.annotations.NullMarked;
