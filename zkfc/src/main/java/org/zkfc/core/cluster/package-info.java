/** What do ZooKeeper and the other members say, and whose data is fresher? */
@NullMarked
package org.zkfc.core.cluster;

import org.jspecify.annotations.NullMarked;
