/** The floating IP, which the lease binds, and the kind of service that has no other role. */
@NullMarked
package org.zkfc.address;

import org.jspecify.annotations.NullMarked;
