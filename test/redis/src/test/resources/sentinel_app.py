"""An application on redis-py, set up for Sentinel. It prints what SentinelApp does.

Usage: sentinel_app.py NAME HOST...
"""
import itertools
import os
import sys
import threading
import time

import redis
from redis.sentinel import Sentinel

name, *hosts = sys.argv[1:]
sentinel = Sentinel(
    [(host, 26379) for host in hosts],
    socket_timeout=0.5,
    socket_connect_timeout=0.5,
    password=os.environ.get("REDISCLI_AUTH"),
)


def read():
    while True:
        try:
            sentinel.slave_for(name).lrange("redis-py", 0, 0)
        except redis.RedisError:
            pass
        time.sleep(0.2)


threading.Thread(target=read, daemon=True).start()
master = sentinel.master_for(name)
for value in itertools.count():
    try:
        master.rpush("redis-py", value)
        print("ack redis-py", value, time.time_ns() // 1000, flush=True)
    except redis.RedisError:
        pass
    time.sleep(0.005)
