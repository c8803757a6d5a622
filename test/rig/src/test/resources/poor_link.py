"""Delays and drops the packets that are routed to a TUN device, as netem would.

Not every kernel has netem. Usage: poor_link.py DEVICE DELAY_MILLIS LOSS_PERCENT
It prints "ready", and for each line of input the packets seen, those dropped, and the mean
and the longest delay in ms. A stall of the host shows in that.
"""
import collections
import fcntl
import os
import random
import select
import struct
import sys
import time

TUNSETIFF, IFF_TUN, IFF_NO_PI = 0x400454CA, 0x1, 0x1000
MOST_HELD = 10_000

device, delay, loss = sys.argv[1], float(sys.argv[2]) / 1000, float(sys.argv[3]) / 100
tun = os.open("/dev/net/tun", os.O_RDWR)
fcntl.ioctl(tun, TUNSETIFF, struct.pack("16sH22x", device.encode(), IFF_TUN | IFF_NO_PI))
print("ready", flush=True)

held = collections.deque()
passed = dropped = waited = longest = 0
while True:
    wait = max(0, held[0][0] + delay - time.monotonic()) if held else None
    readable = select.select([tun, 0], [], [], wait)[0]
    if tun in readable:
        packet = os.read(tun, 65536)
        if random.random() < loss or len(held) == MOST_HELD:
            dropped += 1
        else:
            held.append((time.monotonic(), packet))
    if 0 in readable:
        if not os.read(0, 4096):
            break
        print("counted", passed + dropped, dropped, 1000 * waited / max(passed, 1), 1000 * longest, flush=True)
    while held and held[0][0] + delay <= time.monotonic():
        arrived, packet = held.popleft()
        os.write(tun, packet)
        passed += 1
        took = time.monotonic() - arrived
        waited, longest = waited + took, max(longest, took)
