package org.zkfc.sdk;

import java.net.URI;

/**
 * The member that a standby should replicate from: the active, or before a promotion, another
 * standby that has more. So a standby must serve its data to the others too.
 *
 * @param service its {@code member.ID.service} in the sidecar's configuration
 * @param epoch that of the election which named it
 */
public record Upstream(String id, URI service, long epoch) {}
