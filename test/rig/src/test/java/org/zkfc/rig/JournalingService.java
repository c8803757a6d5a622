package org.zkfc.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.zkfc.rig.Journal.Kind;
import org.zkfc.sdk.ControlEndpoint;
import org.zkfc.sdk.Health;
import org.zkfc.sdk.Lease;
import org.zkfc.sdk.Link;
import org.zkfc.sdk.ManagedService;
import org.zkfc.sdk.Position;
import org.zkfc.sdk.Upstream;

/**
 * A service on the SDK that acts every 10 ms while it may, and journals it.
 *
 * <p>Its arguments are {@code ID PORT JOURNAL [KNOB=VALUE]...}. Each line of input turns one more
 * knob, and the end of input ends it.
 *
 * <ul>
 *   <li>At the start only: {@code lease=false}, {@code bind=ADDRESS}, {@code token=SECRET}, {@code
 *       tokenFile=PATH}.
 *   <li>{@code healthy=false}, {@code complaint=WORDS}, {@code checkMillis=N}, {@code
 *       recoverMillis=N}, {@code failActivation=true}, {@code failStandby=true}.
 *   <li>{@code position=N} is its data. With one, and no token, it copies from whomever it follows,
 *       unless that is {@code ignores=ID}. {@code detach=true} makes it forget whom it follows.
 *   <li>Once it runs: {@code mebibytes=N} and {@code sockets=N} make it hold that much more.
 *   <li>While it is active: {@code deaf=true} closes its port, and it acts on for ever.
 * </ul>
 */
public final class JournalingService implements ManagedService {
  private final Map<String, String> knobs =
      new ConcurrentHashMap<>(
          Map.ofEntries(
              entry("lease", "true"),
              entry("bind", Ports.HOST),
              entry("token", ""),
              entry("tokenFile", ""),
              entry("healthy", "true"),
              entry("complaint", "the test says so"),
              entry("checkMillis", "0"),
              entry("position", ""),
              entry("ignores", ""),
              entry("detach", "false"),
              entry("recoverMillis", "0"),
              entry("failActivation", "false"),
              entry("failStandby", "false"),
              entry("mebibytes", "0"),
              entry("sockets", "0"),
              entry("deaf", "false")));
  private final Ballast ballast = new Ballast();
  private final String id;
  private final Journal journal;
  private volatile Lease lease = Lease.NONE;
  private volatile long dataEpoch;
  private volatile Upstream upstream;
  private volatile Link link = Link.NONE;

  private JournalingService(String id, Journal journal) {
    this.id = id;
    this.journal = journal;
  }

  public static Command command(String id, int port, Journal journal, String... knobs) {
    return Command.java(JournalingService.class, id, port, journal.file())
        .plus((Object[]) knobs)
        .with("JDK_JAVA_OPTIONS", "-Xmn2m -XX:MaxDirectMemorySize=8g");
  }

  public static void main(String[] args) throws IOException {
    JournalingService service = new JournalingService(args[0], new Journal(Path.of(args[2])));
    Arrays.stream(args).skip(3).forEach(service::turn);
    ControlEndpoint endpoint = service.listen(Integer.parseInt(args[1]));
    new Thread(service::work).start();
    if (service.replicates()) {
      new Thread(service::replicate).start();
    }
    try {
      BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String line = input.readLine(); line != null; line = input.readLine()) {
        service.turn(line);
        service.ballast.growTo(service.number("mebibytes"), service.number("sockets"));
        if (service.is("deaf")) {
          endpoint.close();
        }
        service.note(Kind.TURNED_KNOB);
      }
    } catch (RuntimeException e) {
      System.err.println(e);
    }
    System.exit(0);
  }

  private ControlEndpoint listen(int port) throws IOException {
    ControlEndpoint.Builder builder =
        ControlEndpoint.builder(this, port).bind(InetAddress.getAllByName(knobs.get("bind"))[0]);
    if (!is("lease")) {
      builder.withoutLease();
    }
    if (!knobs.get("tokenFile").isEmpty()) {
      builder.tokenFile(Path.of(knobs.get("tokenFile")));
    }
    if (!knobs.get("token").isEmpty()) {
      builder.token(knobs.get("token"));
    }
    return builder.start();
  }

  private void work() {
    while (true) {
      // The time is taken before the lease is asked, so a freeze between the two dates no act late.
      Lease held = lease;
      long at = System.nanoTime();
      OptionalLong epoch = is("deaf") ? OptionalLong.of(dataEpoch) : held.actingEpoch();
      epoch.ifPresent(value -> journal.append(new Journal.Entry(at, id, Kind.ACTED, value)));
      LockSupport.parkNanos(10_000_000);
    }
  }

  private boolean replicates() {
    return !knobs.get("position").isEmpty();
  }

  private void replicate() {
    while (true) {
      Upstream source = is("detach") ? null : upstream;
      link = source == null ? Link.NONE : copyFrom(source);
      LockSupport.parkNanos(20_000_000);
    }
  }

  /** The source may be a standby, so the data epoch is the source's and not the call's. */
  private Link copyFrom(Upstream source) {
    Web data = Web.get(source.service().getHost(), source.service().getPort(), "/ha/status");
    synchronized (this) {
      if (data.code() != 200
          || source.id().equals(knobs.get("ignores"))
          || !source.equals(upstream)) {
        return Link.down(source.id(), "it gets no data");
      }
      knobs.put("position", data.field("position"));
      dataEpoch = Long.parseLong(data.field("dataEpoch"));
      return Link.up(source.id());
    }
  }

  @Override
  public void becomeActive(Lease granted) throws IOException, InterruptedException {
    failIf("failActivation");
    follow(null);
    granted.actingEpoch().ifPresent(this::epochRaised);
    note(Kind.ACTIVATED);
    Thread.sleep(number("recoverMillis"));
    lease = granted;
  }

  @Override
  public void becomeStandby() throws IOException {
    failIf("failStandby");
    if (!is("deaf")) {
      note(Kind.STOPPED);
    }
  }

  @Override
  public void epochRaised(long epoch) {
    dataEpoch = epoch;
  }

  @Override
  public synchronized void follow(Upstream source) {
    upstream = source;
    knobs.put("detach", "false");
    if (source != null) {
      note(Kind.FOLLOWED);
    }
  }

  @Override
  public Optional<Link> link() {
    return replicates() ? Optional.of(link) : Optional.empty();
  }

  @Override
  public Health health() throws InterruptedException {
    Thread.sleep(number("checkMillis"));
    return is("healthy") ? Health.OK : Health.unhealthy(knobs.get("complaint"));
  }

  @Override
  public Optional<Position> position() {
    return Optional.of(knobs.get("position"))
        .filter(offset -> !offset.isEmpty())
        .map(offset -> new Position(dataEpoch, Long.parseLong(offset)));
  }

  private void turn(String setting) {
    String[] parts = setting.split("=", 2);
    if (parts.length != 2 || knobs.replace(parts[0], parts[1]) == null) {
      throw new IllegalArgumentException(setting + " sets none of " + knobs.keySet());
    }
  }

  private boolean is(String knob) {
    return Boolean.parseBoolean(knobs.get(knob));
  }

  private int number(String knob) {
    return Integer.parseInt(knobs.get(knob));
  }

  private void failIf(String knob) throws IOException {
    if (is(knob)) {
      throw new IOException(knob + " is set");
    }
  }

  private void note(Kind kind) {
    journal.append(new Journal.Entry(System.nanoTime(), id, kind, dataEpoch));
  }
}
