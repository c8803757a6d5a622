package org.zkfc.faults;

import static java.util.stream.Collectors.toMap;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.zkfc.faults.history.Ack;
import org.zkfc.faults.history.Claim;
import org.zkfc.faults.history.Episode;
import org.zkfc.faults.history.History;
import org.zkfc.faults.history.Look;
import org.zkfc.faults.history.Look.Role;
import org.zkfc.faults.history.Promises;
import org.zkfc.rig.Web;

/**
 * Three clients for each member. One writes to its server whatever the role, so that a deposed
 * active gets work. One reads what the server holds, and one asks the sidecar.
 */
final class Recorder implements AutoCloseable {
  private static final long WRITE_PAUSE_MILLIS = 25;
  private static final long LOOK_PAUSE_MILLIS = 100;
  private static final long CLAIM_PAUSE_MILLIS = 250;

  private final Service service;
  private final ScheduledExecutorService threads;
  private final List<Future<?>> loops = new ArrayList<>();
  private final List<Service.Client> clients = new ArrayList<>();
  private final AtomicInteger values = new AtomicInteger();
  private final Deque<Ack> acks = new ConcurrentLinkedDeque<>();
  private final Deque<Look> looks = new ConcurrentLinkedDeque<>();
  private final Deque<Claim> claims = new ConcurrentLinkedDeque<>();

  Recorder(Service service, List<Member> members) {
    this.service = service;
    threads = Executors.newScheduledThreadPool(3 * members.size());
    for (Member member : members) {
      Service.Client writer = service.client(member.node());
      Service.Client reader = service.client(member.node());
      clients.addAll(List.of(writer, reader));
      AtomicInteger value = new AtomicInteger(values.incrementAndGet());
      repeat(WRITE_PAUSE_MILLIS, () -> write(member, writer, value));
      repeat(LOOK_PAUSE_MILLIS, () -> look(member, reader));
      repeat(CLAIM_PAUSE_MILLIS, () -> ask(member));
    }
  }

  /** The latest acknowledgement, if that write was sent after the instant. */
  Optional<Ack> ackSince(long instant) {
    return Optional.ofNullable(acks.peekLast()).filter(ack -> ack.sentAt() > instant);
  }

  /** The writes that were sent after the instant. */
  List<Ack> acksSince(long instant) {
    return acks.stream().filter(ack -> ack.sentAt() > instant).toList();
  }

  Optional<Look> lastLookAt(Member member) {
    return looks.stream().filter(look -> look.member().equals(member.id())).reduce((a, b) -> b);
  }

  boolean heardSidecarSince(Member member, long instant) {
    return claims.stream().anyMatch(c -> c.member().equals(member.id()) && c.at() > instant);
  }

  /** Ends an episode. Of its record, only the writes that are still held go on to the next. */
  History cut(Promises promises, Episode episode) throws IOException, InterruptedException {
    for (Future<?> loop : loops) {
      try {
        if (loop.isDone()) {
          loop.get();
        }
      } catch (ExecutionException e) {
        throw new IllegalStateException("a client has stopped recording", e.getCause());
      }
    }
    List<Ack> all = List.copyOf(acks);
    History history =
        new History(
            promises, episode, all, List.copyOf(looks), List.copyOf(claims), service.activations());
    var forgotten = new HashSet<>(all);
    history.acks().forEach(forgotten::remove);
    forgotten.addAll(history.lost());
    acks.removeIf(forgotten::contains);
    // The last look at each server is the next episode's first.
    var last = history.looks().stream().collect(toMap(Look::member, Look::at, Math::max));
    looks.removeIf(look -> look.at() < last.getOrDefault(look.member(), Long.MIN_VALUE));
    claims.removeIf(claim -> claim.at() < episode.to());
    return history;
  }

  private void repeat(long pauseMillis, Runnable step) {
    loops.add(threads.scheduleWithFixedDelay(step, 0, pauseMillis, TimeUnit.MILLISECONDS));
  }

  /** A value that was refused is offered again, which keeps the set of values dense. */
  private void write(Member member, Service.Client client, AtomicInteger value) {
    long sentAt = System.nanoTime();
    try {
      Optional<String> term = client.write(value.get());
      if (term.isPresent()) {
        int written = value.getAndSet(values.incrementAndGet());
        acks.add(new Ack(sentAt, System.nanoTime(), member.id(), term.get(), written));
      }
    } catch (IOException mayHaveLanded) {
      value.set(values.incrementAndGet());
    }
  }

  private void look(Member member, Service.Client client) {
    long askedAt = System.nanoTime();
    Look.State state;
    try {
      state = client.look();
    } catch (IOException e) {
      state = Look.State.unanswered(member.service().isAlive() ? Role.SILENT : Role.DOWN);
    }
    looks.add(new Look(askedAt, System.nanoTime(), member.id(), state));
  }

  private void ask(Member member) {
    Web status = member.get("/status");
    if (status.code() != 200) {
      return;
    }
    int active = member.get("/active").code();
    int standby = member.get("/standby").code();
    if (active != 0 && standby != 0) {
      boolean candidate = status.field("candidate").equals("true");
      claims.add(
          new Claim(System.nanoTime(), member.id(), active == 200, standby == 200, candidate));
    }
  }

  @Override
  public void close() throws InterruptedException {
    threads.shutdownNow();
    if (threads.awaitTermination(10, TimeUnit.SECONDS)) {
      clients.forEach(Service.Client::close);
    }
  }
}
