# SPDX-License-Identifier: GPL-2.0
"""What each CPU of the rig must be, stated apart from the model."""

from typing import NamedTuple


class Cpu(NamedTuple):
    family: str
    version: int = 0
    general: tuple[int, ...] = ()  # the masks of counters, by core type
    fixed: tuple[int, ...] = (0x7,)
    width: int = 48
    full_width_writes: bool = True
    loads: int = 0x81D0
    stores: int = 0x82D0
    pebs: int = 0
    latency_events: tuple[tuple[int, int], ...] = ((0x01CD, 0x82D0),)  # load, store; by core type
    ibs: bool = False
    trace: bool = False  # Intel PT
    offcore: int = 0  # the first offcore event
    shared_offcore: bool = False
    ignores_second_msrs: bool = False
    extended_leaf: bool = False  # CPUID 0x23
    constrained: tuple[int, int, int] | None = None  # an event, a right counter and a wrong one
    counts: bool = True
    apic: bool = True
    masks_lvt: bool = True
    level_interrupt: bool = False
    least_distance: int = 0
    needs_scrub: bool = False


CPUS = {
    "core2": Cpu("intel", 2, (0x3,), width=40, full_width_writes=False, loads=0x01C0,
                 stores=0x02C0, constrained=(0x0012, 1, 0)),
    "atom": Cpu("intel", 3, (0x3,), width=40, full_width_writes=False, loads=0x2140,
                stores=0x2240),
    "nehalem": Cpu("intel", 3, (0xF,), full_width_writes=False, loads=0x010B, stores=0x020B,
                   pebs=1, latency_events=((0x100B, 0),), offcore=0x01B7, shared_offcore=True,
                   constrained=(0x0151, 1, 2), least_distance=32, needs_scrub=True),
    "haswell": Cpu("intel", 3, (0xF,), pebs=2, offcore=0x01B7, constrained=(0x0148, 2, 0),
                   level_interrupt=True, least_distance=32),
    "skylake": Cpu("intel", 4, (0xF,), pebs=3, offcore=0x01B7, constrained=(0x01C0, 1, 0),
                   trace=True),
    "sapphirerapids": Cpu("intel", 5, (0xFF,), (0xF,), pebs=4, offcore=0x012A,
                          latency_events=((0x01CD, 0x02CD),), constrained=(0x81D0, 3, 4),
                          trace=True),
    "alderlake": Cpu("intel", 5, (0xFF, 0x3F), (0xF, 0x7), constrained=(0x81D0, 3, 4), trace=True),
    "arrowlake": Cpu("intel", 6, (0x3FF, 0xFF), (0xF, 0x77), extended_leaf=True, pebs=5,
                     latency_events=((0x01CD, 0x02CD), (0x05D0, 0x06D0)),
                     constrained=(0x0148, 2, 0), trace=True),
    "arrowlake-h": Cpu("intel", 5, (0x3FF, 0xFF), (0xF, 0x77), extended_leaf=True,
                       constrained=(0x0148, 2, 0), trace=True),
    "future": Cpu("intel", 7, (0xEF,), extended_leaf=True, trace=True),
    "ignoremsrs": Cpu("intel", 4, (0xF,), ignores_second_msrs=True, constrained=(0x01C0, 1, 0)),
    # K8 has no event for loads alone, or for stores.
    "k8": Cpu("amd", 0, (0xF,), (0,), loads=0, stores=0, masks_lvt=False),
    "zen2": Cpu("amd", 1, (0x3F,), (0,), loads=0x0129, stores=0x0229),
    "zen4": Cpu("amd", 2, (0x3F,), (0,), loads=0x0129, stores=0x0229, masks_lvt=False, ibs=True),
    "k7": Cpu("amd", 0, (0xF,), (0,), loads=0, stores=0, masks_lvt=False),
    "ppro": Cpu("p6", 0, (0x3,), width=40, loads=0, stores=0, apic=False),
    "pentium3": Cpu("p6", 0, (0x3,), width=40, loads=0, stores=0, masks_lvt=False),
    "pentiumm": Cpu("p6", 0, (0x3,), width=40, loads=0, stores=0),
    "pentium4": Cpu("netburst", 2),
    "nocona": Cpu("netburst", 4),
    "nopmu": Cpu("intel", counts=False),
    "deadpmu": Cpu("intel", 4, (0xF,), counts=False),
    "faultypmu": Cpu("intel", 4, counts=False),
}
