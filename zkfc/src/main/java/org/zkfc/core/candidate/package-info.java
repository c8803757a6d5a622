/**
 * Who may be active, and who is best? {@code Eligibility} speaks for this member; the rest ask
 * others.
 */
@NullMarked
package org.zkfc.core.candidate;

import org.jspecify.annotations.NullMarked;
