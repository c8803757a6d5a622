package org.zkfc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.zkfc.core.turn.ReasonCode.ACTIVE;
import static org.zkfc.core.turn.ReasonCode.CONFIRMED;
import static org.zkfc.core.turn.ReasonCode.EXITED;
import static org.zkfc.core.turn.ReasonCode.FENCED;
import static org.zkfc.core.turn.ReasonCode.FIRST_TERM;
import static org.zkfc.core.turn.ReasonCode.FOLLOWING;
import static org.zkfc.core.turn.ReasonCode.HANDING_OVER;
import static org.zkfc.core.turn.ReasonCode.KILLED;
import static org.zkfc.core.turn.ReasonCode.LEASE_EXPIRED;
import static org.zkfc.core.turn.ReasonCode.RELEASED;
import static org.zkfc.core.turn.ReasonCode.RETAKEN;
import static org.zkfc.core.turn.ReasonCode.SELF_FENCED;
import static org.zkfc.core.turn.ReasonCode.STEPPED_DOWN;
import static org.zkfc.core.turn.ReasonCode.STOOD_BY;
import static org.zkfc.core.turn.ReasonCode.STORAGE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.zkfc.core.turn.ReasonCode;

class OperationsPageTest {
  /** These say that there is an active, or how one came to be. Any other needs a row. */
  private static final EnumSet<ReasonCode> HARMLESS =
      EnumSet.of(
          ACTIVE,
          FOLLOWING,
          HANDING_OVER,
          FIRST_TERM,
          RETAKEN,
          STOOD_BY,
          EXITED,
          KILLED,
          RELEASED,
          LEASE_EXPIRED,
          STEPPED_DOWN,
          ReasonCode.DETACHED,
          FENCED,
          SELF_FENCED,
          STORAGE,
          CONFIRMED);

  private static final Pattern CODE = Pattern.compile("`([A-Z_]+)`");

  @Test
  void everyReasonThatCanLeaveNoActiveHasARowThatSaysWhatToDo() throws IOException {
    String page = Files.readString(Path.of("../docs/operations.md"));
    List<String> explained =
        page.substring(page.indexOf("## When there is no active"))
            .lines()
            .map(row -> row.split("\\|", -1))
            .filter(cells -> cells.length == 5 && !cells[2].isBlank())
            .flatMap(cells -> CODE.matcher(cells[3]).results())
            .map(code -> code.group(1))
            .toList();

    assertThat(explained)
        .as("the codes in docs/operations.md")
        .containsExactlyInAnyOrderElementsOf(
            EnumSet.complementOf(HARMLESS).stream().map(ReasonCode::name).toList());
  }
}
