package org.zkfc.fencing;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiFunction;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.zkfc.plumbing.Daemons;

/**
 * The configured fence methods. {@code kill} and {@code selffence} are the business of the
 * service's own sidecar, so they are only reported here; a successor runs the others.
 */
public final class NodeFencer {
  private static final String KILL = "kill";
  private static final String SELF_FENCE = "selffence";
  private static final Duration TIME_TO_STOP = Duration.ofSeconds(3);

  private record Named(String name, FenceMethod method) {}

  private final List<Named> methods;
  private final boolean kills;
  private final boolean selfFences;

  private NodeFencer(List<Named> methods, boolean kills, boolean selfFences) {
    this.methods = methods;
    this.kills = kills;
    this.selfFences = selfFences;
  }

  /**
   * Reads one method from each line, in the order to try them.
   *
   * @throws IllegalArgumentException naming the value and the fix
   */
  public static NodeFencer parse(List<String> lines, FenceSettings settings) {
    return parse(lines, settings, List.of());
  }

  /** The same, with kinds that go before the built-in and added ones of their names. */
  public static NodeFencer parse(List<String> lines, FenceSettings settings, List<FenceKind> own) {
    var kinds = kinds();
    own.forEach(kind -> kinds.put(kind.name(), kind::create));
    List<Named> methods = new ArrayList<>();
    boolean kills = false;
    boolean selfFences = false;
    for (String text : lines) {
      MethodLine line = MethodLine.parse(text);
      String name = line.name();
      if (selfFences) {
        throw new IllegalArgumentException(
            "%s comes after selffence, which never fails; list selffence last".formatted(name));
      }
      var kind = kinds.get(name);
      if (kind != null) {
        methods.add(new Named(name, kind.apply(line.argument(), settings)));
      } else if (!name.equals(KILL) && !name.equals(SELF_FENCE)) {
        throw new IllegalArgumentException(
            "there is no fence method \"%s\"; use kill, %s or selffence, or shell(COMMAND) to run a program"
                .formatted(OneLine.of(name), String.join(", ", kinds.keySet())));
      } else if (!line.argument().isEmpty()) {
        throw new IllegalArgumentException(
            "%1$s takes no argument, but has \"%2$s\"; write just %1$s"
                .formatted(name, OneLine.of(line.argument())));
      }
      kills |= name.equals(KILL);
      selfFences = name.equals(SELF_FENCE);
    }
    return new NodeFencer(List.copyOf(methods), kills, selfFences);
  }

  /** The methods that a successor runs, in order, without arguments: those may hold secrets. */
  public List<String> methodNames() {
    return methods.stream().map(Named::name).toList();
  }

  public boolean kills() {
    return kills;
  }

  public boolean selfFences() {
    return selfFences;
  }

  /**
   * Runs one method. Interrupting the caller cancels it.
   *
   * @param method an index into {@link #methodNames}
   */
  public void fence(int method, FenceTarget target, Duration timeout)
      throws FenceException, InterruptedException {
    Named named = methods.get(method);
    within(
        timeout,
        named,
        () -> {
          named.method().fence(target, timeout);
          return true;
        });
  }

  /** Runs the {@linkplain FenceMethod#check harmless check} of one method. */
  public FenceCheck check(int method, FenceTarget target, Duration timeout)
      throws FenceException, InterruptedException {
    Named named = methods.get(method);
    return within(timeout, named, () -> named.method().check(target, timeout));
  }

  private static <T> T within(Duration timeout, Named named, Callable<T> work)
      throws FenceException, InterruptedException {
    FutureTask<T> attempt = new FutureTask<>(work);
    // On its own thread, not even a method that ignores interrupts keeps the next from its turn.
    Thread thread = Daemons.unstarted("fence-" + named.name(), attempt);
    thread.start();
    try {
      return attempt.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
    } catch (TimeoutException e) {
      throw timedOut(timeout, e);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof FenceException failure) {
        throw failure;
      }
      log().error("the fence method {} is broken", named.name(), e.getCause());
      throw new FenceException("it threw " + e.getCause(), e);
    } finally {
      attempt.cancel(true);
      thread.join(TIME_TO_STOP.toMillis());
    }
  }

  static FenceException timedOut(Duration timeout, TimeoutException cause) {
    return new FenceException("no result within " + timeout.toMillis() + " ms", cause);
  }

  private static Map<String, BiFunction<String, FenceSettings, FenceMethod>> kinds() {
    Map<String, BiFunction<String, FenceSettings, FenceMethod>> kinds = new TreeMap<>();
    kinds.put(AgentFence.NAME, AgentFence::new);
    kinds.put("shell", ShellFence::new);
    kinds.put("sshfence", SshFence::new);
    try {
      for (FenceKind kind : ServiceLoader.load(FenceKind.class)) {
        String name = kind.name();
        if (name.equals(KILL) || name.equals(SELF_FENCE) || kinds.put(name, kind::create) != null) {
          throw new IllegalArgumentException(
              "%s adds the fence method %s, but that name is taken; rename it or remove its jar"
                  .formatted(kind.getClass().getName(), name));
        }
      }
    } catch (ServiceConfigurationError | LinkageError e) {
      throw new IllegalArgumentException(
          "cannot load an added fence method (%s); mend or remove its jar"
              .formatted(e.getMessage()),
          e);
    }
    return kinds;
  }

  /** Not a field: haadmin uses this class, and would spend a sixth of its time starting Log4j. */
  private static Logger log() {
    return LogManager.getLogger(NodeFencer.class);
  }
}
