# Usage: unshare --mount --pid --net --uts --ipc --kill-child sh boot-host.sh NAME CGROUP FOLDER
# Boots systemd on an overlay of the root file system, which ends with the namespace.
# FOLDER becomes root's home. The kernel's settings, devices and modules are out of its reach.
set -eu
[ $$ = 1 ]

mkdir "$2" "$1"
echo $$ >"$2/cgroup.procs"
mount -t tmpfs scratch "$1"
cd "$1"
mkdir changes work root
mount -t overlay overlay -o lowerdir=/,upperdir=changes,workdir=work root
cd root
for folder in dev run root tmp var/log var/lib/redis var/lib/apt/lists var/cache/apt; do
  mount -t tmpfs -o mode=755 empty $folder
done
cp -r "$3/." root
for device in null zero full random urandom tty; do cp -a /dev/$device dev; done
ln -s pts/ptmx dev/ptmx
mount -t proc proc proc
mount -o bind,ro proc/sys proc/sys
mount -t sysfs -o ro sysfs sys
mkdir old
pivot_root . old
umount -l /old

chmod 1777 /tmp
install -d -o redis -g redis /var/lib/redis /var/log/redis
rm -rf /etc/systemd/system/* /lib/systemd/system/*.wants /etc/rc?.d /etc/fstab /etc/hosts /var/lib/zookeeper/version-2
printf '127.0.0.1 localhost\n10.0.0.1 host-a\n10.0.0.2 host-b\n10.0.0.3 host-c\n' >/etc/hosts
systemd-id128 new >/etc/machine-id
echo "$1" >/etc/hostname
systemctl mask systemd-journald-audit.socket
# What a host has running once the guides' packages are installed.
for unit in systemd-journald ssh redis-server; do
  systemctl add-wants multi-user.target $unit.service
done

exec unshare --cgroup sh -ec 'mount -t cgroup2 cgroup2 /sys/fs/cgroup
  exec setpriv --bounding-set -sys_module,-sys_time,-sys_boot,-sys_rawio \
    env -i container=zkfc-test /lib/systemd/systemd --unit=multi-user.target'
