package org.zkfc.sim;

import java.util.ArrayList;
import java.util.List;

/** Clients' writes, and standbys that copy them a little later. */
final class Replication {
  private final SimCluster cluster;
  private final World world;

  /** The branch of the latest activation, or else all that the disks held at the start. */
  private final List<Data> newest = new ArrayList<>();

  private SimService writer;
  private int branches;
  long writes;

  Replication(SimCluster cluster) {
    this.cluster = cluster;
    world = cluster.world;
    if (cluster.scenario.replicates) {
      world.every(cluster.scenario.lease() / 16, this::step);
    }
  }

  void activated(SimService service) {
    if (!cluster.scenario.quorum()) {
      service.host.data = service.host.data.branched("h" + ++branches, service.epoch);
    }
    writer = service;
    newest.clear();
    newest.add(service.host.data);
  }

  boolean flowing() {
    return writer != null && writer.acting();
  }

  void write(SimService service) {
    Host host = service.host;
    if (cluster.scenario.replicates && service.writing() && service.epoch != 0) {
      host.data = host.data.written(world.now());
      writes++;
    }
  }

  /** Data from before the cluster started: {@code base}, and so many writes of its own. */
  Data earlier(Data base, long epoch, long count) {
    Data data = base.branched("h" + ++branches, epoch);
    for (long i = 0; i < count; i++) {
      data = data.written(Long.MIN_VALUE);
    }
    return data;
  }

  /** Copies of one history, branches of it, and strangers to it. */
  void fillDisks() {
    Data common = earlier(Data.EMPTY, 0, 20);
    for (Host host : cluster.hosts()) {
      Data part = new Data(common.branch(), world.oneOf(List.of(5, 12, 20, 20)));
      host.data =
          switch ((int) world.between(0, 5)) {
            case 0 -> Data.EMPTY;
            case 1 -> earlier(Data.EMPTY, 0, world.between(1, 30));
            case 2 -> earlier(part, 0, world.between(1, 10));
            default -> part;
          };
      newest.add(host.data);
      world.log(host, "holds " + host.data);
    }
  }

  /** Whether any successor would lack something, though it copied from whomever it liked. */
  boolean lossIsUnavoidable() {
    if (cluster.scenario.quorum()) {
      // Nor can the sidecars know what a disk had confirmed before it was lost.
      return cluster.hosts().stream().anyMatch(host -> host.emptiedAt != Long.MIN_VALUE)
          || waitsForANewMember();
    }
    for (Host host : cluster.hosts()) {
      if (newest.stream().allMatch(d -> host.data.continues(d.epoch() == 0 ? d : d.tip()))) {
        return false;
      }
    }
    return cluster.scenario.replicates;
  }

  /** They cannot tell one that has yet to catch up from one whose disk was lost. */
  private boolean waitsForANewMember() {
    return cluster.hosts().stream().noneMatch(host -> host.serviceDown() || host.sidecarDown())
        && cluster.hosts().stream().anyMatch(host -> host.data.offset() < host.promises.owes)
        && cluster.hosts().stream()
            .anyMatch(host -> host.sidecar.report().code().equals("TOO_FEW_COPIES"));
  }

  private void step() {
    for (Host host : cluster.hosts()) {
      if (!host.serviceDown()) {
        write(host.service);
        host.service.replica.step();
      }
    }
    if (cluster.scenario.quorum()) {
      cluster.commits.step();
    }
  }
}
