package org.zkfc.controller;

import com.codahale.metrics.Timer;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.zkfc.elector.zookeeper.Znodes;

/** Times the calls that ZooKeeper answers. */
record TimedZnodes(Znodes znodes, Timer reads, Timer writes) implements Znodes {
  @Override
  public void start(Listener listener) {
    znodes.start(listener);
  }

  @Override
  public void read(String path, Consumer<Read<Node>> answer) {
    znodes.read(path, timed(reads, Read::code, answer));
  }

  @Override
  public void children(String path, Consumer<Read<List<String>>> answer) {
    znodes.children(path, timed(reads, Read::code, answer));
  }

  @Override
  public void multi(List<Op> ops, Consumer<Code> answer) {
    znodes.multi(ops, timed(writes, code -> code, answer));
  }

  @Override
  public String adviceIfDenied() {
    return znodes.adviceIfDenied();
  }

  @Override
  public void close() {
    znodes.close();
  }

  private static <T> Consumer<T> timed(Timer timer, Function<T, Code> code, Consumer<T> answer) {
    long askedAt = System.nanoTime();
    return result -> {
      if (code.apply(result) != Code.UNKNOWN) {
        timer.update(System.nanoTime() - askedAt, TimeUnit.NANOSECONDS);
      }
      answer.accept(result);
    };
  }
}
