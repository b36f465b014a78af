# SPDX-License-Identifier: GPL-2.0
"""The guest as the acceptance tests see it: its instructions, its MSRs and its perf."""

import contextlib
import ctypes
import errno
import mmap
import os
import re
import struct
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from cpus import Cpu

WORKLOADS = Path(__file__).resolve().parents[3] / "build/tests/workloads"
TRUTH_LEAF = 0x40000F00
IS_32_BIT = struct.calcsize("P") == 4

# The known loop, and what it runs.
LOOP = "rig_loop32" if IS_32_BIT else "rig_loop"
LAP, AROUND = 7_000_000, 9
INSTRUCTIONS, BRANCHES, LOADS, STORES = LAP + AROUND, 3_000_000, 4_000_002, 2_012_289

cpu: Cpu
can_suspend: bool
watchdog_at_boot: bool

if IS_32_BIT:
    CPUID_CODE = bytes.fromhex(
        "53 57 8b44240c 8b4c2410 8b7c2414"  # push ebx and edi; load eax, ecx and edi
        "0fa2"  # cpuid
        "8907 895f04 894f08 89570c"  # store eax, ebx, ecx and edx at edi
        "5f 5b c3"  # pop edi and ebx; ret
    )
    RDPMC_CODE = bytes.fromhex("8b4c2404 0f33 c3")  # return rdpmc(the argument)
else:
    CPUID_CODE = bytes.fromhex(
        "53 4989d0 89f8 89f1"  # push rbx; r8 = rdx; eax = edi; ecx = esi
        "0fa2"  # cpuid
        "418900 41895804 41894808 4189500c"  # store eax, ebx, ecx and edx at r8
        "5b c3"  # pop rbx; ret
    )
    RDPMC_CODE = bytes.fromhex("89f9 0f33 48c1e220 4809d0 c3")  # return rdpmc(edi)


def call(code: bytes, *arguments: object) -> int:
    page = mmap.mmap(-1, mmap.PAGESIZE, prot=mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC)
    page.write(code)
    address = ctypes.addressof(ctypes.c_char.from_buffer(page))
    return int(ctypes.CFUNCTYPE(ctypes.c_uint64)(address)(*arguments))


def cpuid(leaf: int, subleaf: int = 0) -> tuple[int, ...]:
    registers = (ctypes.c_uint32 * 4)()
    call(CPUID_CODE, leaf, subleaf, registers)
    return tuple(registers)


def rdpmc(index: int) -> int:
    return call(RDPMC_CODE, index)


def truth(subleaf: int) -> int:
    eax, _, _, edx = cpuid(TRUTH_LEAF, subleaf)
    return edx << 32 | eax


def in_rig() -> bool:
    return struct.pack("3I", *cpuid(TRUTH_LEAF, 0x100)[1:]) == b"perfctr-rig!"


def pin(number: int) -> None:
    """Moves this process, and so its later children and MSR accesses, to a CPU."""
    os.sched_setaffinity(0, {number})


def prepare(expected: Cpu, suspend: bool) -> None:
    global cpu, can_suspend, watchdog_at_boot
    cpu, can_suspend = expected, suspend
    watchdog = Path("/proc/sys/kernel/nmi_watchdog")
    watchdog_at_boot = watchdog.read_text().strip() == "1"
    if watchdog_at_boot:
        watchdog.write_text("0")
    run("modprobe", "msr", "allow_writes=on")
    pin(0)


def access_msr(msr: int, value: int | None, number: int | None) -> int | None:
    if number is None:
        (number,) = os.sched_getaffinity(0)
    with open(f"/dev/cpu/{number}/msr", "r+b", buffering=0) as device:
        try:
            if value is None:
                return int.from_bytes(os.pread(device.fileno(), 8, msr), "little")
            return os.pwrite(device.fileno(), value.to_bytes(8, "little"), msr)
        except OSError as error:
            if error.errno != errno.EIO:
                raise
    return None


def rdmsr(msr: int, number: int | None = None) -> int | None:
    """On the CPU of this number, or the current one. None for #GP."""
    return access_msr(msr, None, number)


def wrmsr(msr: int, value: int, number: int | None = None) -> bool:
    """False for #GP."""
    return access_msr(msr, value, number) is not None


def run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, cwd="/tmp", check=False)
    if done.returncode:
        raise AssertionError(f"{command} ended with {done.returncode}: {done.stderr}")
    return done.stdout


def nmis(number: int = 0) -> int:
    rows = (line.split() for line in Path("/proc/interrupts").read_text().splitlines())
    return next(int(row[1 + number]) for row in rows if row[0] == "NMI:")


@contextlib.contextmanager
def unclaimed_nmis() -> Iterator[None]:
    """Keeps the kernel's complaint about them off the console, where it would fail the run."""
    levels = Path("/proc/sys/kernel/printk")
    before = levels.read_text()
    levels.write_text("0")
    try:
        yield
    finally:
        time.sleep(0.2)  # what an NMI logs is printed later
        levels.write_text(before)


def perf_pmu() -> str:
    """perf's name for the current CPU's PMU. A kernel that predates a hybrid sees only one."""
    (number,) = os.sched_getaffinity(0)
    name = ("cpu_core", "cpu_atom")[number % 2]
    return name if Path("/sys/devices", name).exists() else "cpu"


def event(config: int, terms: str = "", modifiers: str = "u") -> str:
    return f"{perf_pmu()}/config={config:#x}{terms}/{modifiers}"


def perf_stat(events: list[str], laps: int = 1) -> list[int | str]:
    """The counts of rig_loop, or what perf says in their place."""
    output = run("perf", "stat", "-x;", "--log-fd=1", "-e", ",".join(events),
                 WORKLOADS / LOOP, *["lap"] * (laps - 1))
    counts = [line.split(";")[0] for line in output.splitlines()]
    return [int(count) if count.isdigit() else count for count in counts]


def perf_record(workload: str, *options: str, command: tuple[str, ...] = ("record",)) -> None:
    run("perf", *command, "-o", "perf.data", "-B", "-N", "--no-bpf-event", *options,
        WORKLOADS / workload)


def perf_script(fields: str, *options: str) -> list[list[str]]:
    output = run("perf", "script", "-i", "perf.data", "-F", fields, *options)
    return [line.split() for line in output.splitlines()]


def symbols(workload: str) -> dict[str, int]:
    rows = (line.split() for line in run("nm", WORKLOADS / workload).splitlines())
    return {name: int(address, 16) for address, _, name in rows}


def sources_by_array(at: dict[str, int]) -> dict[str, dict[str, set[str]]]:
    """For each array of rig_walk, the levels that served its loads, and how the TLB did there."""
    sources: dict[str, dict[str, set[str]]] = {"small": {}, "large": {}}
    for address, *words in perf_script("addr,data_src"):
        load = re.search(r"OP LOAD\|LVL [^|]*?(L\d|RAM).*\|TLB [^|]*?(hit|miss|N/A)",
                         " ".join(words))
        if load and at["small"] <= int(address, 16) < at["large_end"]:
            array = "small" if int(address, 16) < at["large"] else "large"
            sources[array].setdefault(load[1], set()).add(load[2])
    return sources
