package org.zkfc.check;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.zkfc.admin.Inquiry;
import org.zkfc.config.Addresses;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.fencing.FenceCheck;
import org.zkfc.fencing.FenceCheck.Reach;
import org.zkfc.fencing.FenceTarget;

/** Checks what this host's sidecar could do to the other members. */
final class FenceChecks {
  private static final int CONNECT_MILLIS = 1000;

  private record Attempt(Member target, String method, Inquiry<FenceCheck> trial) {}

  private final Member self;
  private final Findings findings;
  private final List<Member> peers;
  private final List<Attempt> attempts = new ArrayList<>();

  /** Starts to try the methods. */
  FenceChecks(Setup setup, Member self, Findings findings) {
    this.self = self;
    this.findings = findings;
    peers = setup.members().stream().filter(member -> !member.equals(self)).toList();
    for (Member peer : peers) {
      InetSocketAddress address = peer.service().address();
      FenceTarget target =
          new FenceTarget(
              peer.id(),
              address.getHostString(),
              address.getPort(),
              0,
              !peer.service().traits().exitIsProof(),
              null,
              peer.standbyTest());
      List<String> names = peer.fencer().methodNames();
      for (int i = 0; i < names.size(); i++) {
        int method = i;
        attempts.add(
            new Attempt(
                peer,
                names.get(i),
                new Inquiry<>(
                    () -> peer.fencer().check(method, target, setup.timing().fenceTimeout()))));
      }
    }
  }

  /** Returns what holds for every other member, and {@code NOTHING} if it holds for any. */
  Set<Reach> methods() throws InterruptedIOException {
    Set<Reach> common = EnumSet.of(Reach.PROCESS, Reach.HOST, Reach.TRUSTED);
    boolean pretends = false;
    for (Member peer : peers) {
      Set<Reach> found = EnumSet.noneOf(Reach.class);
      for (Attempt attempt : attempts) {
        if (attempt.target().equals(peer)) {
          report(attempt, found);
        }
      }
      common.retainAll(found);
      pretends |= found.contains(Reach.NOTHING);
    }
    if (pretends) {
      common.add(Reach.NOTHING);
    }
    if (self.fencer().selfFences()) {
      findings.warn(
          "selffence",
          "a successor takes it on trust, so a sidecar that is dead or frozen beside a working"
              + " service can leave two actives. Prefer a method that powers the host off.");
    }
    return common;
  }

  private void report(Attempt attempt, Set<Reach> found) throws InterruptedIOException {
    String subject = "fence " + attempt.target().id();
    String method = attempt.method() + ": ";
    FenceCheck check = attempt.trial().answer();
    if (check == null) {
      findings.fail(subject, method + attempt.trial().failure());
      return;
    }
    // It would answer "already off", and leave two actives.
    InetSocketAddress alive = check.foundOff() ? signOfLife(attempt.target()) : null;
    if (alive != null) {
      findings.fail(
          subject,
          "%s%s, yet %s accepts connections; make member.%s.fencing.OPTION name that host"
              .formatted(method, check.finding(), Addresses.text(alive), attempt.target().id()));
      return;
    }
    found.add(check.reach());
    if (check.reach() != Reach.NOTHING) {
      findings.ok(subject, method + check.finding());
    } else if (self.service().traits().storageFences()) {
      findings.ok(subject, method + check.finding() + "; the store keeps a former active out");
    } else {
      findings.fail(
          subject,
          method + check.finding() + ", which can leave two actives. Make it stop the target.");
    }
  }

  /** A standby's program need not run, and a service need not have a port. */
  private static @Nullable InetSocketAddress signOfLife(Member member) {
    return Stream.of(member.service().address(), member.controller())
        .filter(FenceChecks::accepts)
        .findFirst()
        .orElse(null);
  }

  private static boolean accepts(InetSocketAddress address) {
    try (Socket socket = new Socket()) {
      socket.connect(
          new InetSocketAddress(address.getHostString(), address.getPort()), CONNECT_MILLIS);
      return true;
    } catch (IOException silentOrClosed) {
      return false;
    }
  }
}
