package org.zkfc.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PromptTest {
  private static boolean confirm(String typed) {
    PrintStream screen = new PrintStream(OutputStream.nullOutputStream(), true, UTF_8);
    return new Terminal(
            new ByteArrayInputStream(typed.getBytes(UTF_8)), screen, screen, false, false)
        .ask("Go on?");
  }

  @ParameterizedTest
  @ValueSource(strings = {"y\n", "YES\r\n", " y", "what\ny\n"})
  void aClearYesConfirms(String typed) {
    assertThat(confirm(typed)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "\n", "n\ny\n", "yesterday\n", "1\n2\n3\ny\n"})
  void anythingElseDeclines(String typed) {
    assertThat(confirm(typed)).isFalse();
  }
}
