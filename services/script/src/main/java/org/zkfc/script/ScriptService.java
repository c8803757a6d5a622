package org.zkfc.script;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.zkfc.fencing.ProcessTree;
import org.zkfc.health.Activation;
import org.zkfc.health.HAService;
import org.zkfc.health.PeerService;
import org.zkfc.health.ServiceRefusedException;
import org.zkfc.health.ServiceStatus;
import org.zkfc.health.Traits;
import org.zkfc.health.Upstream;

/**
 * A service on this host. A script cannot be bound to an epoch, so one transition runs at a time,
 * and each first ends all before it.
 */
final class ScriptService implements HAService, HAService.Reloads, PeerService.HasStandbyTest {
  private static final Traits TRAITS = new Traits(Traits.Binding.SENDER, false);

  private final InetSocketAddress address;
  private volatile Scripts scripts;
  private final Mode mode;
  private final StatusReader reader;

  /** Kept until they are dead: once its first process is gone, a tree cannot be found again. */
  private final List<ProcessTree> inherited = new ArrayList<>();

  private @Nullable Transition latest;

  ScriptService(InetSocketAddress address, Scripts scripts, Mode mode) {
    this.address = address;
    this.scripts = scripts;
    this.mode = mode;
    this.reader = new StatusReader(mode);
  }

  /** The mode says what an exit code means, so a new one would change the role at a stroke. */
  @Override
  public List<String> restartKeys(Reloads fresh) {
    return ((ScriptService) fresh).mode == mode ? List.of() : List.of(ScriptKind.MODE);
  }

  @Override
  public void takeSettingsOf(Reloads fresh) {
    scripts = ((ScriptService) fresh).scripts;
  }

  @Override
  public InetSocketAddress address() {
    return address;
  }

  @Override
  public Traits traits() {
    return TRAITS;
  }

  @Override
  public ServiceStatus status(Duration timeout) throws IOException {
    long began = System.nanoTime();
    String obstacle = scripts.obstacle(timeout);
    return reader.read(scripts.status(left(timeout, began)), obstacle);
  }

  @Override
  public String standbyTest() {
    return scripts.standbyTest(mode);
  }

  @Override
  public Activation prepareActivation(Duration timeout) throws IOException {
    Transition transition = begin(ScriptKind.ACTIVE);
    return new Prepared(scripts, transition, status(timeout));
  }

  @Override
  public void transitionToStandby(long epoch, @Nullable Upstream follow, Duration timeout)
      throws IOException {
    long began = System.nanoTime();
    if (follow != null) {
      reader.learn(follow);
    }
    Transition transition = begin(ScriptKind.STANDBY);
    transition.run(scripts.transition(ScriptKind.STANDBY, epoch, follow), left(timeout, began));
  }

  private synchronized Transition begin(String key) throws IOException {
    boolean ownEnded = latest == null || latest.end();
    inherited.addAll(scripts.runningTransitions());
    inherited.removeIf(ProcessTree::kill);
    if (!ownEnded || !inherited.isEmpty()) {
      throw new ServiceRefusedException(
          "an earlier script still runs and cannot be killed; end the processes that the log names");
    }
    latest = new Transition(key);
    return latest;
  }

  private static Duration left(Duration timeout, long began) {
    return timeout.minusNanos(System.nanoTime() - began);
  }

  @Override
  public synchronized void close() {
    if (latest != null) {
      latest.end();
    }
  }

  private record Prepared(Scripts scripts, Transition transition, ServiceStatus identified)
      implements Activation {

    @Override
    public void transitionToActive(long epoch, OptionalLong until, Duration timeout)
        throws IOException {
      transition.run(scripts.transition(ScriptKind.ACTIVE, epoch, null), timeout);
    }

    @Override
    public void close() {
      transition.end();
    }
  }
}
