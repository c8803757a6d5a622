package org.zkfc.faults.ledger;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;
import org.zkfc.rig.Journal;
import org.zkfc.rig.Journal.Kind;
import org.zkfc.sdk.ControlEndpoint;
import org.zkfc.sdk.Lease;
import org.zkfc.sdk.ManagedService;
import org.zkfc.sdk.Position;
import org.zkfc.sdk.Upstream;

/**
 * A replicated {@link Ledger} on the SDK. It acknowledges a write once one standby has it, and
 * standbys lag at random, so a write is lost unless the freshest is promoted. Nothing in it stops a
 * second active: that is left to the sidecars.
 *
 * <p>Its arguments are {@code ID ENFORCES_LEASE LEDGER JOURNAL}.
 */
public final class LedgerService implements ManagedService {
  static final int CONTROL_PORT = 9000;
  static final String TOKEN = "faults";
  private static final int MAX_LAG_MILLIS = 150;
  private static final int ACT_EVERY_MILLIS = 10;

  private final String id;
  private final Ledger ledger;
  private final Journal journal;
  private Lease lease = Lease.NONE;
  private volatile Upstream upstream;
  private long replicated;
  private long activatedIn;

  private LedgerService(String id, Ledger ledger, Journal journal) {
    this.id = id;
    this.ledger = ledger;
    this.journal = journal;
  }

  public static void main(String[] args) throws IOException {
    var service =
        new LedgerService(args[0], new Ledger(Path.of(args[2])), new Journal(Path.of(args[3])));
    ControlEndpoint.Builder control = ControlEndpoint.builder(service, CONTROL_PORT).token(TOKEN);
    if (!Boolean.parseBoolean(args[1])) {
      control.withoutLease();
    }
    ExecutorService threads = Executors.newCachedThreadPool();
    try (ServerSocket data = new ServerSocket(Wire.PORT)) {
      control.start();
      threads.execute(() -> exitOnFailure(service::actForever));
      threads.execute(() -> exitOnFailure(service::followForever));
      while (true) {
        Socket client = data.accept();
        threads.execute(() -> exitOnFailure(() -> service.answer(client)));
      }
    }
  }

  @Override
  public synchronized void becomeActive(Lease granted) throws IOException {
    upstream = null;
    long at = System.nanoTime();
    long epoch = granted.actingEpoch().orElseThrow();
    journal.append(new Journal.Entry(at, id, Kind.ACTIVATED, epoch));
    activatedIn = epoch;
    epochRaised(epoch);
    lease = granted;
    act();
  }

  @Override
  public synchronized void becomeStandby() {
    lease = Lease.NONE;
    notifyAll();
  }

  @Override
  public synchronized void epochRaised(long epoch) throws IOException {
    ledger.replace(epoch, ledger.from(0));
    replicated = 0;
    notifyAll();
  }

  @Override
  public synchronized Optional<Position> position() {
    return Optional.of(ledger.position());
  }

  @Override
  public synchronized void follow(Upstream next) {
    upstream = next;
  }

  /** The time is taken before the lease is asked, so a freeze between the two dates no act late. */
  private synchronized OptionalLong act() {
    long at = System.nanoTime();
    OptionalLong epoch = lease.actingEpoch();
    epoch.ifPresent(value -> journal.append(new Journal.Entry(at, id, Kind.ACTED, value)));
    return epoch;
  }

  private Void actForever() throws InterruptedException {
    while (true) {
      act();
      Thread.sleep(ACT_EVERY_MILLIS);
    }
  }

  private Void answer(Socket client) throws InterruptedException {
    try (client) {
      List<Long> request = Wire.receive(client);
      if (request.get(0) == Wire.WRITE) {
        Wire.send(client, write(request.get(1)));
      } else if (request.get(0) == Wire.PULL) {
        Wire.send(client, pull(new Position(request.get(1), request.get(2))));
      } else {
        Wire.send(client, look());
      }
    } catch (IOException e) {
      System.out.println("a request failed: " + e);
    }
    return null;
  }

  private synchronized List<Long> write(long value) throws IOException, InterruptedException {
    OptionalLong epoch = act();
    if (epoch.isEmpty()) {
      return List.of();
    }
    ledger.append(List.of(value));
    long offset = ledger.position().offset();
    notifyAll();
    awaitBriefly(() -> replicated >= offset || !lease.actingEpoch().equals(epoch));
    return replicated >= offset && act().equals(epoch) ? List.of(activatedIn) : List.of();
  }

  private synchronized List<Long> look() {
    BitSet values = new BitSet();
    ledger.from(0).forEach(value -> values.set(Math.toIntExact(value)));
    Upstream source = upstream;
    LongStream head =
        LongStream.of(
            act().isPresent() ? activatedIn : 0, source == null ? 0 : source.id().charAt(0));
    return LongStream.concat(head, LongStream.of(values.toLongArray())).boxed().toList();
  }

  private synchronized List<Long> pull(Position standby) throws InterruptedException {
    if (standby.dataEpoch() == ledger.position().dataEpoch()) {
      replicated = Math.max(replicated, standby.offset());
      notifyAll();
    }
    awaitBriefly(() -> !ledger.position().equals(standby));
    long dataEpoch = ledger.position().dataEpoch();
    List<Long> reply = new ArrayList<>(List.of(dataEpoch));
    // Within one data epoch, every copy is a prefix of the active's.
    reply.addAll(ledger.from(standby.dataEpoch() == dataEpoch ? standby.offset() : 0));
    return reply;
  }

  private Void followForever() throws InterruptedException {
    while (true) {
      Upstream source = upstream;
      boolean lag = source == null || ThreadLocalRandom.current().nextInt(3) == 0;
      try {
        if (source != null) {
          Position had = position().orElseThrow();
          String host = source.service().getHost();
          apply(source, had, Wire.call(host, Wire.PULL, had.dataEpoch(), had.offset()));
        }
      } catch (IOException unreachable) {
        lag = true;
      }
      if (lag) {
        Thread.sleep(ThreadLocalRandom.current().nextInt(MAX_LAG_MILLIS));
      }
    }
  }

  private synchronized void apply(Upstream source, Position had, List<Long> reply)
      throws IOException {
    if (!source.equals(upstream) || !had.equals(ledger.position())) {
      return;
    }
    long dataEpoch = reply.get(0);
    List<Long> values = reply.subList(1, reply.size());
    if (dataEpoch > had.dataEpoch()) {
      ledger.replace(dataEpoch, values);
    } else if (dataEpoch == had.dataEpoch() && !values.isEmpty()) {
      ledger.append(values);
    }
  }

  private synchronized void awaitBriefly(BooleanSupplier condition) throws InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(Wire.TIMEOUT_MILLIS / 2);
    while (!condition.getAsBoolean() && System.nanoTime() < deadline) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
  }

  /** A service that had silently stopped journaling would pass every check. */
  private static void exitOnFailure(Callable<Void> work) {
    try {
      work.call();
    } catch (Exception e) {
      System.err.println("the service failed: " + e);
      System.exit(1);
    }
  }
}
