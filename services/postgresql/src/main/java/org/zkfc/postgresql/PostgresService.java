package org.zkfc.postgresql;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.Activation;
import org.zkfc.health.Finding;
import org.zkfc.health.HAService;
import org.zkfc.health.PeerService;
import org.zkfc.health.Quorum;
import org.zkfc.health.QuorumReplication;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceRefusedException;
import org.zkfc.health.ServiceStatus;
import org.zkfc.health.Traits;
import org.zkfc.health.Upstream;

/** One PostgreSQL: a primary is active, and a hot standby is standby. */
final class PostgresService
    implements HAService,
        HAService.Reloads,
        HAService.MindsIdleConnections,
        QuorumReplication,
        PeerService.CountsBytes,
        PeerService.Checks {
  private static final Traits TRAITS =
      new Traits(Traits.Binding.STEP_DOWN, false, Traits.Address.FIXED, true);

  /** What only the member's own sidecar has. */
  private record Own(
      Server server, Steering steering, Observer observer, QuorumChange quorum, Upkeep upkeep) {
    static Own start(Site site) {
      Server server = new Server(site);
      Steering steering = new Steering(server);
      Vitals vitals = new Vitals(server);
      Observer observer = new Observer(server, steering, vitals);
      Upkeep upkeep = new Upkeep(server, steering, observer, vitals);
      upkeep.start();
      return new Own(server, steering, observer, new QuorumChange(server), upkeep);
    }
  }

  private final Site site;

  /** Null until the first poll, which no other process makes. */
  private volatile @Nullable Own own;

  PostgresService(Site site) {
    this.site = site;
  }

  private Own own() throws ServiceRefusedException {
    Own parts = own;
    if (parts == null) {
      throw new ServiceRefusedException(
          "only its own sidecar can change PostgreSQL's role; use haadmin -failover");
    }
    return parts;
  }

  @Override
  public InetSocketAddress address() {
    return site.address;
  }

  @Override
  public Traits traits() {
    return TRAITS;
  }

  @Override
  public ServiceStatus status(Duration timeout) throws IOException {
    Own parts = own;
    if (parts != null) {
      return parts.observer().status(timeout);
    }
    Deadline deadline = new Deadline(timeout);
    try (Session session = site.connect(deadline)) {
      return Reading.take(session, deadline).status(site);
    } catch (Session.NotOpenException e) {
      return new ServiceStatus(
          Role.STANDBY, false, false, "", 0, null, null, String.valueOf(e.getMessage()));
    }
  }

  @Override
  public ServiceStatus poll(Duration timeout) throws IOException {
    boolean first;
    synchronized (this) {
      first = own == null;
      if (first) {
        own = Own.start(site);
      }
    }
    // On a busy host a JVM takes seconds over its first login, which is not the server's fault.
    ServiceStatus status = status(first ? timeout.multipliedBy(3) : timeout);
    own().upkeep().polled();
    return status;
  }

  @Override
  public Activation prepareActivation(Duration timeout) throws IOException {
    return own().steering().activation(status(timeout));
  }

  @Override
  public void transitionToStandby(long epoch, @Nullable Upstream follow, Duration timeout)
      throws IOException {
    if (follow == null) {
      own().steering().stepDown(timeout);
    } else {
      own().steering().follow(epoch, follow, timeout);
    }
  }

  @Override
  public void exercise(Duration timeout) throws IOException {
    Exercise.run(own().server(), new Deadline(timeout));
  }

  @Override
  public void setMembers(List<Upstream> members) {
    site.members = List.copyOf(members);
  }

  @Override
  public void detach(long epoch, Duration timeout) throws IOException {
    own().steering().detach(epoch, timeout);
  }

  @Override
  public void mandate(long epoch, Mandate mandate) {
    requireNonNull(own).steering().mandate(epoch, mandate);
  }

  @Override
  public void changeQuorum(long order, long epoch, Quorum known, Quorum next, Duration timeout)
      throws IOException {
    own().quorum().run(order, epoch, known, next, new Deadline(timeout));
  }

  @Override
  public void prepareHandover(Duration timeout) throws IOException {
    own().steering().prepareHandover(timeout);
  }

  @Override
  public void callOffHandover() {
    requireNonNull(own).steering().callOffHandover();
  }

  @Override
  public List<Finding> check(
      List<Upstream> members, boolean local, Duration hungAfter, Duration timeout)
      throws IOException {
    return Checkup.of(site, local, new Deadline(timeout));
  }

  @Override
  public void takeSettingsOf(Reloads fresh) {
    Site next = ((PostgresService) fresh).site;
    site.options = next.options;
    site.members = next.members;
  }

  @Override
  public List<String> restartKeys(Reloads fresh) {
    return ((PostgresService) fresh).site.options.data().equals(site.options.data())
        ? List.of()
        : List.of(Options.DATA);
  }

  @Override
  public void close() {
    Own parts = own;
    if (parts != null) {
      parts.upkeep().close();
      parts.steering().close();
      parts.observer().close();
      parts.server().close();
    }
  }
}
