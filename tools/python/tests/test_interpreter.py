"""How work shares the interpreter: its lock, signals, threads, forks and standard error."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import throng

on_unix = pytest.mark.skipif(os.name != "posix", reason="it needs signals and fork")


@pytest.fixture(autouse=True)
def with_ctrl_c():
    """A shell has its background jobs, and all that they start, ignore that signal."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture
def marathon():
    """A file that takes minutes to animate: 256 people who walk for a day."""
    table = pd.DataFrame({"id": np.arange(256).repeat(2), "time": [0, 9e4] * 256, "x": [0, 9e4] * 256, "y": 0})
    table.to_csv("marathon.csv", index=False)
    return "marathon.csv"


def wait_for_a_temporary_file():
    for _ in range(6000):
        if list(Path().glob(".throng-*")):
            return time.sleep(0.2)
        time.sleep(0.01)
    raise TimeoutError


@on_unix
def test_other_threads_run_and_ctrl_c_stops_the_work_and_leaves_no_file(marathon):
    motion = throng.animate(marathon, max_gap=1e6, rate=0.01)
    # This thread gets to send its signal during the work only if the lock is free.
    threading.Thread(target=lambda: (wait_for_a_temporary_file(), os.kill(os.getpid(), signal.SIGINT))).start()
    with pytest.raises(KeyboardInterrupt):
        motion.save("people.csv")
    assert os.listdir() == [marathon]


@on_unix
def test_ctrl_c_ends_the_command_and_leaves_no_file(marathon):
    arguments = ["animate", marathon, "--max-gap", "1e6", "--rate", "0.01", "-o", "people.csv"]
    with subprocess.Popen([sys.executable, "-m", "throng", *arguments], stderr=subprocess.PIPE) as program:
        wait_for_a_temporary_file()
        program.send_signal(signal.SIGINT)
        assert b"Traceback" not in program.communicate()[1]
    assert (program.returncode, os.listdir()) == (-signal.SIGINT, [marathon])


@on_unix
def test_long_work_shows_progress(marathon):
    code = f"import throng; throng.animate('{marathon}', max_gap=1e6, rate=0.01).to_numpy()"
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE, text=True) as program:
        shown = next((line for line in program.stderr if line.strip()), "")
        program.kill()
    assert "animating poses" in shown


def hips(_=None):
    walkers = throng.Walkers(2000, bones="hips")
    return [walkers.step(0.04, range(2000), np.full((2000, 2), step / 30)) for step in range(10)][-1]


def test_threads_step_walkers_of_their_own_or_the_same_ones():
    shared = throng.Walkers(2000)
    with ThreadPoolExecutor(4) as threads:
        assert all(np.array_equal(own, hips()) for own in threads.map(hips, range(4)))
        list(threads.map(lambda _: shared.step(0.04, range(2000), np.zeros((2000, 2))), range(50)))
    assert shared.time == pytest.approx(2)


@on_unix
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_has_threads_of_its_own():
    expected = hips()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert np.array_equal(pool.apply_async(hips).get(timeout=120), expected)


def test_the_command_gives_the_programs_version_and_statuses(command):
    assert command("--version").stdout == f"throng {throng.__version__}\n"
    assert "Usage: throng animate" in command("animate", status=2).stderr
