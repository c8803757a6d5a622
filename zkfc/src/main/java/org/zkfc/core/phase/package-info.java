/** What comes next? One class for each phase. {@code org.zkfc.core} has the table of them. */
@NullMarked
package org.zkfc.core.phase;

import org.jspecify.annotations.NullMarked;
