/**
 * The kernel enforces the lease. {@code GatedService} wraps a service, {@link
 * org.zkfc.gate.Tenancy} decides, and {@code Gatekeeper} acts; {@code PortGate} has the rules;
 * {@link org.zkfc.gate.LeasedTable} ties them to a timer.
 *
 * <p>Any command may land late, as any process may be frozen, and none may then do harm.
 */
@NullMarked
package org.zkfc.gate;

import org.jspecify.annotations.NullMarked;
