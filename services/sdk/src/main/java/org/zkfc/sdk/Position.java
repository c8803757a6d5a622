package org.zkfc.sdk;

/**
 * How fresh a replica's data is. The freshest member is elected.
 *
 * @param dataEpoch the epoch in which the service last became active, or the data epoch of the
 *     member that it last caught up with; 0 if it has never held data
 * @param offset grows with every write
 */
public record Position(long dataEpoch, long offset) {
  public Position {
    if (dataEpoch < 0 || offset < 0) {
      throw new IllegalArgumentException(
          "a position cannot be negative, but is " + offset + " of epoch " + dataEpoch);
    }
  }
}
