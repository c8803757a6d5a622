package org.zkfc.admin;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.elector.client.ClusterClient;
import org.zkfc.health.ServiceStatus;

/**
 * What {@code -formatZK} would record, given what the services answer now.
 *
 * @param inactive every member that was not found active
 * @param silent those of them for which there is only the operator's word
 * @param epoch the highest that a service reports
 */
public record FormatPlan(Set<String> inactive, List<String> silent, long epoch) {
  public static FormatPlan survey(Setup setup) throws IOException {
    Map<String, Inquiry<ServiceStatus>> inquiries = new LinkedHashMap<>();
    for (Member member : setup.members()) {
      inquiries.put(
          member.id(), new Inquiry<>(() -> Members.status(member, setup.timing().healthTimeout())));
    }
    Set<String> inactive = new HashSet<>();
    List<String> silent = new ArrayList<>();
    long epoch = 0;
    for (var entry : inquiries.entrySet()) {
      ServiceStatus status = entry.getValue().answer();
      if (status == null) {
        silent.add(entry.getKey());
      } else {
        epoch = Math.max(epoch, status.epoch());
      }
      if (status == null || !status.role().mayAct()) {
        inactive.add(entry.getKey());
      }
    }
    return new FormatPlan(inactive, silent, epoch);
  }

  public void apply(ClusterClient cluster) throws IOException {
    cluster.format(inactive, Notes.of("formatted", "", epoch));
  }
}
