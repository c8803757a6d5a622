package org.zkfc.health;

/**
 * A standby's replication, as the service itself sees it.
 *
 * @param upstream the member that it is set to copy from, with the right login; empty if none
 * @param up it is connected, and has finished any full copy
 * @param detail what is wrong, in the service's words; may be empty
 */
public record ReplicationLink(String upstream, boolean up, String detail) {}
