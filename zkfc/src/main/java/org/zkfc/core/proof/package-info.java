/** Has that member stopped? {@code Prover} has the proofs in order, and a new one goes there. */
@NullMarked
package org.zkfc.core.proof;

import org.jspecify.annotations.NullMarked;
