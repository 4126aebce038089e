"""Measures the two phases of a program, and the rate at which one of them works."""

import hashlib
import os

import gauger

BLOCK_MIB = 16

with gauger.Profiler(interval=0.1) as profiler:
    with profiler.span("prepare"):
        block = os.urandom(BLOCK_MIB << 20)
    with profiler.span("hash", unit="MiB") as span:
        for _ in range(8):
            hashlib.sha256(block).digest()
            span.add(BLOCK_MIB)

print(span)
print(profiler.span_frame()[["name", "wall_seconds", "cpu_seconds", "work_per_second"]])
