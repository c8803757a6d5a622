/** The cluster as a command sees it: calls that block, for an operator who waits. */
@NullMarked
package org.zkfc.elector.client;

import org.jspecify.annotations.NullMarked;
