package org.zkfc.health;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads Linux's /proc. */
public final class ProcFs {
  public static final ProcFs SYSTEM = new ProcFs(Path.of("/proc"));

  private static final Pattern BLANKS = Pattern.compile(" +");
  private static final Pattern HIDING_MOUNT = Pattern.compile("(?m)^\\S+ /proc proc \\S*hidepid=");
  private static final String LISTEN = "0A";
  private static final Pattern EFFECTIVE_UID = Pattern.compile("(?md)^Uid:\t\\d+\t(\\d+)");
  private static final Pattern INNERMOST_PID = Pattern.compile("(?md)^NSpid:.*\t(\\d+)$");
  private static final Pattern RESIDENT_KIB = Pattern.compile("(?md)^VmRSS:\\s+(\\d+)");
  private static final Pattern DESCRIPTOR_SLOTS = Pattern.compile("(?md)^FDSize:\\s+(\\d+)");
  private static final long MILLIS_PER_TICK = 10;

  // The kernel's PF_EXITING and PF_KTHREAD.
  static final long EXITING = 0x4;
  private static final long KERNEL_THREAD = 0x200000;

  /** A process is {@code dead} if it is a zombie with no thread left. */
  public record Stat(
      ProcessId.Task task,
      String name,
      long parent,
      long session,
      boolean dead,
      long flags,
      Duration cpuTime) {
    /** Of its first thread. */
    public boolean exiting() {
      return (flags & EXITING) != 0;
    }

    boolean kernelThread() {
      return (flags & KERNEL_THREAD) != 0;
    }

    /** In clock ticks since the boot. */
    public long start() {
      return task.start();
    }
  }

  record Size(long mebibytes, long descriptors) {}

  record Listener(InetAddress address, int port, long socket, long uid) {}

  /**
   * @param descriptor null if the process hides them
   */
  record Holder(Stat process, @Nullable Path descriptor, long socket) {}

  private final Path root;

  ProcFs(Path root) {
    this.root = root;
  }

  /** See {@link ProcessId#scope}. */
  String scope() throws IOException {
    String self = Files.readSymbolicLink(root.resolve("self")).toString();
    if (!self.equals(Long.toString(ProcessHandle.current().pid()))) {
      throw new IOException("/proc belongs to another PID namespace");
    }
    String boot = Files.readString(root.resolve("sys/kernel/random/boot_id")).strip();
    Path time = root.resolve("self/ns/time");
    return String.join(
        "/",
        boot,
        namespace(root.resolve("self/ns/pid")),
        Files.exists(time, LinkOption.NOFOLLOW_LINKS) ? namespace(time) : "0");
  }

  /** Whether a process may be running and yet missing from /proc. */
  boolean hidesProcesses() throws IOException {
    return HIDING_MOUNT.matcher(Files.readString(root.resolve("self/mounts"), ISO_8859_1)).find();
  }

  /** Null if /proc has no such process. */
  public @Nullable Stat stat(long pid) throws IOException {
    Path folder = root.resolve(Long.toString(pid));
    String line;
    try {
      line = Files.readString(folder.resolve("stat"), ISO_8859_1);
    } catch (IOException e) {
      if (Files.notExists(folder)) {
        return null;
      }
      throw e;
    }
    // The name may hold anything, brackets included.
    int nameEnd = line.lastIndexOf(')');
    String[] fields = line.substring(nameEnd + 2).split(" ", -1);
    boolean zombie = fields[0].equals("Z") || fields[0].equals("X");
    return new Stat(
        new ProcessId.Task(pid, Long.parseLong(fields[19])),
        line.substring(line.indexOf('(') + 1, nameEnd),
        Long.parseLong(fields[1]),
        Long.parseLong(fields[3]),
        zombie && Long.parseLong(fields[17]) <= 1,
        flags(line),
        Duration.ofMillis(
            MILLIS_PER_TICK * (Long.parseLong(fields[11]) + Long.parseLong(fields[12]))));
  }

  /** Of a line of stat: the seventh field after the name. */
  static long flags(String line) {
    int at = line.lastIndexOf(')') + 1;
    for (int field = 0; field < 6; field++) {
      at = line.indexOf(' ', at + 1);
    }
    return Long.parseLong(line, at + 1, line.indexOf(' ', at + 1), 10);
  }

