package org.zkfc.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.zkfc.sdk.ControlEndpoint;
import org.zkfc.sdk.Health;
import org.zkfc.sdk.Lease;
import org.zkfc.sdk.ManagedService;
import org.zkfc.sdk.Position;
import org.zkfc.sdk.Upstream;

/**
 * The example service. Clients POST notes, and the active copy writes each to the {@link Archive},
 * once. Every copy replicates the archive, so as to know which notes are there already.
 *
 * <p>Usage: {@code Notebook ID CLIENT_PORT CONTROL_PORT ARCHIVE_URL TOKEN_FILE [KEY_STORE]}, with
 * the key store's password in {@code KEY_STORE_PASSWORD}.
 */
public final class Notebook implements ManagedService {
  private static final int MAX_NOTE_BYTES = 1000;

  private final String id;
  private final ArchiveClient archive;
  private final Set<String> notes = new HashSet<>();
  private Lease lease = Lease.NONE;
  private volatile Position position = new Position(0, 0);
  private volatile Health health = Health.notReady("starting");
  private volatile @Nullable Upstream active;

  private Notebook(String id, ArchiveClient archive) {
    this.id = id;
    this.archive = archive;
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    Notebook notebook = new Notebook(args[0], new ArchiveClient(URI.create(args[3])));
    InetAddress loopback = InetAddress.getLoopbackAddress();

    var clients = HttpServer.create(new InetSocketAddress(loopback, Integer.parseInt(args[1])), 0);
    clients.createContext("/", notebook::serve);
    clients.start();

    var control = ControlEndpoint.builder(notebook, Integer.parseInt(args[2]));
    control.tokenFile(Path.of(args[4])).bind(loopback);
    if (args.length > 5) {
      String password = System.getenv().getOrDefault("KEY_STORE_PASSWORD", "");
      control.tls(Path.of(args[5]), password.toCharArray());
    }
    control.start(); // From here on, the sidecar decides which callbacks are called.

    while (true) {
      notebook.replicate();
      Thread.sleep(25);
    }
  }

  /** Recovery. The order matters: the old active is shut out first, and then its notes are read. */
  @Override
  public synchronized void becomeActive(Lease granted) throws IOException {
    archive.append(Entry.opening(granted.actingEpoch().orElseThrow(), id));
    while (readMore()) {
      granted.reportProgress("read " + position.offset() + " entries of the archive");
    }
    lease = granted;
    active = null;
  }

  /** Being synchronized, it returns only after the last write has ended. */
  @Override
  public synchronized void becomeStandby() {}

  @Override
  public void leaseLapsed(long epoch) {
    System.out.println("the lease of epoch " + epoch + " ran out");
  }

  @Override
  public void epochRaised(long epoch) throws IOException {
    archive.append(Entry.opening(epoch, id));
  }

  /** Every copy reads the archive, so it gets what the upstream has, whether active or standby. */
  @Override
  public void follow(@Nullable Upstream upstream) {
    active = upstream;
  }

  @Override
  public Health health() {
    return health;
  }

  /** The copy that has read furthest has least to recover, and is elected. */
  @Override
  public Optional<Position> position() {
    return Optional.of(position);
  }

  private synchronized boolean write(String note) throws IOException {
    OptionalLong epoch = lease.actingEpoch();
    if (epoch.isPresent() && !notes.contains(note)) {
      // The process could freeze here, and lose the lease. The archive then refuses this epoch.
      archive.append(new Entry(epoch.getAsLong(), id, note));
      readMore();
    }
    return epoch.isPresent();
  }

  private synchronized boolean readMore() throws IOException {
    List<Entry> entries = archive.read(position.offset());
    for (Entry entry : entries) {
      notes.add(entry.note());
      position = new Position(entry.epoch(), position.offset() + 1);
    }
    return !entries.isEmpty();
  }

  private void replicate() {
    try {
      readMore();
      health = Health.OK;
    } catch (IOException e) {
      health = Health.unhealthy("cannot read the archive: " + e);
    }
  }

  private void serve(HttpExchange exchange) throws IOException {
    byte[] body = exchange.getRequestBody().readNBytes(MAX_NOTE_BYTES + 1);
    try {
      if (body.length == 0 || body.length > MAX_NOTE_BYTES) {
        Http.reply(exchange, 400, "POST a note of 1 to " + MAX_NOTE_BYTES + " bytes\n");
      } else if (write(new String(body, UTF_8).replaceAll("\\p{Cc}", " "))) {
        Http.reply(exchange, 204, "");
      } else {
        Upstream other = active;
        Http.reply(
            exchange, 503, other == null ? "not active\n" : "not active; try " + other.id() + "\n");
      }
    } catch (IOException e) {
      System.out.println("a write failed: " + e.getMessage());
      Http.reply(exchange, 500, e.getMessage() + "\n");
    }
  }
}
