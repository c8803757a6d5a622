package org.zkfc.redis.sentinel;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.zkfc.redis.sentinel.Resp.OK;
import static org.zkfc.redis.sentinel.Resp.error;

import java.security.MessageDigest;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.zkfc.redis.sentinel.Session.Request;
import org.zkfc.redis.sentinel.Topology.Need;

/** The commands of a connection. {@link Questions} has those under {@code SENTINEL}. */
final class Commands {
  /** The Redis whose Sentinel this answers like. Clients choose commands by it. */
  static final String VERSION = "7.2.0";

  /** How many words each takes, its name included. A negative number is the least. */
  private static final Map<String, Integer> ARITY =
      Map.ofEntries(
          Map.entry("acl", -2),
          Map.entry("auth", -2),
          Map.entry("client", -2),
          Map.entry("command", -1),
          Map.entry("hello", -1),
          Map.entry("info", -1),
          Map.entry("ping", -1),
          Map.entry("psubscribe", -2),
          Map.entry("publish", 3),
          Map.entry("punsubscribe", -1),
          Map.entry("quit", -1),
          Map.entry("role", 1),
          Map.entry("sentinel", -2),
          Map.entry("shutdown", -1),
          Map.entry("subscribe", -2),
          Map.entry("unsubscribe", -1));

  private static final Set<String> BEFORE_LOGIN = Set.of("auth", "hello", "quit");
  private static final Set<String> WHILE_SUBSCRIBED =
      Set.of("subscribe", "psubscribe", "unsubscribe", "punsubscribe", "ping", "quit");
  private static final int MAX_QUOTED = 128;

  private final Group group;
  private final Clients clients;
  private final Questions questions;

  Commands(Group group, Clients clients, Questions questions) {
    this.group = group;
    this.clients = clients;
    this.questions = questions;
  }

  static String lower(String word) {
    return word.toLowerCase(Locale.ROOT);
  }

  static String quoted(String word) {
    return "'" + word.substring(0, Math.min(word.length(), MAX_QUOTED)) + "'";
  }

  static Object wrongArity(String command) {
    return error("ERR wrong number of arguments for '" + command + "' command");
  }

  static Object unknownSubcommand(List<String> words) {
    return error(
        "ERR unknown subcommand %s. Try %s HELP."
            .formatted(quoted(words.get(1)), words.get(0).toUpperCase(Locale.ROOT)));
  }

  /** Call it before answering, so that no answer rests on an older status than its question. */
  void refresh() {
    group.topology.update(System.nanoTime());
  }

  boolean answerable(Session session, Request request, long now) {
    return group.topology.settled(need(session, request.words()), request.at(), now);
  }

  private Need need(Session session, List<String> words) {
    String name = words.isEmpty() ? "" : lower(words.get(0));
    if (greets(session, name)) {
      return Need.BEARING;
    }
    if (session.login == null) {
      return Need.NOTHING;
    }
    return name.equals("sentinel") ? questions.need(words) : Need.NOTHING;
  }

  private static boolean greets(Session session, String command) {
    return !session.greeted && (command.equals("hello") || command.equals("ping"));
  }

  /** A reply for {@link Resp}, or a future of one. */
  Object run(Session session, Request request) {
    List<String> words = request.words();
    String name = lower(words.get(0));
    List<String> rest = words.subList(1, words.size());
    Integer arity = ARITY.get(name);
    if (arity == null) {
      return unknown(session, words);
    }
    if (arity > 0 ? words.size() != arity : words.size() < -arity) {
      return wrongArity(name);
    }
    // Lettuce asks only the first Sentinel that greets it, and would never get past this one.
    // Clients take LOADING, unlike ERR, as a cue to try the next.
    String lost = group.topology.bearing().lost();
    if (lost != null && greets(session, name)) {
      return error("LOADING this sidecar cannot tell who is master: " + lost);
    }
    if (session.login == null && !BEFORE_LOGIN.contains(name)) {
      return error("NOAUTH Authentication required.");
    }
    boolean listensOnly = !session.resp3 && !session.topics.isEmpty();
    if (listensOnly && !WHILE_SUBSCRIBED.contains(name)) {
      return error(
          "ERR Can't execute '%s': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context"
              .formatted(name));
    }
    session.greeted |= !name.equals("auth");
    return switch (name) {
      case "sentinel" -> questions.answer(session, request);
      case "ping" -> ping(rest, listensOnly);
      case "hello" -> hello(session, rest);
      case "auth" -> auth(session, rest);
      case "client" -> client(session, words);
      case "subscribe", "psubscribe" ->
          clients.subscriptions.subscribe(session, rest, name.startsWith("p"));
      case "unsubscribe", "punsubscribe" ->
          clients.subscriptions.unsubscribe(session, rest, name.startsWith("p"));
      case "info" -> InfoText.of(group, clients, rest);
      case "role" -> List.of("sentinel", List.of(group.name()));
      case "command" -> command(rest);
      case "acl" ->
          lower(rest.get(0)).equals("whoami")
              ? Resp.wire(group.port().user())
              : Questions.notHere("sentinel.user and sentinel.password");
      // Sentinels that still run greet this port as one of their own.
      case "publish" ->
          rest.get(0).equals("__sentinel__:hello")
              ? (Object) 1
              : error("ERR Only HELLO messages are accepted by Sentinel instances.");
      case "shutdown" -> error("ERR this is zkfc. Stop it with: systemctl stop zkfc");
      default -> {
        session.leave();
        yield OK;
      }
    };
  }