  ExitFlag exitFlag(long pid) throws IOException {
    return new ExitFlag(root.resolve(pid + "/task/" + pid + "/stat"));
  }

  /** Empty if the process is gone. */
  List<Long> threads(long pid) throws IOException {
    Path folder = root.resolve(pid + "/task");
    String[] threads = folder.toFile().list();
    if (threads == null && !Files.notExists(folder)) {
      throw new IOException("cannot list " + folder);
    }
    return threads == null ? List.of() : Arrays.stream(threads).map(Long::valueOf).toList();
  }

  /** What the kernel has started itself, which on a large host is most of /proc. May be partial. */
  List<Long> kernelTasks() throws IOException {
    // In a PID namespace, process 2 is an ordinary one.
    Stat starter = stat(2);
    String children = starter != null && starter.kernelThread() ? read(2, "task/2/children") : "";
    return BLANKS.splitAsStream(children).filter(pid -> !pid.isEmpty()).map(Long::valueOf).toList();
  }

  boolean threadRuns(long pid, long thread) {
    String folder = "task/" + thread;
    String line = read(pid, folder + "/stat");
    return line.isEmpty()
        ? !Files.notExists(root.resolve(pid + "/" + folder))
        : (flags(line) & EXITING) == 0;
  }

  Size size(long pid) {
    String status = read(pid, "status");
    return new Size(field(status, RESIDENT_KIB, 0) / 1024, field(status, DESCRIPTOR_SLOTS, 0));
  }

  long uid(long pid) {
    return status(pid, EFFECTIVE_UID, -1);
  }

  /** Their numbers; null if it hides them, or is gone. */
  @Nullable List<String> descriptors(long pid) {
    String[] numbers = root.resolve(pid + "/fd").toFile().list();
    return numbers == null ? null : Arrays.asList(numbers);
  }

  /** What those of them that are still open refer to; null if it hides that. */
  @Nullable Set<String> targets(long pid, List<String> descriptors) {
    if (hidesDescriptors(pid)) {
      return null;
    }
    Path folder = root.resolve(pid + "/fd");
    Set<String> targets = new HashSet<>();
    descriptors.forEach(number -> targets.add(target(folder.resolve(number))));
    return targets;
  }

  /** One of a process's files, such as "environ". Empty if it is gone, or another user's. */
  public String read(long pid, String file) {
    try {
      return Files.readString(root.resolve(pid + "/" + file), ISO_8859_1);
    } catch (IOException unreadable) {
      return "";
    }
  }

  long ownUid() {
    return uid(ProcessHandle.current().pid());
  }

  /** Its pid as it knows it. */
  long innermostPid(long pid) {
    return status(pid, INNERMOST_PID, pid);
  }

  private long status(long pid, Pattern field, long otherwise) {
    return field(read(pid, "status"), field, otherwise);
  }

  private static long field(String status, Pattern field, long otherwise) {
    Matcher line = field.matcher(status);
    return line.find() ? Long.parseLong(line.group(1)) : otherwise;
  }

  List<Long> processesOf(long uid) throws IOException {
    return pids().stream().filter(pid -> uid(pid) == uid).toList();
  }

  /** The number, if that user has no process in sight. */
  String userName(long uid) throws IOException {
    for (long pid : processesOf(uid)) {
      try {
        return Files.getOwner(root.resolve(Long.toString(pid))).getName();
      } catch (IOException expected) {
        // It has just exited.
      }
    }
    return Long.toString(uid);
  }

  /** The same rule guards this link and those of its descriptors. */
  boolean hidesDescriptors(long pid) {
    try {
      Files.readSymbolicLink(root.resolve(pid + "/exe"));
      return false;
    } catch (IOException e) {
      return e instanceof AccessDeniedException;
    }
  }

  boolean inNetworkOf(long pid, Listener socket) {
    return listens(root.resolve(pid + "/net"), socket.socket());
  }

