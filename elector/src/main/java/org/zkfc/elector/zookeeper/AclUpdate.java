package org.zkfc.elector.zookeeper;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.logging.log4j.LogManager;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs.Perms;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.data.Stat;
import org.zkfc.elector.state.Layout;

/**
 * Makes the passwords that may change a cluster's znodes those of the settings. Other entries of an
 * ACL stay, and so does an ACL with no password. No version or watch of a znode's data is touched.
 */
final class AclUpdate {
  private final ZooKeeper handle;
  private final Layout layout;
  private final Access access;
  private final List<String> refused = new ArrayList<>();
  private int changed;

  AclUpdate(ZooKeeper handle, Layout layout, Access access) {
    this.handle = handle;
    this.layout = layout;
    this.access = access;
  }

  /**
   * Blocks. The base goes last, so that a run that is cut short can be repeated.
   *
   * @param expected the passwords have changed, so an ACL that is not ours to change is a failure
   * @throws KeeperException if the connection broke
   */
  void run(boolean expected) throws IOException, KeeperException, InterruptedException {
    String base = layout.base();
    try {
      Set<Id> before = writers(handle.getACL(base, new Stat()));
      // That is how ZooKeeper shows a hash to a client that may not change the ACL.
      if (before.stream().anyMatch(id -> id.getId().endsWith(":x"))) {
        throw new KeeperException.NoAuthException();
      }
      for (String ancestor : layout.lineage()) {
        if (!ancestor.equals(base)) {
          updateAncestor(ancestor, before);
        }
      }
      updateTree(base);
    } catch (KeeperException.NoNodeException notYetMade) {
      return;
    } catch (KeeperException.NoAuthException | KeeperException.InvalidACLException e) {
      if (expected) {
        throw new IOException(
            ("this sidecar may not change the ACLs under %s. It needs a password that they admit,"
                    + " with the permission a. Otherwise use setAcl -R in zkCli.sh.")
                .formatted(base),
            e);
      }
    }
    if (!refused.isEmpty()) {
      throw new IOException(
          "an earlier password still opens %s, which this sidecar may not change. Give the sidecar that made it the present zookeeper.auth, and restart it."
              .formatted(String.join(", ", refused)));
    }
    if (changed > 0) {
      LogManager.getLogger(AclUpdate.class)
          .info("changed the ACL of {} znodes to the passwords that are configured now", changed);
    }
  }

  /** Others may share it, so only this cluster's own passwords are taken out. */
  private void updateAncestor(String path, Set<Id> ours)
      throws KeeperException, InterruptedException {
    try {
      update(path, ours::contains);
    } catch (KeeperException.NoAuthException notOurs) {
      return;
    }
  }

  private void updateTree(String path) throws KeeperException, InterruptedException {
    try {
      for (String child : handle.getChildren(path, false)) {
        updateTree(path + "/" + child);
      }
      update(path, id -> true);
    } catch (KeeperException.NoNodeException goneMeanwhile) {
      return;
    } catch (KeeperException.NoAuthException e) {
      refused.add(path);
    }
  }

  private void update(String path, Predicate<Id> ours)
      throws KeeperException, InterruptedException {
    Stat stat = new Stat();
    List<ACL> present = handle.getACL(path, stat);
    Set<Id> replaced = writers(present).stream().filter(ours).collect(Collectors.toSet());
    if (replaced.isEmpty() || access.arePasswords(replaced)) {
      return;
    }
    List<ACL> next = new ArrayList<>(present);
    next.removeIf(rule -> replaced.contains(rule.getId()));
    next.addAll(access.passwordRules());
    try {
      handle.setACL(path, next, stat.getAversion());
      changed++;
    } catch (KeeperException.BadVersionException anotherSidecarWasFirst) {
      update(path, ours);
    }
  }

  /** The passwords that may do more than read. */
  static Set<Id> writers(List<ACL> acl) {
    return acl.stream()
        .filter(rule -> rule.getId().getScheme().equals("digest") && rule.getPerms() != Perms.READ)
        .map(ACL::getId)
        .collect(Collectors.toSet());
  }
}
