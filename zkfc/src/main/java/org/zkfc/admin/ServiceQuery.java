package org.zkfc.admin;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.apache.commons.cli.CommandLine;
import org.zkfc.config.Addresses;
import org.zkfc.config.Setup;
import org.zkfc.health.ServiceStatus;

/** The commands that ask services, and need no ZooKeeper. Their output is Hadoop's. */
enum ServiceQuery implements Command {
  STATE,
  ALL_STATES,
  HEALTH;

  @Override
  public Usage usage() {
    return switch (this) {
      case STATE ->
          new Usage(
              "getServiceState",
              List.of("ID"),
              List.of(),
              "Print the role that a service reports",
              "It is one word: active, standby, recovering or observer.");
      case ALL_STATES ->
          new Usage(
              "getAllServiceState",
              List.of(),
              List.of(),
              "Print every service's address and role",
              "A service that does not answer is shown with the cause, and the exit code stays 0.");
      case HEALTH ->
          new Usage(
              "checkHealth",
              List.of("ID"),
              List.of(),
              "Exit 0 if a service reports that it is healthy",
              "It prints nothing unless the check fails.");
    };
  }

  @Override
  public void run(Setup setup, CommandLine line, Terminal terminal)
      throws IOException, CommandException {
    Duration timeout = setup.timing().healthTimeout();
    if (this == ALL_STATES) {
      printAll(setup, timeout, terminal);
      return;
    }
    ServiceStatus status = Members.status(Members.named(setup, line.getArgList().get(0)), timeout);
    if (this == STATE) {
      terminal.print(status.role().label());
    } else if (!status.healthy()) {
      String detail = status.detail().isEmpty() ? "the service gives no reason" : status.detail();
      throw new CommandException("Health check failed: " + detail);
    }
  }

  private static void printAll(Setup setup, Duration timeout, Terminal terminal)
      throws IOException {
    for (var asked :
        Members.askEach(setup, any -> true, m -> Members.status(m, timeout)).entrySet()) {
      Inquiry<ServiceStatus> inquiry = asked.getValue();
      ServiceStatus status = inquiry.answer();
      String address = Addresses.text(Members.named(setup, asked.getKey()).service().address());
      String state =
          status == null ? "Failed to connect: " + inquiry.failure() : status.role().label();
      terminal.print("%-50s %-10s".formatted(address, state));
    }
  }
}
