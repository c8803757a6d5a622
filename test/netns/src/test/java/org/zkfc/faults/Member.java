package org.zkfc.faults;

import java.nio.file.Path;
import org.zkfc.faults.Network.Node;
import org.zkfc.rig.Web;

/** A host with its server, the folder of that server's data, and its sidecar. */
public record Member(Node node, Daemon service, Path data, Daemon sidecar) {
  static final int STATUS_PORT = 8019;

  public String id() {
    return node.name();
  }

  Web get(String path) {
    return Web.get(node.address(), STATUS_PORT, path);
  }
}
