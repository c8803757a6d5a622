"""Lets libpq find the primary, and prints the monotonic time of each commit that is acknowledged."""
import sys
import time
from contextlib import closing, suppress

import psycopg2

while True:
    with suppress(psycopg2.Error), closing(psycopg2.connect(sys.argv[1])) as connection:
        connection.autocommit = True
        while True:
            connection.cursor().execute("INSERT INTO probes VALUES (0)")
            print(time.monotonic_ns(), flush=True)
            time.sleep(0.01)
    time.sleep(0.02)
