# Makes this host one of three on which Debian's Sentinel watches Debian's Redis, with host-a as master.
upstream='10.0.0.1 6379'
[ "$(hostname)" != host-a ] || upstream='no one'
systemctl stop redis-server
rm -f /var/lib/redis/*.rdb
cp -p /etc/redis/redis.conf /root/
cat >>/etc/redis/redis.conf <<END
bind * -::*
requirepass sesame
masterauth sesame
repl-diskless-sync-delay 0
replicaof $upstream
END
cat >/etc/redis/sentinel.conf <<END
logfile /var/log/redis/redis-sentinel.log
dir /var/lib/redis
sentinel monitor mymaster 10.0.0.1 6379 2
sentinel auth-pass mymaster sesame
sentinel known-replica mymaster 10.0.0.2 6379
sentinel known-replica mymaster 10.0.0.3 6379
END
systemctl start redis-server redis-sentinel
