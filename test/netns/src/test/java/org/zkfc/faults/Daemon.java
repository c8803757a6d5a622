package org.zkfc.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.zkfc.faults.Network.Node;
import org.zkfc.rig.Child;
import org.zkfc.rig.Command;

/** A program that is started again after it was stopped, but must never exit by itself. */
public final class Daemon {
  private static final int KILLED = 128 + 9;

  private final Node node;
  private final String name;
  private Command command;
  private volatile Child child;
  private boolean stopped = true;

  /** The first {@link #revive} starts it. */
  Daemon(Node node, String name, Command command) {
    this.node = node;
    this.name = name;
    this.command = command;
  }

  public ProcessHandle process() {
    return ProcessHandle.of(child.pid()).orElseThrow();
  }

  public Path log() {
    return node.rig().dir().resolve(name + ".log");
  }

  public boolean isAlive() {
    return child != null && child.isAlive();
  }

  public void kill() throws InterruptedException {
    if (child != null) {
      child.kill();
    }
  }

  void freeze() throws IOException, InterruptedException {
    child.freeze();
  }

  /** With all that it has started. */
  void freezeAll() throws IOException, InterruptedException {
    freeze();
    node.signal("STOP", process().descendants().map(ProcessHandle::pid).toList());
  }

  void hangUp() throws IOException, InterruptedException {
    if (isAlive()) {
      child.signal("HUP");
    }
  }

  void stop() throws InterruptedException {
    child.terminate();
    stopped = true;
  }

  void restartGracefully() throws IOException, InterruptedException {
    restartAs(command);
  }

  void restartAs(Command next) throws IOException, InterruptedException {
    stop();
    command = next;
    revive();
  }

  /** Returns whether it had to be started. */
  boolean revive() throws IOException, InterruptedException {
    if (isAlive()) {
      return false;
    }
    if (!stopped) {
      assertThat(child.awaitExit()).as("%s exited by itself; its status", name).isEqualTo(KILLED);
    }
    child = node.start(name, command);
    stopped = false;
    return true;
  }
}
