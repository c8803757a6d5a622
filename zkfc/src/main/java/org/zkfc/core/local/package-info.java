/** What is our own service doing, and how do we stop it or keep it following? */
@NullMarked
package org.zkfc.core.local;

import org.jspecify.annotations.NullMarked;
