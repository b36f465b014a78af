# SPDX-License-Identifier: GPL-2.0
"""rig_loop, alone on a CPU, so that the CPU's counters see nothing else in user mode."""

import contextlib
import ctypes
import fcntl
import os
import struct
import subprocess
from collections.abc import Iterator
from pathlib import Path

import guest

PTRACE_TRACEME, PTRACE_DETACH = 0, 17
PERF_EVENT_OPEN, PERF_ENABLE = (336 if guest.IS_32_BIT else 298), 0x2400
HARDWARE, RAW = 0, 4
DISABLED, EXCLUDE_KERNEL = 1 << 0, 1 << 5

libc = ctypes.CDLL(None, use_errno=True)


@contextlib.contextmanager
def loop_on(number: int) -> Iterator[None]:
    """Moves every task to the other of two CPUs. The loop runs when the block ends."""
    for task in Path("/proc").glob("[0-9]*/task/*"):
        with contextlib.suppress(OSError):
            os.sched_setaffinity(int(task.name), {1 - number})
    with subprocess.Popen([guest.WORKLOADS / guest.LOOP],
                          preexec_fn=lambda: libc.ptrace(PTRACE_TRACEME, 0, None, None)) as loop:
        os.waitpid(loop.pid, 0)
        os.sched_setaffinity(loop.pid, {number})
        try:
            yield
        finally:
            libc.ptrace(PTRACE_DETACH, loop.pid, None, None)


def start_group(number: int, events: list[tuple[int, int]], period: int) -> list[int]:
    """Each event is perf's type and config. Returns their files."""
    files: list[int] = []
    for kind, config in events:
        flags = EXCLUDE_KERNEL | (0 if files else DISABLED)
        attr = struct.pack("IIQQQQQ16x", kind, 64, config, period, 0, 0, flags)
        files.append(libc.syscall(PERF_EVENT_OPEN, ctypes.create_string_buffer(attr, 64), -1,
                                  number, files[0] if files else -1, 0))
        if files[-1] < 0:
            raise OSError(ctypes.get_errno(), f"perf refused {config:#x}")
    fcntl.ioctl(files[0], PERF_ENABLE)
    return files


def perf_counts(number: int, events: list[tuple[int, int]], period: int = 0) -> list[int]:
    """The kernel's counts of the loop.

    Linux 6.1 and 6.12 give a Pentium 4's counter the value that was meant for it the time before.
    So the events are the CPU's, which are started only once, and a rehearsal comes first.
    """
    with contextlib.ExitStack() as cleanup:
        with loop_on(number):
            for file in reversed(start_group(number, events, period)):
                os.close(file)
            files = start_group(number, events, period)
            for file in files:
                cleanup.callback(os.close, file)
        return [int.from_bytes(os.read(file, 8), "little") for file in files]
