package org.zkfc.config;

/** A configuration or an argument is wrong. The message gives the value and the fix. */
public final class ConfigException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private boolean temporary;

  public ConfigException(String message) {
    super(message);
  }

  public ConfigException(String message, Throwable cause) {
    super(message, cause);
  }

  public static ConfigException temporary(String message) {
    ConfigException failure = new ConfigException(message);
    failure.temporary = true;
    return failure;
  }

  /** Whether the same configuration may work later, so that a supervisor should try again. */
  public boolean isTemporary() {
    return temporary;
  }
}
