package org.zkfc.reload;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.zkfc.address.Cidr;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.elector.zookeeper.ZooKeeperSettings;
import org.zkfc.gate.Netfence;
import org.zkfc.health.HAService.HoldsAddress;
import org.zkfc.health.HAService.Reloads;
import org.zkfc.health.PeerService;

/** What a running sidecar cannot change: its identity, its own sockets, and its kernel's rules. */
final class RestartKeys {
  private final Set<String> keys = new LinkedHashSet<>();

  private RestartKeys() {}

  /** The keys that differ between the two, and need a restart. Both have the member {@code id}. */
  static List<String> between(Setup running, Setup fresh, String id) {
    RestartKeys found = new RestartKeys();
    if (running.cluster().equals(fresh.cluster())) {
      found.zooKeeper(running.zookeeper(), fresh.zookeeper());
    } else {
      found.keys.add("cluster");
    }
    Member was = running.member(id).orElseThrow();
    Member is = fresh.member(id).orElseThrow();
    found.statusServer(was, is);
    found.kernel(was.service(), is.service());
    if (fresh.fingerprint().changedSince(running.fingerprint()).contains(Cidr.INTERFACE_KEY)) {
      found.keys.add(Cidr.INTERFACE_KEY);
    }
    if (was.uri().equals(is.uri())) {
      found.keys.addAll(ofService(was, is, running, fresh));
    } else {
      found.keys.add("member." + id + ".service");
    }
    if (found.keys.isEmpty()) {
      found.compare("member." + id + ".service", was.service(), is.service(), PeerService::traits);
    }
    return List.copyOf(found.keys);
  }

  /** The keys that keep the service of {@code was} from going on as that of {@code is}. */
  static List<String> ofService(Member was, Member is, Setup running, Setup fresh) {
    Optional<Reloads> old = was.service().ability(Reloads.class);
    return old.isPresent()
        ? old.get().restartKeys(is.service().ability(Reloads.class).orElseThrow())
        : fresh.fingerprint().serviceKeysChangedSince(running.fingerprint());
  }

  private void zooKeeper(ZooKeeperSettings was, ZooKeeperSettings is) {
    compare("zookeeper.parent", was, is, ZooKeeperSettings::layout);
    compare("the chroot of zookeeper.connect", was, is, z -> z.connect().replaceFirst("[^/]*", ""));
    compare("zookeeper.session-timeout", was, is, ZooKeeperSettings::sessionTimeout);
  }

  private void statusServer(Member was, Member is) {
    String part = is.bind().equals(is.controller()) ? ".controller" : ".bind";
    compare("member." + is.id() + part, was, is, Member::bind);
    compare("status.tls.keystore", was, is, member -> member.tls() == null);
  }

  private void kernel(PeerService was, PeerService is) {
    compare(
        "fencing.N = netfence",
        was,
        is,
        service -> service.ability(Netfence.class).map(Netfence::ports));
    compare(
        Cidr.KEY, was, is, service -> service.ability(HoldsAddress.class).map(Object::toString));
  }

  private <T> void compare(String key, T was, T is, Function<T, ?> value) {
    if (!value.apply(was).equals(value.apply(is))) {
      keys.add(key);
    }
  }
}
