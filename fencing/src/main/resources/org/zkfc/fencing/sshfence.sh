# Runs on the target's host, in any POSIX sh, and prints one verdict: killed, absent, or what failed.
# The caller sets: port, exact and wildcard4, as /proc/net/tcp spells them; and recorded, the
# process that the target's sidecar identified (BOOT/PIDNS/TIMENS/PID@START,.../SOCKET,...) or nothing.
# It also sets signal: KILL, or 0 for a check that harms nothing, whose verdict is killable.

verdict() {
  printf '\nzkfc-sshfence: %s\n' "$1"
  exit
}

# Prints the inodes of the sockets on the port that are in state $1 (a pattern) and bound to one of $2.
sockets() {
  awk -v state="^($1)\$" -v hosts=" $2 " -v port="$port" '
    $4 ~ state && $10 != 0 && split($2, at, ":") && at[2] "" == port "" &&
      index(hosts, " " at[1] " ") { printf "%s ", $10 }' $tables
}

# Prints the pids that hold one of the sockets $1.
holders() {
  ls -lq /proc/[0-9]*/fd 2>/dev/null | awk -v sockets=" $1 " '
    /^\/proc\/[0-9]+\/fd:$/ { split($0, path, "/"); pid = path[3] }
    NF > 2 && $(NF - 1) == "->" && $(NF - 2) ~ /^[0-9]+$/ && $NF ~ /^socket:\[[0-9]+\]$/ &&
      index(sockets, " " substr($NF, 9, length($NF) - 9) " ") && !seen[pid]++ { print pid }'
}

# Succeeds, and sets start, if process $1 has a live thread.
alive() {
  stat=$(cat "/proc/$1/stat" 2>/dev/null)
  if [ -z "$stat" ]; then
    start=hidden
    case $(kill -0 "$1" 2>&1) in *"o such process"*) return 1 ;; *) return 0 ;; esac
  fi
  set -- ${stat##*) }
  start=${20}
  case $1 in Z | X) [ "${18}" -gt 1 ] ;; esac
}

# Succeeds if one of the processes $1, each PID@START, still runs.
any_running() {
  for task in $1; do
    if alive "${task%@*}"; then
      case $start in "${task#*@}" | hidden) return 0 ;; esac
    fi
  done
  return 1
}

still_listening() {
  now=$(sockets 0A "$bound") || verdict "the socket table cannot be read"
  for socket in $listeners; do
    case " $now " in *" $socket "*) return 0 ;; esac
  done
  return 1
}

# Says why no holder of the listening socket shows.
out_of_sight() {
  me=$(awk '$1 == "Uid:" { print $3 }' /proc/self/status)
  owner=$(awk -v socket="${listeners%% *}" '$10 == socket { print $8 }' $tables)
  case $me in
    0) verdict "the process is in another PID namespace than sshd; use a shell method" ;;
    "$owner") verdict "the process is hidden even from its own user, as by PrivateUsers=true in its unit; log in as root" ;;
    *) verdict "the process is another user's; log in as the service's user or root" ;;
  esac
}

kill_holders() {
  # A worker that was forked for one connection has closed the listening socket.
  served=$(sockets '0[1-9B]' "$exact") || verdict "the socket table cannot be read"
  pids=$(holders "$listeners $served")
  for pid in $pids; do
    [ "$pid" != 1 ] || verdict "process 1 holds the port; use a shell method"
    case $(cat "/proc/$pid/comm" 2>/dev/null) in
      docker-proxy | rootlessport* | rootlesskit* | slirp4netns | pasta | pasta.* | passt | passt.* | \
        conmon | kubectl | ssh | sshd* | socat | haproxy | nginx | envoy | stunnel* | systemd* | inetd | xinetd)
        verdict "a port forwarder holds the port, and its death would not stop the service; use a shell method" ;;
    esac
  done
  for pid in $pids; do
    alive "$pid" || continue
    killed="$killed $pid@$start"
    kill -s "$signal" "$pid" 2>/dev/null || ! alive "$pid" ||
      verdict "the process is another user's; log in as the service's user or root"
  done
}

# Sets tasks to the recorded processes, if their pids mean something in this boot and namespace.
read_recorded() {
  tasks=
  time_namespace=$(readlink /proc/self/ns/time | tr -cd 0-9)
  scope=$(cat /proc/sys/kernel/random/boot_id)/$(readlink /proc/self/ns/pid | tr -cd 0-9)/${time_namespace:-0}
  case $recorded in "$scope"/*)
    tasks=${recorded#"$scope"/}
    tasks=$(echo "${tasks%/*}" | tr , ' ') ;;
  esac
}

# Nothing runs until the whole script has arrived.
main() {
  export LC_ALL=C
  for tool in awk cat ls readlink sleep tr; do
    command -v $tool >/dev/null || verdict "$tool is missing; install it"
  done
  tables=/proc/net/tcp
  [ ! -e /proc/net/tcp6 ] || tables="$tables /proc/net/tcp6"

  # The kernel's order: the exact address, IPv4's wildcard, then IPv6's, which serves both.
  for bound in "$exact" "$wildcard4" 00000000000000000000000000000000; do
    listeners=$(sockets 0A "$bound") || verdict "the socket table cannot be read; sshfence needs Linux"
    [ -z "$listeners" ] || break
  done

  killed= rounds=0 unseen=0
  if [ "$signal" = 0 ]; then
    [ -n "$listeners" ] || verdict absent
    kill_holders
    [ -n "$pids" ] || out_of_sight
    verdict killable
  fi
  # Workers forked meanwhile hold the same sockets. A restarted service has new ones, and is spared.
  while any_running "$killed" || still_listening; do
    [ $((rounds += 1)) -le 1000 ] || verdict "the process is still there after SIGKILL"
    if ! any_running "$killed"; then
      kill_holders
      [ -n "$pids" ] || [ $((unseen += 1)) -le 5 ] || out_of_sight
    fi
    sleep 0.01
  done

  read_recorded
  ! any_running "$tasks" ||
    verdict "the service has closed its port but its process still runs; stop it, or use a shell method"
  [ -z "$killed" ] || verdict killed

  connections=$(sockets '0[1-9B]' "$exact") || verdict "the socket table cannot be read"
  [ -z "$connections" ] ||
    verdict "nothing listens on the port, but a process still serves connections on it; stop it, or use a shell method"
  verdict absent
}

main </dev/null
