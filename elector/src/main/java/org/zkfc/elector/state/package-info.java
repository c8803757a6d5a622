/** What is stored in the znodes, where, and in which bytes. These are plain values. */
@NullMarked
package org.zkfc.elector.state;

import org.jspecify.annotations.NullMarked;
