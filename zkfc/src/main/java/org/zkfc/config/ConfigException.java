package org.zkfc.config;

/** A configuration or an argument is wrong. The message gives the value and the fix. */
public final class ConfigException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private boolean temporary;
  private boolean awaitsName;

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

  /** A name does not resolve, which in a new container mends itself in a moment. */
  static ConfigException unresolved(String message) {
    ConfigException failure = temporary(message);
    failure.awaitsName = true;
    return failure;
  }

  boolean awaitsName() {
    return awaitsName;
  }

  /** Whether the same configuration may work later, so that a supervisor should try again. */
  public boolean isTemporary() {
    return temporary;
  }
}
