# Sourced by the launchers, which set $name and $home and then call: launch JVM_FLAGS CLASS ARGUMENT...
# shellcheck shell=sh disable=SC2154

fail() {
  printf '%s: %s\n' "$name" "$1" >&2
  exit "$cannot_launch"
}

find_java() {
  if [ -n "${JAVA_HOME:-}" ]; then
    java=$JAVA_HOME/bin/java
    [ -x "$java" ] || fail "JAVA_HOME is $JAVA_HOME, which has no bin/java. Point it at Java 17 or newer, or unset it."
  else
    java=$(command -v java) || fail "there is no java on the PATH. Install Java 17 or newer, or set JAVA_HOME."
  fi
  # The release file gives the version without the cost of a second JVM.
  release=$(readlink -f -- "$java")
  release=${release%/bin/java}
  release=${release%/jre}/release
  # By default Java starts programs through a helper file, which stops working for a running JVM
  # when its JDK is updated. VFORK is the faster way without one, but Java 25 deprecates it.
  spawn=FORK
  [ -r "$release" ] || return 0
  while IFS='="' read -r key _ version _; do
    case $key=$version in
      JAVA_VERSION=[1-9] | JAVA_VERSION=[1-9].* | JAVA_VERSION=1[0-6] | JAVA_VERSION=1[0-6].*)
        fail "$java is Java $version. Set JAVA_HOME to Java 17 or newer." ;;
      JAVA_VERSION=1[7-9]* | JAVA_VERSION=2[0-4]*) spawn=VFORK ;;
    esac
  done <"$release"
}

find_lib() {
  for lib in "$home/lib" "$home/target/lib"; do
    [ ! -f "$lib/zkfc.jar" ] || return 0
  done
  fail "it is not built yet. Run 'mvn -q package -DskipTests' in $home."
}

# Makes the same choice as org.zkfc.cli.Invocation.
find_config() {
  config=${ZKFC_CONF:-${HADOOP_CONF_DIR:-/etc/zkfc/zkfc.properties}}
  previous=
  for argument; do
    case $previous in --config | -config) config=$argument ;; esac
    case $argument in --config=* | -config=*) config=${argument#*=} ;; esac
    previous=$argument
  done
}

# Process 1 inherits every orphan, and a JVM would leave them zombies. A shell that waits reaps them.
become() {
  [ $$ = 1 ] || exec "$@"
  child=
  trap 'signalled=yes; kill -TERM "$child" 2>/dev/null || exit 143' TERM INT
  trap 'signalled=yes; kill -HUP "$child" 2>/dev/null' HUP
  # A command in the background would get no input.
  { "$@" <&3 3<&- & } 3<&0
  child=$!
  while :; do
    signalled=
    wait "$child"
    status=$?
    [ -n "$signalled" ] && [ $status -gt 128 ] || exit $status
  done
}

# An archive of the classes that a command loads halves its time. It fits one JVM and one set of
# jars, and is code, so each user keeps their own. Sets $archive to where it is or would be.
find_archive() {
  cache=${HOME:-/nonexistent}/.cache/zkfc
  [ -z "${ZKFC_OPTS:-}${ZKFC_PLUGINS:-}" ] && [ ! -d "$config" ] || return 0
  case $cache in *:*) return 0 ;; esac
  for folder in "${cache%/*/*}" "${cache%/*}" "$cache"; do
    # shellcheck disable=SC3067
    [ -O "$folder" ] || { [ "$folder" != "${cache%/*/*}" ] && mkdir -m 700 "$folder" 2>/dev/null; } || return 0
  done
  key=$(stat -L -c '%n %s %y' "$java" "$lib"/*.jar "$home"/plugins/*.jar 2>/dev/null | cksum)
  archive=$cache$home/${key%% *}.jsa
}

# Repeats a command that only reads, and keeps its classes. At most one try an hour.
make_archive() {
  folder=${archive%/*}
  [ -z "$(find "$archive.tried" -mmin -60)" ] && mkdir -p "$folder" || return 0
  find "$folder" -maxdepth 1 -name '*.jsa*' -delete
  touch "$archive.tried" &&
    run_java nice "-XX:ArchiveClassesAtExit=$archive.$$" "$@" &&
    sync "$archive.$$" && mv "$archive.$$" "$archive"
  rm -f "$archive.$$"
}

# run_java WRAPPER JVM_FLAG ARGUMENT...
run_java() {
  wrapper=$1
  sharing=$2
  shift 2
  # The serial collector, C1 alone and a small heap keep the process small.
  # Only a Sentinel port with thousands of clients comes near the heap's limit.
  # Without UsePerfData, a stalled disk under /tmp cannot pause the JVM.
  # shellcheck disable=SC2086
  "$wrapper" "$java" -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xms8m -Xmx256m -XX:-UsePerfData \
    -XX:+ExitOnOutOfMemoryError -XX:+DisplayVMOutputToStderr -Dfile.encoding=UTF-8 \
    "-Djdk.lang.Process.launchMechanism=$spawn" ${sharing:+"$sharing" '-Xlog:cds*=off'} $flags ${ZKFC_OPTS:-} \
    -cp "$classpath" "$class" "$@"
}

launch() {
  flags=$1
  class=$2
  shift 2
  find_java
  find_lib
  find_config "$@"
  archive=
  [ "$name" != haadmin ] || find_archive
  set -f

  classpath=$lib/*
  # Hadoop's jars are large enough to cost time and memory unused.
  if [ -d "$config" ]; then
    classpath=$classpath:$lib/hadoop/*:$config
  fi
  classpath=$classpath:$home/plugins/*
  IFS=:
  for plugin in ${ZKFC_PLUGINS:-}; do
    [ -n "$plugin" ] || continue
    [ -e "${plugin%/\*}" ] || fail "ZKFC_PLUGINS names $plugin, which does not exist. List jars or folders of jars, between colons."
    [ ! -d "$plugin" ] || classpath=$classpath:$plugin/*
    classpath=$classpath:$plugin
  done
  unset IFS

  if [ -f "$archive" ]; then
    run_java become "-XX:SharedArchiveFile=$archive" "$@"
  fi
  if [ -n "$archive" ] && [ -f "$config" ]; then
    for argument; do
      case $argument in
        -status | --status) (exec </dev/null >/dev/null 2>&1; make_archive --config "$config" -status &) ;;
      esac
    done
  fi
  run_java become '' "$@"
}
