package org.zkfc.sim;

import static java.util.Objects.requireNonNullElse;

import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.zkfc.core.turn.Outcome;
import org.zkfc.core.turn.Request;
import org.zkfc.core.turn.Request.Done;
import org.zkfc.health.Position;
import org.zkfc.health.Quorum;
import org.zkfc.health.QuorumReplication;
import org.zkfc.health.QuorumStatus;
import org.zkfc.health.ReplicationLink;

/** One process's side of quorum replication, by the rules of {@link QuorumReplication}. */
final class QuorumReplica extends Replica {
  private record Wish(String upstream, long epoch) {}

  /** Of an active: whom its commits wait for. */
  Quorum quorum;

  /** It has stepped down, which this kind of service does by a restart. */
  boolean mustRestart;

  private final SimService service;
  private final Host host;
  private final SimCluster cluster;
  private final World world;
  private Wish wish;
  private boolean detached;
  private SimService source;
  private long busyUntil;
  private long stuckUntil;
  private boolean broken;
  private long fork;
  private long lastOrder;
  private SimSidecar orderedBy;

  QuorumReplica(SimService service) {
    super(service);
    this.service = service;
    host = service.host;
    cluster = host.cluster;
    world = cluster.world;
    service.upstream = host.promises.upstream;
  }

  Outcome<Done> leave(long epoch) {
    if (service.promoted() || host.promises.epoch > epoch) {
      return new Outcome.Failed<>("it has gone on", true);
    }
    host.promises.left = Math.max(host.promises.left, epoch);
    host.everLeft = Math.max(host.everLeft, epoch);
    attach(null, false);
    wish = null;
    detached = true;
    return new Outcome.Ok<>(Done.DONE);
  }

  private void attach(String upstream, boolean confirms) {
    host.promises.upstream = upstream;
    host.promises.confirms = confirms;
    service.upstream = upstream;
    source = null;
    broken = false;
  }

  @Override
  void follow(String upstream, long epoch) {
    if (epoch == QuorumReplication.COPY_ONLY || !host.promises.over(epoch)) {
      wish = new Wish(upstream, epoch);
      detached = false;
      pursue();
    }
  }

  /** Null if it may be promoted or adopted. */
  String objection(long epoch) {
    if (host.promises.over(epoch)) {
      return "the epoch is over";
    }
    return service.promoted() || detached ? null : "it is not detached";
  }

  /** {@code mandate} is null in an adoption, after which the old names confirm nothing. */
  void lead(long epoch, QuorumReplication.Mandate mandate) {
    host.promises.epoch = epoch;
    host.promises.owes = 0;
    attach(null, false);
    wish = null;
    detached = false;
    if (mandate != null) {
      quorum = mandate.quorum();
      fork = host.data.offset();
      cluster.commits.promoted(service, mandate);
      host.data =
          host.data.branched("t" + mandate.dataEpoch(), mandate.dataEpoch()).written(world.now());
    }
  }

  boolean established() {
    if (fork >= 0 && confirmed() > fork) {
      fork = -1;
    }
    return fork < 0;
  }

  void change(
      long order, SimSidecar by, Request.ChangeQuorum request, Consumer<Outcome<Done>> reply) {
    if (by.dead()
        || (by == orderedBy && order < lastOrder)
        || !service.promoted()
        || service.epoch != request.epoch()) {
      reply.accept(new Outcome.Failed<>("something else is wanted", true));
      return;
    }
    orderedBy = by;
    lastOrder = order;
    if (!request.next().equals(quorum)) {
      world.log(service, "goes by " + request.next());
      world.coverage.count(Coverage.Event.QUORUM_CHANGED);
    }
    quorum = request.next();
    cluster.commits.step();
    awaitCopies(order, request.next().equals(request.known()) ? -1 : host.data.offset(), reply);
  }

  private void awaitCopies(long order, long written, Consumer<Outcome<Done>> reply) {
    if (order != lastOrder || !service.promoted()) {
      reply.accept(new Outcome.Failed<>("something else is wanted", true));
    } else if (confirmed() >= written) {
      reply.accept(new Outcome.Ok<>(Done.DONE));
    } else {
      service.thread.after(cluster.scenario.lease() / 32, () -> awaitCopies(order, written, reply));
    }
  }

