package org.zkfc.redis;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.zkfc.redis.sentinel.Probe;

/** What the Sentinel port asks of a Redis, member or not. */
final class RedisProbe implements Probe {
  private final Endpoint endpoint;
  private final Observer observer;

  RedisProbe(Endpoint endpoint) {
    this.endpoint = endpoint;
    observer = new Observer(endpoint);
  }

  @Override
  public Sight look(Duration timeout) throws IOException {
    Reading reading =
        observer.read(endpoint.send(Observer.ask(new Batch()), new Deadline(timeout)));
    Info info = reading.info();
    return new Sight(
        info.runId(),
        reading.activation() != null && !info.loading(),
        info.master() ? null : info.upstream().unresolved(),
        info.linkUp() && !info.loading(),
        info.history(),
        info.offset(),
        info.priority(),
        info.announced(),
        info.replicas().stream().filter(r -> r.port() != 0).map(Address::unresolved).toList());
  }

  @Override
  public boolean redirect(
      InetSocketAddress master, List<InetSocketAddress> members, Duration timeout)
      throws IOException {
    Deadline deadline = new Deadline(timeout);
    Info info = new Info(endpoint.send(new Batch().add(Info.COMMAND), deadline).get(0));
    boolean ours = false;
    for (InetSocketAddress member : members) {
      ours |= info.follows(address(member));
    }
    if (!ours || info.follows(address(master)) || obstacle(deadline) != null) {
      return false;
    }
    // As Sentinel does, so that it outlasts a restart. That fails on a server with no file.
    Batch follow = new Batch().add(address(master).replicaOf()).add("CONFIG", "REWRITE");
    endpoint.send(follow, deadline).get(0).require();
    return true;
  }

  @Override
  public @Nullable String whyNotRedirected(Duration timeout) throws IOException {
    look(timeout);
    Deadline deadline = new Deadline(timeout);
    String obstacle = obstacle(deadline);
    if (obstacle != null) {
      return obstacle;
    }
    // A link outlasts a change of the password, and the next one fails.
    Batch ask = new Batch().add("CONFIG", "GET", "masteruser", "masterauth");
    Map<String, String> login = endpoint.send(ask, deadline).get(0).settings();
    return endpoint.accounts().contradicts(login.get("masteruser"), login.get("masterauth"))
        ? "its masterauth is not " + RedisKind.PASSWORD
        : null;
  }

  /** One with the members' login may be a member by another address, which this could demote. */
  private @Nullable String obstacle(Deadline deadline) throws IOException {
    Batch ask =
        new Batch()
            .add("CONFIG", "GET", "masteruser")
            .add("ACL", "DRYRUN", endpoint.accounts().user(), "REPLICAOF", "NO", "ONE");
    List<Reply> replies = endpoint.send(ask, deadline);
    replies.get(0).require();
    if (Accounts.REPLICA.equals(replies.get(0).settings().get("masteruser"))) {
      return "its masteruser is " + Accounts.REPLICA + ", which is for members";
    }
    Reply trial = replies.get(1);
    boolean denied =
        trial.error().isEmpty() ? !trial.text().equals("OK") : trial.failedWith("ERR Command");
    return denied ? "it does not let the sidecar run REPLICAOF" : null;
  }

  private Address address(InetSocketAddress server) {
    return new Address(server.getHostString(), server.getPort(), endpoint.address().tls());
  }

  @Override
  public void close() {
    endpoint.close();
  }
}
