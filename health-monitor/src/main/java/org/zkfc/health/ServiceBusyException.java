package org.zkfc.health;

import java.io.IOException;

/** The service serves nobody for now, in a state that passes. It gets as long as silence would. */
public final class ServiceBusyException extends IOException {
  private static final long serialVersionUID = 1;

  public ServiceBusyException(String message) {
    super(message);
  }
}
