package org.zkfc.controller;

import java.io.IOException;
import java.time.Duration;
import org.zkfc.config.Member;
import org.zkfc.core.turn.StatusReport;

/** Reads another sidecar's status server. */
@FunctionalInterface
public interface Peers {
  /** If {@code fresh}, the peer polls its service first. */
  StatusReport ask(Member member, boolean fresh, Duration timeout) throws IOException;
}
