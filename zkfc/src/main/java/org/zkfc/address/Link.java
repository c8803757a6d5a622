package org.zkfc.address;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.jspecify.annotations.Nullable;
import org.zkfc.gate.Nft;

/** The network interface that carries the floating IP, and the programs that put it there. */
final class Link {
  private static final Logger LOG = LogManager.getLogger(Link.class);
  private static final int ETHERNET_BYTES = 6;
  private static final int MAX_SAID = 300;

  private final Cidr cidr;
  private final @Nullable String name;

  /** With no name, it is the interface whose subnet holds the address. */
  Link(Cidr cidr, @Nullable String name) {
    this.cidr = cidr;
    this.name = name;
  }

  /** Looked up anew, as interfaces come and go. */
  NetworkInterface find() throws IOException {
    List<NetworkInterface> found =
        NetworkInterface.networkInterfaces()
            .filter(each -> name == null ? hasSubnet(each) : each.getName().equals(name))
            .toList();
    if (found.size() == 1) {
      return found.get(0);
    }
    if (name != null) {
      throw new IOException(
          "this host has no interface %s with an address of its own. Correct %s."
              .formatted(name, Cidr.INTERFACE_KEY));
    }
    throw new IOException(
        "%s on the subnet of the floating IP %s. Correct that, or set %s."
            .formatted(
                found.isEmpty()
                    ? "no interface is"
                    : found.stream().map(NetworkInterface::getName).toList() + " are all",
                cidr.host(),
                Cidr.INTERFACE_KEY));
  }

  private boolean hasSubnet(NetworkInterface device) {
    return device.getInterfaceAddresses().stream().anyMatch(cidr::isBeside);
  }

  /** Changes nothing, and leaves the code of a takeover loaded. */
  void trial(NetworkInterface device, Duration timeout) throws IOException {
    run(List.of("ip", "address", "show", "dev", device.getName()), timeout);
    run(Announcement.trial(cidr), timeout);
  }

  /** Adds the address, or renews it. The kernel removes it after {@code seconds}. */
  void add(NetworkInterface device, long seconds, Duration timeout) throws IOException {
    // A deprecated address is never the source of this host's own connections.
    String lifetimes =
        cidr.isIpv6() ? "valid_lft %d preferred_lft 0 nodad" : "valid_lft %d preferred_lft %<d";
    List<String> words = new ArrayList<>(List.of("ip", "address", "replace", cidr.toString()));
    words.addAll(List.of("dev", device.getName()));
    words.addAll(List.of(lifetimes.formatted(seconds).split(" ", -1)));
    if (hasSubnet(device)) {
      words.add("noprefixroute");
    }
    run(words, timeout);
  }

  void announce(NetworkInterface device, Duration timeout) throws IOException {
    byte[] mac = device.getHardwareAddress();
    if (mac != null && mac.length == ETHERNET_BYTES) {
      run(Announcement.command(cidr, device.getIndex(), mac), timeout);
    }
  }

  /** From whichever interface has it, under whichever prefix. */
  void remove(Duration timeout) throws IOException {
    String alone = cidr.host() + "/" + cidr.bits();
    try {
      // Clients then connect anew at once, and no old reply waits for the address to come back.
      run(List.of("ss", "--kill", "-Htn", "src", alone), timeout);
    } catch (IOException e) {
      LOG.debug("connections to the floating IP are left to time out: {}", e.getMessage());
    }
    run(List.of("ip", "address", "flush", "to", alone), timeout);
  }

  /** Not by {@code Command}, which starts four more programs, and this is part of a failover. */
  private static void run(List<String> words, Duration timeout) throws IOException {
    String program = words.get(0);
    ProcessBuilder builder = new ProcessBuilder(new ArrayList<>(words));
    builder.command().set(0, locate(program));
    builder.environment().clear();
    Process process = builder.redirectOutput(Redirect.DISCARD).start();
    try (InputStream errors = process.getErrorStream()) {
      process.getOutputStream().close();
      if (!process.waitFor(timeout.toNanos(), TimeUnit.NANOSECONDS)) {
        throw new IOException("%s did not end within %d ms".formatted(program, timeout.toMillis()));
      }
      if (process.exitValue() != 0) {
        String said = new String(errors.readNBytes(MAX_SAID), UTF_8).strip();
        throw said.contains("not permitted")
            ? new Nft.NotPermitted(
                "the sidecar needs CAP_NET_ADMIN and CAP_NET_RAW. Under systemd, add AmbientCapabilities=CAP_NET_ADMIN CAP_NET_RAW; in a container, add NET_ADMIN and NET_RAW.")
            : new IOException(program + " failed: " + said);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException(program + " was interrupted");
    } finally {
      process.destroyForcibly();
    }
  }

  private static String locate(String program) throws IOException {
    for (String folder : (System.getenv("PATH") + ":/usr/sbin:/sbin").split(":", -1)) {
      if (folder.startsWith("/") && Files.isExecutable(Path.of(folder, program))) {
        return folder + "/" + program;
      }
    }
    throw new IOException(
        "%s is missing. Install the package %s."
            .formatted(program, program.equals("perl") ? "perl-base" : "iproute2"));
  }
}
