package org.zkfc.elector.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;

/** How the lock and the breadcrumb name a member. Hadoop has bytes of its own for this. */
public interface NodeNames {
  /** The member's id as text. */
  NodeNames PLAIN =
      new NodeNames() {
        @Override
        public byte[] encode(String member) {
          return member.getBytes(UTF_8);
        }

        @Override
        public String decode(byte[] data) {
          return new String(data, UTF_8);
        }

        @Override
        public boolean sharedWithStock() {
          return false;
        }
      };

  /** Does no I/O: it runs on the control thread. */
  byte[] encode(String member);

  /** The member's id, or null if the bytes name none. */
  @Nullable String decode(byte[] data);

  /** Whether a stock Hadoop controller may take the lock and write the breadcrumb. */
  boolean sharedWithStock();
}
