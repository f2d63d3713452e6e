"""Compares `Walkers.step` for 10,000 people with the same work from Rust, in tools/walkers/benches/live.rs.

Run it in the checkout, with the package installed from a release build.
"""

import statistics
import subprocess
import time

import numpy as np

import throng

PEOPLE, STEPS, SECONDS, ROUNDS = 10_000, 200, 0.04, 7


def from_python() -> float:
    walkers, ids = throng.Walkers(PEOPLE), np.arange(PEOPLE)
    times = []
    for step in range(STEPS):
        positions = np.column_stack([ids % 100 + (0.5 + ids / PEOPLE) * step * SECONDS, ids // 100])
        start = time.perf_counter()
        walkers.step(SECONDS, ids, positions)
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1e3


def from_rust() -> float:
    command = ["cargo", "bench", "--quiet", "--bench", "live"]
    return float(subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.split()[0])


rounds = [(from_rust(), from_python()) for _ in range(ROUNDS)]
rust, python = map(min, zip(*rounds, strict=True))
print(f"Rust {rust:.2f} ms, Python {python:.2f} ms: {python / rust:.2f} times, and the target is at most 1.3")
