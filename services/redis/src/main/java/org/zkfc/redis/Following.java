package org.zkfc.redis;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.ReplicationLink;
import org.zkfc.health.ServiceRefusedException;
import org.zkfc.health.Upstream;

/** Whom a standby was last told to follow, and how its link differs from that. */
final class Following {
  private static final int PING_MARGIN_SECONDS = 5;

  private record Order(String member, Address address, long epoch, String password) {}

  private final Endpoint endpoint;
  private @Nullable Order order;
  private long orders;
  private long pingSeconds = 10;
  private boolean loginChanged;

  /** Where the link leads though the name does not. */
  private String formerAddress = "";

  /** Redis may resolve a name otherwise than we do, so it is made to look again only once. */
  private String lookedUpAgain = "";

  Following(Endpoint endpoint) {
    this.endpoint = endpoint;
  }

  /** Counts the orders, so that an inspection from before one is not held against it. */
  synchronized long orders() {
    return orders;
  }

  void note(Inspection inspection, long ordersBefore) {
    Order wanted = order();
    String at = inspection.masterAddress();
    boolean moved =
        wanted != null
            && !at.isEmpty()
            && !wanted.address().numeric()
            && !wanted.address().resolvesLike(at);
    synchronized (this) {
      pingSeconds = inspection.pingSeconds();
      if (wanted != null && orders == ordersBefore) {
        loginChanged = inspection.logsInOtherwise(wanted.password());
        if (!moved && !at.isEmpty()) {
          lookedUpAgain = "";
        }
        formerAddress = moved && !at.equals(lookedUpAgain) ? at : "";
      }
    }
  }

  private synchronized @Nullable Order order() {
    return order;
  }

  /** Null for a master, and for a working link that we have not been told to judge. */
  @Nullable ReplicationLink link(Info info) throws ServiceRefusedException {
    if (info.master()) {
      return null;
    }
    Order wanted = order();
    String fault = fault(info);
    if (wanted == null) {
      return fault.isEmpty() ? null : new ReplicationLink("", false, fault);
    }
    boolean up = fault.isEmpty();
    if (!info.follows(wanted.address())) {
      return new ReplicationLink("", up, up ? "it replicates from " + info.upstream() : fault);
    }
    String mismatch = mismatch(wanted);
    return mismatch.isEmpty()
        ? new ReplicationLink(wanted.member(), up, fault)
        : new ReplicationLink("", up, mismatch);
  }

  private synchronized String mismatch(Order wanted) {
    if (!formerAddress.isEmpty()) {
      return "its link leads to %s, where %s no longer is"
          .formatted(formerAddress, wanted.address().host());
    }
    return loginChanged ? "its masteruser or masterauth was changed" : "";
  }

  /** Why a replica copies nothing just now; empty if it does. */
  String fault(Info info) throws ServiceRefusedException {
    if (info.linkUp()) {
      return silent(info)
          ? "its link to %s has been silent for %d s"
              .formatted(info.upstream(), info.silentSeconds())
          : "";
    }
    if (info.copyingInFull()) {
      return "a full copy from " + info.upstream() + " is in progress";
    }
    // Not formatted(), which is slow the first time, and this is on the way of every failover.
    return info.upstream().port() == Address.NOWHERE.port()
        ? "it replicates from nobody"
        : "its link to " + info.upstream() + " is down";
  }

  private synchronized boolean silent(Info info) throws ServiceRefusedException {
    return info.silentSeconds() > pingSeconds + PING_MARGIN_SECONDS;
  }

  /** The commands that make a server follow. They leave a working link, or a copy, alone. */
  Batch commands(Info info, Upstream follow, long epoch, Deadline deadline) throws IOException {
    Address upstream = Address.of(follow.service());
    boolean moves = !info.follows(upstream);
    if (moves && info.loading()) {
      throw new ServiceRefusedException("it is loading its data");
    }
    // The login takes effect at the next connection.
    String password = endpoint.accounts().replicaPassword(epoch);
    Batch batch =
        new Batch().add("CONFIG", "SET", "masteruser", Accounts.REPLICA, "masterauth", password);
    if (upstream.tls()) {
      batch.add("CONFIG", "SET", "tls-replication", "yes");
    }
    if (moves) {
      batch.add(upstream.replicaOf());
    } else if (!info.loading() && stuck(info, deadline)) {
      // Redis ignores the name that it has already.
      batch.add(Address.NOWHERE.replicaOf()).add(upstream.replicaOf());
    }
    return batch;
  }

  /**
   * Follows a new {@code service.password}. The link stays up, and needs it when it next connects.
   */
  void renewLogin(Info info, Deadline deadline) throws IOException {
    Order old = order();
    if (old == null || info.master() || !info.follows(old.address())) {
      return;
    }
    String password = endpoint.accounts().replicaPassword(old.epoch());
    if (password.equals(old.password())) {
      return;
    }
    // If this overtakes a later order, the inspection that follows finds the login changed.
    Batch login = new Batch().add("CONFIG", "SET", "masterauth", password);
    boolean taken = endpoint.send(login, deadline).get(0).error().isEmpty();
    synchronized (this) {
      if (taken && old.equals(order)) {
        order = new Order(old.member(), old.address(), old.epoch(), password);
      }
    }
  }

  private boolean stuck(Info info, Deadline deadline) throws IOException {
    if (info.linkUp()) {
      synchronized (this) {
        return silent(info) || !formerAddress.isEmpty();
      }
    }
    // Only ROLE tells a replica that reaches nobody from one that waits for a copy to begin.
    Reply role = endpoint.sendWithRights(new Batch().add("ROLE"), deadline).get(0);
    List<String> words = role.error().isEmpty() ? role.texts() : List.of();
    return words.contains("connect") || words.contains("connecting");
  }

  /** Records that the server has run {@link #commands}. */
  synchronized void told(Upstream follow, long epoch) {
    String password = endpoint.accounts().replicaPassword(epoch);
    order = new Order(follow.id(), Address.of(follow.service()), epoch, password);
    orders++;
    loginChanged = false;
    if (!formerAddress.isEmpty()) {
      lookedUpAgain = formerAddress;
      formerAddress = "";
    }
  }
}
