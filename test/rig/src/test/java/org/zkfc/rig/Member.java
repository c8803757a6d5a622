package org.zkfc.rig;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;

/** A service and its sidecar, on loopback. A subclass adds what is true of its kind of service. */
public class Member {
  private final Rig rig;
  private final String id;
  private final int statusPort = Ports.free();
  private Child service;
  private Child sidecar;

  /** Picks the sidecar's port and starts nothing. */
  public Member(Rig rig, String id) throws IOException {
    this.rig = rig;
    this.id = id;
  }

  public String id() {
    return id;
  }

  public int statusPort() {
    return statusPort;
  }

  public String statusAddress() {
    return Ports.HOST + ":" + statusPort;
  }

  /** The last that was started; null before the first. */
  public Child service() {
    return service;
  }

  /** The last that was started; null before the first. */
  public Child sidecar() {
    return sidecar;
  }

  public Command sidecarCommand(Path config) {
    return Command.zkfc("--config", config, "--id", id);
  }

  public void startService(Command command) throws IOException, InterruptedException {
    service = rig.start("service-" + id, command);
  }

  public void startSidecar(Command command) throws IOException, InterruptedException {
    sidecar = rig.start("sidecar-" + id, command);
  }

  public void freeze() throws IOException, InterruptedException {
    sidecar.freeze();
    service.freeze();
  }

  public void thaw() throws IOException, InterruptedException {
    service.thaw();
    sidecar.thaw();
  }

  /** Asks the sidecar's status server. */
  public Web get(String path) {
    return Web.get(Ports.HOST, statusPort, path);
  }

  /** A field of the sidecar's {@code /status}; empty if it has none or does not answer. */
  public String status(String field) {
    return get("/status").field(field);
  }

  /** Waits until a field of the sidecar's {@code /status} has this value. */
  public void awaitStatus(String field, String value) {
    Await.await("'" + field + "' in the status of " + id)
        .untilAsserted(() -> assertThat(status(field)).isEqualTo(value));
  }

  /** Waits until the sidecar gives a reason with these words. */
  public void awaitReason(String words) {
    Await.await("the reason of " + id)
        .untilAsserted(() -> assertThat(status("reason")).contains(words));
  }

  protected Rig rig() {
    return rig;
  }

  @Override
  public String toString() {
    return id;
  }
}
