package org.zkfc;

import java.lang.reflect.Proxy;
import java.util.concurrent.atomic.AtomicBoolean;

/** SIGHUP. The JDK's only way to it is {@code sun.misc.Signal}, which is kept for this purpose. */
public final class Hangup {
  private static final AtomicBoolean HELD = new AtomicBoolean();

  private Hangup() {}

  /** For a process that is starting: a SIGHUP does not end it, but waits for {@link #handle}. */
  public static void hold() {
    install(() -> HELD.set(true));
  }

  /**
   * Runs the action on each SIGHUP, on a thread of its own, in place of any earlier one. False if
   * the signal cannot be had, as under {@code nohup} or {@code -Xrs}.
   */
  public static boolean handle(Runnable action) {
    boolean installed = install(action);
    if (HELD.getAndSet(false)) {
      action.run();
    }
    return installed;
  }

  private static boolean install(Runnable action) {
    try {
      // By reflection, as the compiler's warning about these classes cannot be turned off.
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      Object ours =
          Proxy.newProxyInstance(
              Hangup.class.getClassLoader(),
              new Class<?>[] {handler},
              (proxy, method, arguments) -> {
                if (method.getDeclaringClass() == Object.class) {
                  return method.invoke(action, arguments);
                }
                action.run();
                return null;
              });
      Object before =
          signal
              .getMethod("handle", signal, handler)
              .invoke(null, signal.getConstructor(String.class).newInstance("HUP"), ours);
      return !handler.getField("SIG_IGN").get(null).equals(before);
    } catch (ReflectiveOperationException e) {
      return false;
    }
  }
}
