package org.zkfc.health;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicInteger;

/** A real server that forks as Redis does, and a client that keeps its connections to it. */
final class ForkingService implements HAService {
  /** Answers each line with its pid, and obeys the words on its input. */
  private static final String SERVER =
      """
      import ctypes, os, select, socket, sys, threading, time
      port = socket.create_server(("127.0.0.1", int(sys.argv[1])))
      instance, clients, inputs, busy, full, turned_away = os.getpid(), [], [0], False, False, 0
      gate, opener = os.pipe()
      print(flush=True)
      while True:
          ready = select.select([port, *inputs, *clients], [], [])[0][0]
          if ready is port:
              client = port.accept()[0]
              if full:
                  turned_away += 1
                  try: client.send(b"FULL\\n")
                  except OSError: pass
                  client.close()
              else:
                  clients.append(client)
          elif ready != 0:
              try:
                  if not ready.recv(99): raise OSError
                  ready.send(b"BUSY\\n" if busy else b"%d\\n" % instance)
              except OSError:
                  clients.remove(ready)
          else:
              word, said = os.read(0, 99).decode().strip(), turned_away
              if not word: break
              if word in ("busy", "idle"): busy = word == "busy"
              if word == "grow": ballast = b"x" * (512 << 20)
              if word == "end-first-thread":
                  threading.Thread(target=time.sleep, args=[90]).start()
                  print(said, flush=True)
                  ctypes.CDLL(None).pthread_exit(0)
              if word == "full":
                  full = True
                  while clients: clients.pop().close()
              if word in ("save", "slow-save") and (said := os.fork()) == 0:
                  if word == "slow-save": os.read(gate, 1)
                  port.close()
                  os.write(opener, b"x")
                  time.sleep(90)
                  os._exit(0)
              if word == "save": os.read(gate, 1)
              if word == "let-go": os.write(opener, b"x")
              if word == "hand-on" and (said := os.fork()) == 0:
                  inputs = []
                  continue
              print(said, flush=True)
              if word == "hand-on": os._exit(0)
      """;

  final int port;
  final AtomicInteger calls = new AtomicInteger();
  private final Deque<Socket> kept = new ConcurrentLinkedDeque<>();
  private final List<ProcessHandle> started = new ArrayList<>();
  private final Map<String, Long> firstAnswers = new ConcurrentHashMap<>();
  private Process server;

  ForkingService() throws IOException {
    try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
  }

  /** Returns its pid once it listens. */
  long start() throws IOException {
    server = new ProcessBuilder("python3", "-c", SERVER, Integer.toString(port)).start();
    started.add(server.toHandle());
    server.inputReader(UTF_8).readLine();
    return server.pid();
  }

  long tell(String word) throws IOException {
    server.getOutputStream().write((word + "\n").getBytes(UTF_8));
    server.getOutputStream().flush();
    return Long.parseLong(server.inputReader(UTF_8).readLine());
  }

  ProcessHandle fork(String word) throws IOException {
    ProcessHandle child = ProcessHandle.of(tell(word)).orElseThrow();
    started.add(child);
    return child;
  }

  /** Of the parent alone. */
  void crash() throws InterruptedException {
    server.destroyForcibly().waitFor();
  }

  long firstAnswerAt(String instance) {
    return firstAnswers.get(instance);
  }

  void keepConnections(int count) throws IOException {
    for (int i = 0; i < count; i++) {
      ask(new Socket(InetAddress.getLoopbackAddress(), port), Duration.ofSeconds(30));
    }
  }

  @Override
  public ServiceStatus status(Duration timeout) throws IOException {
    calls.incrementAndGet();
    Socket socket = kept.pollFirst();
    return ask(
        socket == null ? new Socket(InetAddress.getLoopbackAddress(), port) : socket, timeout);
  }

  private ServiceStatus ask(Socket socket, Duration timeout) throws IOException {
    String answer;
    try {
      socket.setSoTimeout((int) timeout.toMillis());
      socket.getOutputStream().write('\n');
      answer = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
      if (answer == null) {
        throw new IOException("closed");
      }
      if (answer.equals("FULL")) {
        throw new LockedOutException("too many clients");
      }
    } catch (IOException e) {
      socket.close();
      throw e;
    }
    kept.addFirst(socket);
    if (answer.equals("BUSY")) {
      throw new ServiceBusyException("it is running a script");
    }
    firstAnswers.putIfAbsent(answer, System.nanoTime());
    return FakeService.standby(answer);
  }

  @Override
  public InetSocketAddress address() {
    return InetSocketAddress.createUnresolved("127.0.0.1", port);
  }

  @Override
  public Traits traits() {
    return new Traits(Traits.Binding.STEP_DOWN, false);
  }

  @Override
  public Activation prepareActivation(Duration timeout) {
    throw new AssertionError("the monitor only asks");
  }

  @Override
  public void transitionToStandby(long epoch, Upstream follow, Duration timeout) {
    throw new AssertionError("the monitor only asks");
  }

  @Override
  public void close() {
    started.forEach(ProcessHandle::destroyForcibly);
  }
}
