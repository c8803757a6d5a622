package org.zkfc.redis.sentinel;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Who listens to which channels and patterns. */
final class Subscriptions {
  static final int MAX_EACH = 128;
  static final int MAX_LENGTH = 256;

  /** What a subscription costs in memory, beside its text. */
  private static final int COST = 400;

  record Topic(String name, boolean pattern) {}

  private final Map<Topic, Set<Session>> listeners = new HashMap<>();

  static int cost(Topic topic) {
    return COST + topic.name().length();
  }

  Object subscribe(Session session, List<String> names, boolean pattern) {
    List<Topic> topics = names.stream().map(name -> new Topic(name, pattern)).toList();
    long added = topics.stream().distinct().filter(t -> !session.topics.contains(t)).count();
    if (session.topics.size() + added > MAX_EACH
        || names.stream().anyMatch(name -> name.length() > MAX_LENGTH)) {
      return Resp.error(
          "ERR a client may have %d subscriptions, of %d bytes each"
              .formatted(MAX_EACH, MAX_LENGTH));
    }
    List<Object> replies = new ArrayList<>();
    for (Topic topic : topics) {
      if (listeners.computeIfAbsent(topic, unused -> new LinkedHashSet<>()).add(session)) {
        session.topics.add(topic);
      }
      replies.add(receipt(pattern ? "psubscribe" : "subscribe", topic.name(), session));
    }
    return new Resp.Several(replies);
  }

  /** With no names, from all of that kind. */
  Object unsubscribe(Session session, List<String> names, boolean pattern) {
    String verb = pattern ? "punsubscribe" : "unsubscribe";
    List<Topic> topics =
        names.isEmpty()
            ? session.topics.stream().filter(topic -> topic.pattern() == pattern).toList()
            : names.stream().map(name -> new Topic(name, pattern)).toList();
    List<Object> replies = new ArrayList<>();
    for (Topic topic : topics) {
      remove(session, topic);
      replies.add(receipt(verb, topic.name(), session));
    }
    return replies.isEmpty() ? receipt(verb, Resp.Null.STRING, session) : new Resp.Several(replies);
  }

  private static Object receipt(String verb, Object name, Session session) {
    return new Resp.Push(List.of(verb, name, session.topics.size()));
  }

  void forget(Session session) {
    List.copyOf(session.topics).forEach(topic -> remove(session, topic));
  }

  private void remove(Session session, Topic topic) {
    session.topics.remove(topic);
    Set<Session> others = listeners.get(topic);
    if (others != null && others.remove(session) && others.isEmpty()) {
      listeners.remove(topic);
    }
  }

  void publish(String channel, String message) {
    for (Topic topic : List.copyOf(listeners.keySet())) {
      if (!topic.pattern() && topic.name().equals(channel)) {
        send(topic, List.of("message", channel, message));
      } else if (topic.pattern() && Glob.matches(topic.name(), channel)) {
        send(topic, List.of("pmessage", topic.name(), channel, message));
      }
    }
  }

  private void send(Topic topic, List<Object> items) {
    ByteBuf resp2 = shared(Resp.encode(new Resp.Push(items), false));
    ByteBuf resp3 = shared(Resp.encode(new Resp.Push(items), true));
    for (Session session : List.copyOf(listeners.getOrDefault(topic, Set.of()))) {
      session.push(session.resp3 ? resp3 : resp2);
    }
    resp2.release();
    resp3.release();
  }

  /** Every subscriber is sent these very bytes, which a socket takes with no copy. */
  private static ByteBuf shared(byte[] event) {
    return Unpooled.directBuffer(event.length).writeBytes(event);
  }
}
