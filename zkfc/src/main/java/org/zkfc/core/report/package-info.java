/** What do we say? One reason feeds the log, the member's znode and the status. */
@NullMarked
package org.zkfc.core.report;

import org.jspecify.annotations.NullMarked;