  /** Of its main thread, which is the one that servers fork. True if the kernel does not tell. */
  boolean mayHaveChild(long pid) {
    try (InputStream children =
        Files.newInputStream(root.resolve(pid + "/task/" + pid + "/children"))) {
      return children.read() >= 0;
    } catch (IOException unknown) {
      return true;
    }
  }

  /** Every listening TCP socket in this network namespace. */
  List<Listener> listeners() throws IOException {
    return listeners(root.resolve("net"));
  }

  private static boolean listens(Path net, long socket) {
    try {
      return listeners(net).stream().anyMatch(listener -> listener.socket() == socket);
    } catch (IOException gone) {
      return false;
    }
  }

  private static List<Listener> listeners(Path net) throws IOException {
    List<Listener> listeners = new ArrayList<>();
    readListeners(net.resolve("tcp"), listeners);
    Path ipv6 = net.resolve("tcp6");
    if (Files.exists(ipv6)) {
      readListeners(ipv6, listeners);
    }
    return listeners;
  }

  /** The visible holders of these sockets, oldest first. Reads every process's descriptors. */
  List<Holder> holders(Collection<Long> sockets) throws IOException {
    Map<String, Long> links =
        sockets.stream().collect(Collectors.toMap(ProcFs::link, Function.identity()));
    List<Holder> holders = new ArrayList<>();
    for (long pid : pids()) {
      holders.addAll(holdersIn(pid, links));
    }
    holders.sort(
        Comparator.comparingLong((Holder holder) -> holder.process().task().start())
            .thenComparingLong(holder -> holder.process().task().pid()));
    return holders;
  }

  boolean stillHolds(Holder holder) {
    Path descriptor = holder.descriptor();
    return descriptor == null
        ? listens(root.resolve("net"), holder.socket())
        : target(descriptor).equals(link(holder.socket()));
  }

  List<Long> pids() throws IOException {
    String[] names = root.toFile().list();
    if (names == null) {
      throw new IOException("cannot list " + root);
    }
    List<Long> pids = new ArrayList<>();
    for (String name : names) {
      if (Character.isDigit(name.charAt(0))) {
        pids.add(Long.valueOf(name));
      }
    }
    return pids;
  }

  private List<Holder> holdersIn(long pid, Map<String, Long> links) {
    List<Holder> holders = new ArrayList<>();
    try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(root.resolve(pid + "/fd"))) {
      for (Path descriptor : descriptors) {
        Long socket = links.get(target(descriptor));
        if (socket != null) {
          Stat stat = stat(pid);
          if (stat != null) {
            holders.add(new Holder(stat, descriptor, socket));
          }
        }
      }
      return holders;
    } catch (IOException | DirectoryIteratorException goneOrAnotherUsers) {
      return List.of();
    }
  }

  private static void readListeners(Path table, List<Listener> listeners) throws IOException {
    try (BufferedReader rows = Files.newBufferedReader(table, ISO_8859_1)) {
      rows.readLine();
      for (String row = rows.readLine(); row != null; row = rows.readLine()) {
        String[] fields = BLANKS.split(row.strip(), -1);
        // The kernel lists listeners first, so a host's many connections are never read.
        if (!fields[3].equals(LISTEN)) {
          return;
        }
        String[] local = fields[1].split(":", -1);
        listeners.add(
            new Listener(
                address(local[0]),
                Integer.parseInt(local[1], 16),
                Long.parseLong(fields[9]),
                Long.parseLong(fields[7])));
      }
    }
  }

  private static InetAddress address(String hexWords) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(hexWords.length() / 2).order(ByteOrder.nativeOrder());
    for (int at = 0; at < hexWords.length(); at += 8) {
      bytes.putInt(Integer.parseUnsignedInt(hexWords, at, at + 8, 16));
    }
    return InetAddress.getByAddress(bytes.array());
  }

  private static String namespace(Path link) throws IOException {
    return Files.readSymbolicLink(link).toString().replaceAll("\\D", "");
  }

  static String link(long socket) {
    return "socket:[" + socket + "]";
  }

  private static String target(Path descriptor) {
    try {
      return Files.readSymbolicLink(descriptor).toString();
    } catch (IOException closed) {
      return "";
    }
  }
}
