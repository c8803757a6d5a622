package org.zkfc.spark;

import com.google.gson.Gson;
import java.io.IOException;
import java.util.List;
import org.zkfc.rig.Command;
import org.zkfc.rig.Member;
import org.zkfc.rig.Ports;
import org.zkfc.rig.Rig;
import org.zkfc.rig.Web;

/** A Master and its sidecar. */
final class MasterHost extends Member {
  /** What the Master says of itself at {@code /json/}. */
  record View(String status, List<Item> workers, List<Item> activeapps, int coresused) {}

  record Item(String id, String state) {}

  private static final Gson GSON = new Gson();

  final int port = Ports.free();
  final int controlPort = Ports.free();
  private final int uiPort = Ports.free();

  MasterHost(Rig rig, String id) throws IOException {
    super(rig, id);
  }

  void startMaster(Command java) throws IOException, InterruptedException {
    startService(
        java.plus("-Dspark.zkfc.port=" + controlPort, "-Dspark.master.rest.enabled=false")
            .plus("org.apache.spark.deploy.master.Master", "--host", Ports.HOST)
            .plus("--port", port, "--webui-port", uiPort));
  }

  View view() {
    Web reply = Web.get(Ports.HOST, uiPort, "/json/");
    return reply.code() == 200
        ? GSON.fromJson(reply.body(), View.class)
        : new View("DOWN", List.of(), List.of(), 0);
  }

  boolean is(String status) {
    return view().status().equals(status);
  }
}
