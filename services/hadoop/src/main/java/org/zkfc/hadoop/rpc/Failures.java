package org.zkfc.hadoop.rpc;

import java.io.EOFException;
import java.io.IOException;
import java.net.UnknownHostException;
import javax.security.sasl.SaslException;
import org.apache.hadoop.ipc.RemoteException;
import org.apache.hadoop.ipc.protobuf.RpcHeaderProtos.RpcResponseHeaderProto.RpcErrorCodeProto;
import org.apache.hadoop.security.AccessControlException;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.LockedOutException;
import org.zkfc.health.ServiceRefusedException;

/** Turns Hadoop's exceptions, which carry stack traces and links in their text, into one line. */
public final class Failures {
  private static final int MAX_CHARACTERS = 500;
  private static final int MAX_CAUSES = 16;

  private Failures() {}

  /** Whether the other side answered with an exception of this class. */
  public static boolean is(IOException failure, Class<? extends IOException> remoteClass) {
    return failure.getCause() instanceof RemoteException remote
        && remoteClass.getName().equals(remote.getClassName());
  }

  /** The first line of the innermost cause. */
  public static String rootMessage(Throwable failure) {
    Throwable root = failure;
    for (int depth = 0; root.getCause() != null && depth < MAX_CAUSES; depth++) {
      root = root.getCause();
    }
    if (root instanceof UnknownHostException) {
      return "the host name does not resolve";
    }
    if (root instanceof EOFException) {
      return "the connection was closed";
    }
    String line = line(root.getMessage());
    return line.isEmpty() ? root.getClass().getSimpleName() : line;
  }

  static String line(@Nullable String text) {
    String line = text == null ? "" : text.strip().lines().findFirst().orElse("");
    return line.length() > MAX_CHARACTERS ? line.substring(0, MAX_CHARACTERS) + "..." : line;
  }

  static IOException translate(Throwable failure, String peer) {
    String message = rootMessage(failure);
    if (failure instanceof RemoteException remote && turnsAway(remote)) {
      return lockedOut(message, remote);
    }
    if (failure instanceof RemoteException remote && endsTheCall(remote)) {
      return new ServiceRefusedException(message, remote);
    }
    String hint =
        message.contains("cannot authenticate via") ? "; is there a ticket from kinit?" : "";
    return loginFailed(failure)
        ? lockedOut(peer + ": " + message + hint, failure)
        : new IOException(peer + ": " + message, failure);
  }

  /** The daemon is alive, and has not run the call: it is overloaded, or refuses this user. */
  static boolean turnsAway(RemoteException remote) {
    return isBackOff(remote)
        || remote.getErrorCode() == RpcErrorCodeProto.FATAL_UNAUTHORIZED
        || AccessControlException.class.getName().equals(remote.getClassName());
  }

  /**
   * Its class and error code vary with the server's settings, and are used for other things too.
   */
  static boolean isBackOff(@Nullable Throwable failure) {
    return failure instanceof RemoteException
        && line(failure.getMessage()).contains("Server too busy");
  }

  /** Our side of a login that the daemon has asked for. */
  private static boolean loginFailed(Throwable failure) {
    Throwable cause = failure;
    for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++, cause = cause.getCause()) {
      if (cause instanceof AccessControlException
          || (cause instanceof SaslException
              && line(cause.getMessage()).contains("GSS initiate"))) {
        return true;
      }
    }
    return false;
  }

  private static IOException lockedOut(String message, Throwable cause) {
    IOException lockedOut = new LockedOutException(message);
    lockedOut.initCause(cause);
    return lockedOut;
  }

  /**
   * A fatal error is about the connection, and a call that was read before it may still be queued.
   */
  private static boolean endsTheCall(RemoteException remote) {
    RpcErrorCodeProto code = remote.getErrorCode();
    return code != null && code.name().startsWith("ERROR_");
  }
}
