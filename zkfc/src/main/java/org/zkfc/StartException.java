package org.zkfc;

import org.jspecify.annotations.Nullable;

/** The configuration is sound, but the process cannot start now. The message gives the fix. */
public final class StartException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public StartException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
