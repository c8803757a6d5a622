package org.zkfc.plumbing;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;

import java.net.HttpURLConnection;
import org.junit.jupiter.api.Test;

class HttpConnectionsTest {
  /** The real race spans a few instructions of the JDK, too few to hit at will. */
  @Test
  void hangingUpSurvivesTheRaceWithAnotherThreadThatHangsUp() {
    HttpURLConnection connection = mock();
    doThrow(new NullPointerException("\"this.http\" is null")).when(connection).disconnect();

    assertThatCode(() -> HttpConnections.hangUp(connection)).doesNotThrowAnyException();
    verify(connection).disconnect();
  }
}
