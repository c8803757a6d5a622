package org.zkfc.redis.sentinel;

import static org.zkfc.redis.sentinel.Resp.error;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.zkfc.admin.Handover;
import org.zkfc.admin.Successor;
import org.zkfc.admin.Terminal;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.elector.Snapshot;
import org.zkfc.redis.sentinel.Session.Request;
import org.zkfc.redis.sentinel.Topology.Need;

/** The commands under {@code SENTINEL}. Valkey's clients say "primary" for "master". */
final class Questions {
  private static final Logger LOG = LogManager.getLogger(Questions.class);
  private static final List<String> HELP =
      List.of(
          "SENTINEL <subcommand> [<arg> ...], answered by zkfc. Subcommands are:",
          "MASTERS",
          "MASTER <master-name>",
          "REPLICAS <master-name>",
          "SENTINELS <master-name>",
          "GET-MASTER-ADDR-BY-NAME <master-name>",
          "CKQUORUM <master-name>",
          "    Whether ZooKeeper answers, and a replica could take over.",
          "FAILOVER <master-name>",
          "    Hand over to the best replica, losing nothing. It needs sentinel.password.",
          "MYID",
          "Settings are in zkfc.properties, and haadmin -status says more.");

  private final Group group;
  private final Executor workers;
  private final AtomicBoolean handingOver = new AtomicBoolean();

  Questions(Group group, Executor workers) {
    this.group = group;
    this.workers = workers;
  }

  static Object notHere(String keys) {
    return error(
        "ERR this is zkfc, which takes no settings here. Change %s in zkfc.properties, and run haadmin -reload"
            .formatted(keys));
  }

  private static String verb(List<String> words) {
    return Commands.lower(words.get(1))
        .replace("primaries", "masters")
        .replace("primary", "master");
  }

  Need need(List<String> words) {
    if (words.size() < 2 || (words.size() > 2 && !words.get(2).equals(group.name()))) {
      return Need.NOTHING;
    }
    return switch (verb(words)) {
      case "masters", "master", "get-master-addr-by-name" -> Need.MASTER;
      case "replicas", "slaves" -> Need.REPLICAS;
      default -> Need.NOTHING;
    };
  }

  Object answer(Session session, Request request) {
    List<String> words = request.words();
    String verb = verb(words);
    return switch (verb) {
      case "master", "replicas", "slaves", "sentinels", "get-master-addr-by-name", "ckquorum" ->
          words.size() == 3 ? about(verb, session, request) : wrongArity(verb);
      // Valkey's COORDINATED asks for what every handover does.
      case "failover" ->
          words.size() == 3 || (words.size() == 4 && words.get(3).equalsIgnoreCase("coordinated"))
              ? about(verb, session, request)
              : wrongArity(verb);
      case "masters" ->
          words.size() == 2 ? List.of(new Records(group, request.at()).master()) : wrongArity(verb);
      case "myid" -> group.idOf(group.port().member());
      case "pending-scripts", "info-cache" -> List.of();
      // A Sentinel that still runs gets no vote for a failover of its own.
      case "is-master-down-by-addr" -> List.of(0, "*", 0);
      case "help" -> HELP.stream().map(line -> new Resp.Line("+" + line)).toList();
      case "config" ->
          words.size() > 3 && words.get(2).equalsIgnoreCase("get")
              ? Map.of()
              : notHere("the keys under sentinel");
      case "monitor", "remove", "reset" -> notHere("members");
      case "set", "flushconfig", "debug" ->
          notHere("election.lease, health.timeout or another key");
      case "simulate-failure" -> error("ERR this is zkfc. Try a failover with haadmin -failover");
      default -> Commands.unknownSubcommand(words);
    };
  }

  private static Object wrongArity(String verb) {
    return Commands.wrongArity("sentinel|" + verb);
  }

  private Object about(String verb, Session session, Request request) {
    boolean ours = request.words().get(2).equals(group.name());
    if (verb.equals("get-master-addr-by-name")) {
      Node master = ours ? group.topology.masterAsOf(request.at(), System.nanoTime()) : null;
      if (master == null && ours) {
        // So that the client is told of the first master.
        var unused = group.lastMaster();
      }
      return master == null ? Resp.Null.ARRAY : List.of(master.host(), "" + master.port());
    }
    if (!ours) {
      return error("ERR No such master with that name");
    }
    return switch (verb) {
      case "master" -> new Records(group, request.at()).master();
      case "sentinels" -> new Records(group, request.at()).sentinels();
      case "ckquorum" -> quorum();
      case "failover" -> failover(session);
      default -> new Records(group, request.at()).replicas();
    };
  }

  private Object quorum() {
    Snapshot snapshot = group.source.snapshot();
    String usable =
        Stream.concat(Stream.of(group.port().member()), group.others().keySet().stream())
                .filter(snapshot.members()::containsKey)
                .count()
            + " usable Sentinels. ";
    if (snapshot.obstacle() != null) {
      return error("NOQUORUM " + usable + Resp.wire(snapshot.obstacle()));
    }
    return snapshot.members().values().stream().anyMatch(member -> member.candidate())
        ? new Resp.Line("+OK " + usable + "Quorum and failover authorization can be reached")
        : error("NOQUORUM " + usable + "No replica could take over; see haadmin -status");
  }

  /** Unlike Sentinel's, the reply comes when the outcome is known. */
  @SuppressWarnings("FutureReturnValueIgnored") // The session waits for a reply that is a future.
  private Object failover(Session session) {
    if (session.login == null || session.login.isEmpty()) {
      return error(
          "NOPERM without sentinel.password this port only answers questions. Set it, or run"
              + " haadmin -failover");
    }
    if (handingOver.getAndSet(true)) {
      return error("INPROG Failover already in progress");
    }
    LOG.info("the Sentinel client at {} asks for a failover", session.channel.remoteAddress());
    Setup setup = group.setup();
    return CompletableFuture.supplyAsync(() -> handOver(setup), workers)
        .handle(
            (reply, failure) -> {
              handingOver.set(false);
              return failure == null ? reply : error("ERR " + Resp.wire(failure.toString()));
            });
  }

  private static Object handOver(Setup setup) {
    String refusal = "NOGOODSLAVE No suitable replica to promote: ";
    try {
      Member to = Successor.best(setup);
      refusal = "ERR the failover to " + to.id() + " failed: ";
      PrintStream nowhere = new PrintStream(OutputStream.nullOutputStream());
      Terminal silent = new Terminal(InputStream.nullInputStream(), nowhere, nowhere, false, false);
      Handover.run(setup, null, to, false, silent);
      return Resp.OK;
    } catch (IOException e) {
      return error(Resp.wire(refusal + e.getMessage()));
    }
  }
}
