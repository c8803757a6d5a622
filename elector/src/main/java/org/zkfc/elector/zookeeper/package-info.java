/** The way to ZooKeeper: sessions, logins and ACLs, behind {@code Znodes}. It knows no election. */
@NullMarked
package org.zkfc.elector.zookeeper;

import org.jspecify.annotations.NullMarked;
