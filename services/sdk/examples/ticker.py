#!/usr/bin/env python3
"""A service that speaks the bare HTTP protocol and enforces the lease. While active, it ticks.

usage: ticker.py PORT [TOKEN_FILE]
Without a token it listens on loopback alone.
"""

import hmac
import json
import sys
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

MAX_BODY = 16 * 1024


class Clock:
    """Milliseconds that never go back, and go on while the host is suspended."""

    def __init__(self):
        self.elapsed, self.last = 0, (time.monotonic_ns(), time.time_ns())

    def __call__(self):
        if hasattr(time, "CLOCK_BOOTTIME"):
            return time.clock_gettime_ns(time.CLOCK_BOOTTIME) // 1_000_000
        # Only the wall clock shows a suspension here, so a step forward must count as one too.
        now = (time.monotonic_ns(), time.time_ns())
        self.elapsed += max(now[0] - self.last[0], now[1] - self.last[1])
        self.last = now
        return self.elapsed // 1_000_000


clock = Clock()


class Refused(Exception):
    pass


class Ticker:
    """Its methods are called under the lock, so standby answers only after the last tick."""

    def __init__(self):
        self.lock = threading.Lock()
        self.instance = uuid.uuid4().hex
        self.floor = 0
        self.until = 0  # It starts as standby.

    def acting(self):
        return clock() < self.until

    def tick(self):
        if self.acting():
            print("tick in epoch", self.floor, flush=True)

    def status(self):
        return {
            "state": "active" if self.acting() else "standby",
            "healthy": True,
            "instance": self.instance,
            "epoch": self.floor,
            "clock": clock(),
        }

    def active(self, call):
        epoch, until = int(call["epoch"]), int(call["until"])
        if call["instance"] == self.instance and epoch > self.floor:
            self.floor, self.until = epoch, until
        else:
            self.lease(call)

    def lease(self, call):
        if call["instance"] != self.instance:
            raise Refused("the call is for another process")
        if call["epoch"] != self.floor or not self.acting():
            raise Refused(f"not active in that epoch; the floor is {self.floor}")
        self.until = max(self.until, int(call["until"]))

    def standby(self, call):
        epoch = int(call["epoch"])
        if epoch < self.floor:
            raise Refused(f"that epoch is below the floor, {self.floor}")
        self.floor, self.until = epoch, 0


ticker = Ticker()
CALLS = {"/ha/active": ticker.active, "/ha/lease": ticker.lease, "/ha/standby": ticker.standby}


class Handler(BaseHTTPRequestHandler):
    timeout = 60

    def has_token(self):
        sent = self.headers.get("Authorization", "").encode()
        # Read each time, and one token on each line, so that it can change with no restart.
        return not token_file or any(hmac.compare_digest(sent, b"Bearer " + token) for token in token_file.read_bytes().split())

    def do_GET(self):
        if not self.has_token():
            return self.reply(401, {"reason": "the token is missing or wrong"})
        if self.path != "/ha/status":
            return self.reply(404, {"reason": "no such call"})
        with ticker.lock:
            status = ticker.status()
        self.reply(200, status)

    def do_POST(self):
        if not self.has_token():
            return self.reply(401, {"reason": "the token is missing or wrong"})
        if "Origin" in self.headers:
            return self.reply(403, {"reason": "requests from web pages are refused"})
        if self.path not in CALLS:
            return self.reply(404, {"reason": "no such call"})
        try:
            length = int(self.headers["Content-Length"])
            if not 0 <= length <= MAX_BODY:
                return self.reply(413, {"reason": f"the limit is {MAX_BODY} bytes"})
            call = json.loads(self.rfile.read(length))
            with ticker.lock:
                CALLS[self.path](call)
            self.reply(200, {})
        except Refused as refusal:
            self.reply(409, {"reason": str(refusal)})
        except (KeyError, TypeError, ValueError, OverflowError) as fault:
            self.reply(400, {"reason": f"malformed call: {fault!r}"})

    def reply(self, code, answer):
        body = json.dumps(answer).encode()
        self.send_response(code)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        """Polls are too many to log."""


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3) or not sys.argv[1].isdecimal():
        sys.exit(__doc__)
    token_file = Path(sys.argv[2]) if sys.argv[2:] else None
    server = ThreadingHTTPServer(("" if token_file else "127.0.0.1", int(sys.argv[1])), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    while True:
        with ticker.lock:
            ticker.tick()
        time.sleep(0.2)
