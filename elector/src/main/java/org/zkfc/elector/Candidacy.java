package org.zkfc.elector;

import java.util.List;
import org.zkfc.elector.state.Layout;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.elector.state.NodeNames;

/**
 * Who stands in which election.
 *
 * @param place this sidecar's host and status address, as in its {@link MemberRecord}
 */
public record Candidacy(
    Layout layout, NodeNames names, List<String> members, String self, String place) {}