  private List<Host> followers() {
    return cluster.hosts().stream()
        .filter(
            other ->
                !other.serviceDown()
                    && other.service.quorum().source == service
                    && other.service.running())
        .filter(
            other ->
                other.promises.confirms
                    && other.promises.epoch == service.epoch
                    && other.to(host).open())
        .toList();
  }

  /** The members that have confirmed up to this offset, this one included. */
  List<String> holders(long offset) {
    return Stream.concat(Stream.of(host), followers().stream())
        .filter(it -> it.data.offset() >= offset)
        .map(it -> it.id)
        .toList();
  }

  /** The offset that a quorum has; negative if too few follow. */
  long confirmed() {
    return Stream.concat(
            Stream.of(host),
            followers().stream().filter(other -> quorum.members().contains(other.id)))
        .map(member -> member.data.offset())
        .sorted(Comparator.reverseOrder())
        .skip(quorum.copies() - 1L)
        .findFirst()
        .orElse(-1L);
  }

  /** Whether so many have left it that it can never acknowledge again. */
  boolean outvoted() {
    return quorum.members().stream()
            .map(cluster::host)
            .filter(
                member ->
                    member == host
                        || (member.everLeft < service.epoch
                            && member.promises.epoch
                                <= Math.max(service.epoch, cluster.commits.lastEpoch)))
            .count()
        < quorum.copies();
  }

  QuorumStatus status() {
    boolean leads = service.promoted();
    long confirmed = leads ? confirmed() : -1;
    return new QuorumStatus(
        cluster.scenario.minCopies,
        leads ? followers().stream().map(other -> other.id).toList() : List.of(),
        confirmed < 0 ? null : new Position(host.data.epoch(), confirmed),
        detached ? host.promises.left : 0,
        host.data.offset() >= host.promises.owes,
        host.data.epoch(),
        0,
        "");
  }

  @Override
  void feed(long epoch) {}

  @Override
  void detach() {
    broken = true;
    source = null;
  }

  @Override
  void spoilLogin() {
    detach();
  }

  /** Its own timeout ends that. */
  @Override
  void stick() {
    stuckUntil = world.now() + 2 * cluster.scenario.lease();
  }

  @Override
  boolean linked() {
    return source != null && source.host.listener() == source;
  }

  @Override
  boolean copying() {
    return linked() && wish == null && world.now() >= stuckUntil && !host.has(Quirk.LAGS);
  }

  @Override
  ReplicationLink link() {
    String upstream = wish != null ? wish.upstream() : requireNonNullElse(service.upstream, "");
    return new ReplicationLink(upstream, linked(), linked() ? "" : "the link is down");
  }

  private SimService reach(String member) {
    Host from = cluster.host(member);
    return from.to(host).open() && from.listener() != null && from.service.running()
        ? from.service
        : null;
  }

  private void pursue() {
    SimService from = wish == null || host.sidecarDown() ? null : reach(wish.upstream());
    boolean copyOnly = wish != null && wish.epoch() == QuorumReplication.COPY_ONLY;
    if (from == null || (!copyOnly && !(from.promoted() && from.epoch == wish.epoch()))) {
      return;
    }
    Data theirs = from.host.data;
    if (!theirs.continues(host.data)) {
      if (copyOnly) {
        return;
      }
      world.log(service, "is rewound from " + host.data + " to " + theirs);
      world.coverage.count(Coverage.Event.REWOUND);
      cluster.commits.rewinding(host, theirs, wish.epoch());
      host.data = theirs;
      busyUntil = world.now() + (host.has(Quirk.SLOW_COPIES) ? cluster.slowTime() : 0);
    }
    if (!copyOnly) {
      host.promises.epoch = wish.epoch();
      host.promises.owes = Math.min(host.promises.owes, theirs.offset());
    }
    attach(wish.upstream(), !copyOnly);
    source = from;
    wish = null;
  }

  @Override
  void step() {
    if (service.promoted() || !service.running()) {
      return;
    }
    pursue();
    source =
        service.upstream == null || broken || world.now() < busyUntil
            ? null
            : reach(service.upstream);
    if (source != null && !source.host.data.continues(host.data)) {
      source = null;
    }
    if (source != null && world.now() >= stuckUntil && !host.has(Quirk.LAGS)) {
      Data theirs = source.host.data;
      host.data =
          world.chance(0.7)
              ? theirs
              : theirs.upTo(world.between(host.data.offset(), theirs.offset()));
    }
  }
}
