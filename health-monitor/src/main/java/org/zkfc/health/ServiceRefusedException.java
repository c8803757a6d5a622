package org.zkfc.health;

import java.io.IOException;

/** The service answered, with a refusal or with nonsense, so the call is no longer in flight. */
public sealed class ServiceRefusedException extends IOException permits LockedOutException {
  private static final long serialVersionUID = 1;

  public ServiceRefusedException(String message) {
    super(message);
  }

  public ServiceRefusedException(String message, Throwable cause) {
    super(message, cause);
  }
}
