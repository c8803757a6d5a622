package org.zkfc.redis;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInfo;
import org.zkfc.health.Activation;
import org.zkfc.health.HAService;
import org.zkfc.health.Position;
import org.zkfc.health.ServiceStatus;
import org.zkfc.health.Upstream;
import org.zkfc.rig.Await;
import org.zkfc.rig.Command;
import org.zkfc.rig.Ports;
import org.zkfc.rig.Programs;
import org.zkfc.rig.Rig;

/** Two real servers with no sidecars, and the calls that a controller would make. */
abstract class AdapterCase {
  static final Duration LONG = Duration.ofSeconds(30);
  static final long EPOCH = 100;

  final Map<String, String> settings = new HashMap<>(Map.of("service.password", Server.PASSWORD));
  private final List<HAService> opened = new ArrayList<>();
  Rig rig;
  Server a;
  Server b;

  @BeforeEach
  void prepare(TestInfo test) throws IOException {
    rig = new Rig(getClass().getSimpleName() + "/" + test.getTestMethod().orElseThrow().getName());
    a = new Server(rig, "a");
    b = new Server(rig, "b");
  }

  @AfterEach
  void close() {
    opened.forEach(HAService::close);
    rig.close();
  }

  HAService open(Server server) {
    return open(server.url());
  }

  HAService open(String url) {
    URI address = URI.create(url);
    HAService service = new RedisKind().open("cache", "at" + address.getPort(), address, settings);
    opened.add(service);
    return service;
  }

  static Upstream upstream(String url) {
    return new Upstream("a", URI.create(url));
  }

  static ServiceStatus awaitLoaded(HAService service) {
    return Await.await("the data").until(() -> service.status(LONG), ServiceStatus::healthy);
  }

  /** Makes a the master, and waits until b has its position. */
  void replicate(HAService master, HAService replica) throws IOException {
    activate(master, EPOCH);
    replica.transitionToStandby(EPOCH, upstream(a.url()), LONG);
    b.awaitCopyOf(a);
    Await.until(
        "equal positions",
        () -> {
          Position position = master.poll(LONG).position();
          return position.offset() > 0 && position.equals(replica.status(LONG).position());
        });
  }

  static void activate(HAService service, long epoch) throws IOException {
    activate(service.prepareActivation(LONG), epoch);
  }

  static void activate(Activation activation, long epoch) throws IOException {
    try (activation) {
      activation.transitionToActive(epoch, OptionalLong.empty(), LONG);
    }
  }

  /** Logs in as the user that the manual makes, and returns its line for redis.conf. */
  String userOfTheManual() throws IOException {
    settings.putAll(Map.of("service.user", "zkfc", "service.password", "PASSWORD"));
    return Files.readAllLines(Command.home().resolve("docs/redis.md")).stream()
        .filter(line -> line.startsWith("user zkfc "))
        .findFirst()
        .orElseThrow();
  }

  /** The same, for a user with no more rights than the first release asked for. */
  String userOfTheFirstRelease() {
    settings.putAll(Map.of("service.user", "zkfc", "service.password", "PASSWORD"));
    return "user zkfc on >PASSWORD +info +ping +fcall_ro +replicaof +config|set +client|kill"
        + " +client|pause +client|unpause +acl|getuser +acl|setuser +acl|deluser";
  }

  /** Starts a server with a TLS port too, and returns the URL of that. */
  String startWithTls(Server server) throws Exception {
    if (!Files.exists(rig.dir().resolve("cert.pem"))) {
      String request =
          "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=redis"
              + " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem";
      Command openssl = Command.of(Programs.assumeInstalled("openssl", "openssl"));
      rig.run(openssl.plus((Object[]) request.split(" "))).output();
    }
    int port = Ports.free();
    server.start(
        "tls-cert-file ../cert.pem\ntls-ca-cert-file ../cert.pem\ntls-key-file ../key.pem",
        "tls-port " + port);
    Await.until("TLS", () -> Ports.isOpen(port));
    return "rediss://127.0.0.1:" + port;
  }

  void useTheCertificate() throws IOException {
    String certificate = Files.readString(rig.dir().resolve("cert.pem"));
    settings.put("service.tls.ca", certificate);
    settings.put("service.tls.cert", certificate);
    settings.put("service.tls.key", Files.readString(rig.dir().resolve("key.pem")));
  }
}
