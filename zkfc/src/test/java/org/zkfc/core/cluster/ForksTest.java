package org.zkfc.core.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zkfc.elector.state.Samples;
import org.zkfc.elector.state.Term;
import org.zkfc.health.Position;
import org.zkfc.health.Role;
import org.zkfc.health.ServiceStatus;

class ForksTest {
  /** Epochs 5 and 6 both began from data that is older than the first election. */
  @ParameterizedTest
  @CsvSource({"same, discards 2 of", "other, discards its own data"})
  void twoFirstActivationsShareOnlyWhatTheirHistoriesDid(String history, String loss) {
    Term term =
        Samples.vacantTerm(7)
            .withForks(
                List.of(
                    new Term.Fork(5, 1, 8, new Term.Origin("same", "", 0)),
                    new Term.Fork(6, 1, 26, new Term.Origin(history, "", 0))));
    ServiceStatus standby =
        new ServiceStatus(Role.STANDBY, true, true, "i", 5, new Position(5, 10), null, "");

    assertThat(Forks.loss(term, standby, 6).text()).contains(loss);
  }
}
