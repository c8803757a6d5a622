package org.zkfc.demo;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** What one machine would run: a copy of the service, and its sidecar. */
final class Host {
  private final String id;
  private final Workspace workspace;
  private final URI archive;
  private final Path token;
  private final int clientPort;
  private final int controlPort;
  private final int statusPort;
  private Process service;
  private Optional<Process> sidecar = Optional.empty();

  /** Starts the service. */
  Host(String id, Workspace workspace, URI archive, Path token) throws IOException {
    this.id = id;
    this.workspace = workspace;
    this.archive = archive;
    this.token = token;
    clientPort = workspace.freePort();
    controlPort = workspace.freePort();
    statusPort = workspace.freePort();
    service = launchService();
  }

  String id() {
    return id;
  }

  String clientUrl() {
    return "http://127.0.0.1:" + clientPort + "/";
  }

  String controller() {
    return "127.0.0.1:" + statusPort;
  }

  String statusUrl() {
    return "http://" + controller() + "/";
  }

  /** Its lines of the configuration. */
  String settings() {
    return """
        member.%s.controller = 127.0.0.1:%d
        member.%1$s.service = http://127.0.0.1:%d
        """
        .formatted(id, statusPort, controlPort);
  }

  void startSidecar(Path launcher, Path config) throws IOException {
    var command = List.of(launcher.toString(), "--config", config.toString(), "--id", id);
    sidecar = Optional.of(workspace.start("sidecar-" + id, command));
  }

  boolean serviceRuns() {
    return service.isAlive();
  }

  void killService() {
    service.destroyForcibly();
  }

  void restartService() throws IOException {
    service = launchService();
  }

  /** Sends a signal, such as {@code STOP}, to both processes. */
  void signal(String name) throws IOException, InterruptedException {
    String pids = sidecar.orElseThrow().pid() + " " + service.pid();
    workspace.run("signal", List.of("sh", "-c", "kill -s " + name + " " + pids));
  }

  /** Reads a page of the sidecar's status server. Empty if that does not answer. */
  <T> Optional<T> ask(String page, Class<T> type) throws IOException {
    if (!sidecar.orElseThrow().isAlive()) {
      throw new DemoFailure("the sidecar of " + id + " has exited; see sidecar-" + id + ".log");
    }
    return Http.json(statusUrl() + page, type);
  }

  private Process launchService() throws IOException {
    return workspace.start(
        "service-" + id,
        workspace.java(
            Notebook.class,
            List.of(
                id,
                Integer.toString(clientPort),
                Integer.toString(controlPort),
                archive.toString(),
                token.toString())));
  }
}
