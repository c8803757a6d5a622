package org.zkfc.redis;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.ServiceRefusedException;
import org.zkfc.health.Upstream;

/** Makes a server a replica that takes no writes, and that no activation in flight can promote. */
final class Demotion {
  static final List<String> READ_ONLY = List.of("CONFIG", "SET", "replica-read-only", "yes");

  private final Endpoint endpoint;
  private final Observer observer;
  private final Following following;

  Demotion(Endpoint endpoint, Observer observer, Following following) {
    this.endpoint = endpoint;
    this.observer = observer;
    this.following = following;
  }

  void run(long epoch, @Nullable Upstream follow, Deadline deadline) throws IOException {
    // Activations end first, so a server that then says it is a replica stays one.
    Reading reading = observer.readAfter(endpoint.send(Observer.ask(endActivations()), deadline));
    Info info = reading.info();
    Marker activation = reading.activation();
    if (activation != null && activation.epoch() > epoch) {
      throw new ServiceRefusedException(
          "it is master in epoch %d, which is later than %d".formatted(activation.epoch(), epoch));
    }
    if (info.master() && info.loading()) {
      throw new ServiceRefusedException("it is loading its data");
    }
    if (info.master()) {
      demote(deadline);
    } else if (info.writableReplica()) {
      Reply.requireAll(endpoint.send(endActivations().add(READ_ONLY), deadline));
    }
    if (follow != null) {
      follow(follow, epoch, deadline);
    }
  }

  /** As the activator, so that a promotion cancels it. Landing later, it could erase a master. */
  private void follow(Upstream upstream, long epoch, Deadline deadline) throws IOException {
    // With a changed password the connection could not change back, and nor could we promote.
    Batch login = new Batch().add(endpoint.accounts().loginAgain());
    boolean asActivator = endpoint.send(login, deadline).get(0).error().isEmpty();
    Endpoint.Exchange look =
        asActivator
            ? endpoint.lookAsActivator(deadline)
            : endpoint.take(Observer.ask(new Batch()), deadline);
    try {
      Reading reading = observer.readAfter(look.replies());
      if (reading.info().master()) {
        throw new ServiceRefusedException("it has just been made master");
      }
      Batch batch = new Batch();
      if (!reading.diskError().isEmpty()) {
        // Else the first write that it is sent makes it exit.
        batch.add("CONFIG", "SET", "replica-ignore-disk-write-errors", "yes");
      }
      batch.add(following.commands(reading.info(), upstream, epoch, deadline));
      Reply.requireAll(look.connection().send(batch.add(Accounts.admitNoReplicas()), deadline));
    } finally {
      if (asActivator) {
        endpoint.giveBack(look.connection(), deadline);
      } else {
        endpoint.pool().put(look.connection());
      }
    }
    following.told(upstream, epoch);
  }

  private void demote(Deadline deadline) throws IOException {
    Batch steps = endActivations().add(Address.NOWHERE.replicaOf());
    List<Reply> replies =
        endpoint.send(new Batch().add(READ_ONLY).add(steps).add(Info.COMMAND), deadline);
    Info after = new Info(replies.get(replies.size() - 1));
    // A master that has stayed one keeps its clients.
    if (!after.master()) {
      // Replicas stay connected, so that they get the last writes. Clients must find the new
      // master.
      Batch dismiss =
          new Batch()
              .add("CLIENT", "KILL", "TYPE", "normal")
              .add("CLIENT", "KILL", "TYPE", "pubsub")
              .add("CLIENT", "UNPAUSE");
      Reply.requireAll(endpoint.sendClosingOthers(dismiss, deadline));
    }
    Reply.requireAll(replies.subList(1, replies.size()));
    // A server that hides CONFIG can be demoted all the same, if it is read-only already.
    if (after.writableReplica()) {
      replies.get(0).require();
    }
  }

  private static Batch endActivations() {
    return new Batch().add("ACL", "DELUSER", Accounts.ACTIVATOR);
  }
}