  private static Object unknown(Session session, List<String> words) {
    // A web page can make a browser send these, with commands in the request's body.
    if (Set.of("post", "host:").contains(lower(words.get(0)))) {
      session.leave();
    }
    StringBuilder text = new StringBuilder();
    for (int i = 1; i < words.size() && text.length() < MAX_QUOTED; i++) {
      text.append(quoted(words.get(i))).append(' ');
    }
    return error(
        "ERR unknown command " + quoted(words.get(0)) + ", with args beginning with: " + text);
  }

  private static Object ping(List<String> rest, boolean listensOnly) {
    if (rest.size() > 1) {
      return wrongArity("ping");
    }
    if (listensOnly) {
      return List.of("pong", rest.isEmpty() ? "" : rest.get(0));
    }
    return rest.isEmpty() ? new Resp.Line("+PONG") : rest.get(0);
  }

  /** No command is described, and clients do without. */
  private static Object command(List<String> rest) {
    return switch (rest.isEmpty() ? "" : lower(rest.get(0))) {
      case "docs" -> Map.of();
      case "count" -> ARITY.size();
      case "list" -> ARITY.keySet().stream().sorted().toList();
      default -> List.of();
    };
  }

  private Object hello(Session session, List<String> rest) {
    String version = rest.isEmpty() ? (session.resp3 ? "3" : "2") : rest.get(0);
    if (!version.equals("2") && !version.equals("3")) {
      return version.matches("-?\\d{1,18}")
          ? error("NOPROTO unsupported protocol version")
          : error("ERR Protocol version is not an integer or out of range");
    }
    for (int i = 1; i < rest.size(); i += 2) {
      String option = lower(rest.get(i));
      Object outcome;
      if (option.equals("auth") && i + 2 < rest.size()) {
        outcome = login(session, rest.get(i + 1), rest.get(i + 2));
        i++;
      } else if (option.equals("setname") && i + 1 < rest.size()) {
        outcome = rename(session, rest.get(i + 1));
      } else {
        outcome = error("ERR Syntax error in HELLO option " + quoted(rest.get(i)));
      }
      if (!outcome.equals(OK)) {
        return outcome;
      }
    }
    if (session.login == null) {
      return error(
          "NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO"
              + " AUTH <user> <pass> option can be used to authenticate the client and select the"
              + " RESP protocol version at the same time");
    }
    session.resp3 = version.equals("3");
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("server", "redis");
    fields.put("version", VERSION);
    fields.put("proto", session.resp3 ? 3 : 2);
    fields.put("id", session.id);
    fields.put("mode", "sentinel");
    fields.put("modules", List.of());
    return fields;
  }

  private Object auth(Session session, List<String> rest) {
    if (rest.size() > 2) {
      return error("ERR syntax error");
    }
    if (rest.size() == 1 && group.port().passwords().isEmpty()) {
      return error(
          "ERR AUTH <password> called without any password configured for the default user. Are"
              + " you sure your configuration is correct?");
    }
    return login(session, rest.size() == 2 ? rest.get(0) : null, rest.get(rest.size() - 1));
  }

  private Object login(Session session, @Nullable String user, String given) {
    SentinelPort port = group.port();
    if (user == null || user.equals("default") || user.equals(Resp.wire(port.user()))) {
      for (String password : port.passwords()) {
        if (MessageDigest.isEqual(given.getBytes(ISO_8859_1), password.getBytes(UTF_8))) {
          session.login = password;
          return OK;
        }
      }
      if (port.passwords().isEmpty()) {
        session.login = "";
        return OK;
      }
    }
    return error("WRONGPASS invalid username-password pair or user is disabled.");
  }

  private Object client(Session session, List<String> words) {
    String verb = lower(words.get(1));
    int arguments = words.size() - 2;
    return switch (verb) {
      case "setname" ->
          arguments == 1 ? rename(session, words.get(2)) : wrongArity("client|setname");
      case "getname" -> session.name.isEmpty() ? Resp.Null.STRING : session.name;
      case "id" -> session.id;
      case "setinfo" -> arguments == 2 ? OK : wrongArity("client|setinfo");
      case "no-evict", "no-touch", "capa" -> OK;
      case "info" -> new Resp.Text(InfoText.line(session));
      case "list" -> InfoText.list(clients);
      default -> unknownSubcommand(words);
    };
  }

  private static Object rename(Session session, String name) {
    if (!name.chars().allMatch(each -> each >= '!' && each <= '~')) {
      return error("ERR Client names cannot contain spaces, newlines or special characters.");
    }
    session.name = name;
    return OK;
  }
}
