package org.zkfc.health;

/**
 * The service is alive, and for all we know serves its clients, but does not let the sidecar in: it
 * has too many clients, or the password has changed.
 */
public final class LockedOutException extends ServiceRefusedException {
  private static final long serialVersionUID = 1;

  public LockedOutException(String message) {
    super(message);
  }
}
