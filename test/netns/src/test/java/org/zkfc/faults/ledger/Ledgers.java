package org.zkfc.faults.ledger;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.zkfc.faults.ChangeFaults;
import org.zkfc.faults.HostFaults;
import org.zkfc.faults.Network.Node;
import org.zkfc.faults.Service;
import org.zkfc.faults.Setup;
import org.zkfc.faults.history.Look;
import org.zkfc.faults.history.Promotion;
import org.zkfc.rig.Command;
import org.zkfc.rig.Journal;

/** A cluster of {@link LedgerService}s. */
public record Ledgers(boolean enforceLease, Journal journal) implements Service {
  /** A silent active is stopped by its lease alone. */
  public static final Setup LEASED = setup("leased", List.of());

  /** A silent active must be fenced. */
  public static final Setup PLAIN =
      setup("plain", List.of(Setup.Fence.KILL, Setup.Fence.SSH, Setup.Fence.POWER_OFF));

  private static Setup setup(String name, List<Setup.Fence> fencing) {
    return new Setup(
        "ledger",
        name,
        fencing,
        Set.of(),
        Stream.concat(HostFaults.ALL.stream(), ChangeFaults.ALL.stream()).toList(),
        (site, folder) -> new Ledgers(fencing.isEmpty(), new Journal(folder.resolve("journal"))));
  }

  @Override
  public Command install(Node host, Path data) {
    return Command.java(
        LedgerService.class, host.name(), enforceLease, data.resolve("ledger"), journal.file());
  }

  @Override
  public String url(Node host) {
    return "http://" + host.address() + ":" + LedgerService.CONTROL_PORT;
  }

  @Override
  public String configuration() {
    return "service.token = " + LedgerService.TOKEN + "\nhealth.timeout = 3s\n";
  }

  @Override
  public Client client(Node host) {
    return new Client() {
      @Override
      public Optional<String> write(int value) throws IOException {
        return Wire.call(host.address(), Wire.WRITE, (long) value).stream()
            .findFirst()
            .map(String::valueOf);
      }

      @Override
      public Look.State look() throws IOException {
        List<Long> reply = Wire.call(host.address(), Wire.LOOK);
        long epoch = reply.get(0);
        int upstream = reply.get(1).intValue();
        return new Look.State(
            epoch == 0 ? Look.Role.STANDBY : Look.Role.ACTIVE,
            String.valueOf(epoch),
            upstream == 0 ? "" : Character.toString(upstream),
            true,
            BitSet.valueOf(reply.stream().skip(2).mapToLong(word -> word).toArray()),
            Map.of());
      }
    };
  }

  @Override
  public boolean synchronous() {
    return true;
  }

  @Override
  public List<Promotion> activations() throws IOException {
    return journal.since(Long.MIN_VALUE, Journal.Kind.ACTIVATED).stream()
        .map(entry -> new Promotion(entry.at(), entry.member(), String.valueOf(entry.epoch())))
        .toList();
  }

  @Override
  public List<String> violations() throws IOException {
    List<Journal.Entry> entries =
        new ArrayList<>(journal.since(Long.MIN_VALUE, Journal.Kind.ACTED));
    // Read second, so that no act lacks its activation; put first, so that it wins a tie.
    entries.addAll(0, journal.since(Long.MIN_VALUE, Journal.Kind.ACTIVATED));
    return new Acts(entries).violations();
  }
}
