package org.zkfc.rig;

import java.io.IOException;

/** One member of a {@link Cluster}: a {@link JournalingService} and its sidecar. */
public final class Host extends Member {
  private final Cluster cluster;
  private final int servicePort = Ports.free();

  Host(Cluster cluster, String id) throws IOException {
    super(cluster.rig(), id);
    this.cluster = cluster;
  }

  public int servicePort() {
    return servicePort;
  }

  public Command serviceCommand() {
    return JournalingService.command(id(), servicePort, cluster.journal(), cluster.knobs());
  }

  public Command sidecarCommand() throws IOException {
    return sidecarCommand(cluster.config());
  }

  public void startService() throws IOException, InterruptedException {
    startService(serviceCommand());
  }

  public void startSidecar() throws IOException, InterruptedException {
    startSidecar(sidecarCommand());
  }

  /** Turns a knob of the service, and waits for that to take effect. */
  public void turn(String knob) throws IOException {
    long before = System.nanoTime();
    service().send(knob);
    cluster.journal().await(id(), Journal.Kind.TURNED_KNOB, before);
  }

  /** Thaws what is frozen and starts what is dead. */
  public void heal() throws IOException, InterruptedException {
    if (service().isAlive()) {
      service().thaw();
    } else {
      startService();
    }
    if (sidecar().isAlive()) {
      sidecar().thaw();
    } else {
      startSidecar();
    }
  }

  /** Waits until its service has acted after the instant, and clients are sent to it. */
  public Journal.Entry awaitTakeover(long instant) {
    Journal.Entry first = cluster.journal().await(id(), Journal.Kind.ACTED, instant);
    Await.until(id() + " to answer /active", () -> get("/active").code() == 200);
    return first;
  }
}
