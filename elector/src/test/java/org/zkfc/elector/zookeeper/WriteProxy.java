package org.zkfc.elector.zookeeper;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.zkfc.rig.Relay;

/** Stands between a client and a local ZooKeeper, to lose a reply or to let a rival go first. */
public final class WriteProxy implements AutoCloseable {
  private final AtomicBoolean losing = new AtomicBoolean();
  private final Map<Integer, Runnable> before = new ConcurrentHashMap<>();
  private final AtomicInteger lost = new AtomicInteger();
  private final Relay relay;

  public WriteProxy(int port) throws IOException {
    relay = Relay.to(port, Frames::new);
  }

  public String address() {
    return relay.address();
  }

  /** The next transaction is applied, but the connection breaks in place of its reply. */
  public void loseNextReply() {
    losing.set(true);
  }

  public int repliesLost() {
    return lost.get();
  }

  public void beforeNextWrite(Runnable action) {
    before.put(OpCode.multi, action);
  }

  void beforeNextExists(Runnable action) {
    before.put(OpCode.exists, action);
  }

  @Override
  public void close() throws IOException {
    relay.close();
  }

  /** A frame has its length, the call's number and, if it is a request, the operation. */
  private final class Frames implements Relay.Tap {
    private final AtomicReference<Integer> doomedCall = new AtomicReference<>();

    @Override
    public byte[] read(InputStream in) throws IOException {
      byte[] body = in.readNBytes(new DataInputStream(in).readInt());
      return ByteBuffer.allocate(4 + body.length).putInt(body.length).put(body).array();
    }

    @Override
    public void request(byte[] frame) {
      int operation = ByteBuffer.wrap(frame).getInt(8);
      Runnable action = before.remove(operation);
      if (action != null) {
        action.run();
      }
      if (operation == OpCode.multi && losing.getAndSet(false)) {
        doomedCall.set(call(frame));
      }
    }

    @Override
    public void reply(byte[] frame) throws IOException {
      if (Integer.valueOf(call(frame)).equals(doomedCall.get())) {
        lost.incrementAndGet();
        throw new IOException("the reply is lost");
      }
    }

    private static int call(byte[] frame) {
      return ByteBuffer.wrap(frame).getInt(4);
    }
  }
}
