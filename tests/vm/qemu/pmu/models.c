// SPDX-License-Identifier: GPL-2.0
/* The PMUs, with the counters that each has when SMT is enabled. */
#include "qemu/osdep.h"
#include "cpu.h"
#include "model.h"

#define INSNS BIT(PMU_INSN)
#define BRANCHES BIT(PMU_BRANCH)
#define LOADS BIT(PMU_LOAD)
#define STORES BIT(PMU_STORE)

/* clang-format off */

const struct pmu_exact_event pmu_intel_events[] = {
	{ 0x003c, INSNS },	/* unhalted core cycles */
	{ 0x013c, INSNS },	/* unhalted reference cycles */
	{ 0x00c0, INSNS },	/* instructions retired */
	{ 0x00c4, BRANCHES },	/* branch instructions retired */
	{}
};

static const struct pmu_exact_event core2_events[] = {
	{ 0x01c0, LOADS },	/* INST_RETIRED.LOADS */
	{ 0x02c0, STORES },	/* INST_RETIRED.STORES */
	{ 0x0f40, LOADS },	/* L1D_CACHE_LD.MESI */
	{ 0x0f41, STORES },	/* L1D_CACHE_ST.MESI */
	{}
};

static const struct pmu_exact_event bonnell_events[] = {
	{ 0x2140, LOADS },	/* L1D_CACHE.LD */
	{ 0x2240, STORES },	/* L1D_CACHE.ST */
	{ 0xa140, LOADS },	/* the same, as Intel's event list spells them */
	{ 0xa240, STORES },
	{}
};

static const struct pmu_exact_event nehalem_events[] = {
	{ 0x01c0, INSNS },	/* INST_RETIRED.ANY_P */
	{ 0x108000c0, INSNS },	/* INST_RETIRED.TOTAL_CYCLES: precise cycles */
	{ 0x04c4, BRANCHES },	/* BR_INST_RETIRED.ALL_BRANCHES */
	{ 0x010b, LOADS },	/* MEM_INST_RETIRED.LOADS */
	{ 0x020b, STORES },	/* MEM_INST_RETIRED.STORES */
	{}
};

static const struct pmu_exact_event haswell_events[] = {
	{ 0x01c0, INSNS },	/* INST_RETIRED.PREC_DIST */
	{ 0x108000c0, INSNS },	/* Linux's three spellings of precise cycles */
	{ 0x108001c0, INSNS },
	{ 0x108001c2, INSNS },
	{ 0x04c4, BRANCHES },	/* BR_INST_RETIRED.ALL_BRANCHES_PEBS */
	{ 0x81d0, LOADS },	/* MEM_INST_RETIRED.ALL_LOADS */
	{ 0x82d0, STORES },	/* MEM_INST_RETIRED.ALL_STORES */
	{}
};

static const struct pmu_exact_event golden_cove_events[] = {
	{ 0x81d0, LOADS },	/* MEM_INST_RETIRED.ALL_LOADS */
	{ 0x82d0, STORES },	/* MEM_INST_RETIRED.ALL_STORES */
	{ 0x02cd, STORES },	/* MEM_TRANS_RETIRED.STORE_SAMPLE */
	{}
};

static const struct pmu_exact_event gracemont_events[] = {
	{ 0x81d0, LOADS },	/* MEM_UOPS_RETIRED.ALL_LOADS */
	{ 0x82d0, STORES },	/* MEM_UOPS_RETIRED.ALL_STORES */
	{}
};

static const struct pmu_exact_event skymont_events[] = {
	{ 0x81d0, LOADS },	/* MEM_UOPS_RETIRED.ALL_LOADS */
	{ 0x82d0, STORES },	/* MEM_UOPS_RETIRED.ALL_STORES */
	{ 0x06d0, STORES },	/* MEM_UOPS_RETIRED.STORE_LATENCY */
	{}
};

const struct pmu_exact_event pmu_amd_events[] = {
	{ 0x0076, INSNS },		/* cycles not in halt */
	{ 0x00c0, INSNS },		/* retired instructions */
	{ 0x00c2, BRANCHES },		/* retired branch instructions */
	{ 0x0040, LOADS | STORES },	/* data cache accesses */
	{}
};

static const struct pmu_exact_event zen_events[] = {
	{ 0x0129, LOADS },		/* LS_DISPATCH.LD_DISPATCH */
	{ 0x0229, STORES },		/* LS_DISPATCH.STORE_DISPATCH */
	{ 0x0729, LOADS | STORES },	/* LS_DISPATCH, all */
	{ 0x100000120, INSNS },		/* LS_NOT_HALTED_P0_CYC: reference cycles, from Zen 4 */
	{}
};

static const struct pmu_exact_event p6_events[] = {
	{ 0x0079, INSNS },		/* CPU_CLK_UNHALTED */
	{ 0x00c0, INSNS },		/* INST_RETIRED */
	{ 0x00c4, BRANCHES },		/* BR_INST_RETIRED */
	{ 0x0043, LOADS | STORES },	/* DATA_MEM_REFS */
	{}
};

static const struct pmu_exact_event p5_mmx_events[] = {
	{ 0x30, INSNS },		/* cycles not in HLT, on counter 0 */
	{ 0x16, INSNS },		/* instructions executed */
	{ 0x12, BRANCHES },
	{ 0x00, LOADS },		/* data reads */
	{ 0x01, STORES },		/* data writes */
	{ 0x28, LOADS | STORES },
	{}
};

static const struct pmu_exact_event winchip_events[] = {
	{ 0x00, INSNS },		/* internal clocks */
	{ 0x02, INSNS },		/* x86 instructions */
	{}
};

static const struct pmu_exact_event winchip2_events[] = {
	{ 0x3f, INSNS },		/* internal clocks */
	{ 0x16, INSNS },		/* instructions executed */
	{ 0x00, LOADS },		/* data reads */
	{ 0x01, STORES },		/* data writes */
	{ 0x28, LOADS | STORES },
	{}
};

static const struct pmu_exact_event c3_events[] = {
	{ 0x79, INSNS },		/* internal clocks */
	{ 0xc0, INSNS },		/* instructions executed */
	{}
};

/* First and last event code, counters, and the umask if only one is meant. */

static const struct pmu_constraint p6_constraints[] = {
	{ 0x10, 0x10, 0x1 }, { 0x11, 0x13, 0x2 }, { 0x14, 0x14, 0x1 }, { 0xc1, 0xc1, 0x1 },
	{}
};

static const struct pmu_constraint core2_constraints[] = {
	{ 0x10, 0x10, 0x1 }, { 0x11, 0x13, 0x2 }, { 0x14, 0x14, 0x1 }, { 0x18, 0x18, 0x1 },
	{ 0x19, 0x19, 0x2 }, { 0xa1, 0xa1, 0x1 }, { 0xc9, 0xc9, 0x1 }, { 0xcb, 0xcb, 0x1 },
	{}
};

static const struct pmu_constraint nehalem_constraints[] = {
	{ 0x40, 0x43, 0x3 }, { 0x48, 0x48, 0x3 }, { 0x4e, 0x4e, 0x3 }, { 0x51, 0x51, 0x3 },
	{ 0x63, 0x63, 0x3 },
	{}
};

static const struct pmu_constraint haswell_constraints[] = {
	{ 0x48, 0x48, 0x4, 0x01 }, { 0xa3, 0xa3, 0x4, 0x08 }, { 0xa3, 0xa3, 0x4, 0x0c },
	{ 0xc0, 0xc0, 0x2, 0x01 },
	{}
};

static const struct pmu_constraint skylake_constraints[] = {
	{ 0xc0, 0xc0, 0x2, 0x01 },
	{}
};

static const struct pmu_constraint golden_cove_constraints[] = {
	{ 0x2e, 0x2e, 0xff }, { 0x3c, 0x3c, 0xff }, { 0x01, 0x8f, 0xf },
	{ 0xa3, 0xa3, 0xf, 0x01 }, { 0xa3, 0xa3, 0xf, 0x02 }, { 0xa3, 0xa3, 0xf, 0x08 },
	{ 0xa4, 0xa4, 0x1, 0x04 }, { 0xa4, 0xa4, 0x1, 0x08 },
	{ 0xcd, 0xcd, 0xfe, 0x01 }, { 0xcd, 0xcd, 0x1, 0x02 }, { 0xce, 0xce, 0x1 },
	{ 0xd0, 0xdf, 0xf },
	{}
};

static const struct pmu_constraint lion_cove_constraints[] = {
	{ 0x20, 0x20, 0xf }, { 0x2a, 0x2b, 0xf, 0x01 }, { 0x48, 0x48, 0x4, 0x01 },
	{ 0x75, 0x75, 0x4, 0x01 }, { 0xa3, 0xa3, 0x4, 0x08 }, { 0xa3, 0xa3, 0x4, 0x0c },
	{ 0xa4, 0xa4, 0x1, 0x04 }, { 0xa4, 0xa4, 0x1, 0x08 }, { 0xa4, 0xa4, 0x8, 0x10 },
	{ 0xb1, 0xb1, 0x8, 0x01 }, { 0xcd, 0xcd, 0x3fc, 0x01 }, { 0xcd, 0xcd, 0x3, 0x02 },
	{ 0xd0, 0xd0, 0x3ff, 0x87 }, { 0xd0, 0xdf, 0xf },
	{}
};

/* The codes of L1, L2, L3 and memory, then the bits of a TLB miss and of a lock. */
static const struct pmu_sources nehalem_sources = { { 0x1, 0x3, 0x4, 0xa }, BIT(4), BIT(5) };
static const struct pmu_sources lion_cove_sources = { { 0x1, 0x5, 0x8, 0x11 }, BIT(10), BIT(11) };
static const struct pmu_sources skymont_sources = { { 0x1, 0x3, 0x4, 0xa }, BIT(6), BIT(5) };

static const struct pmu_core no_core = {};

static const struct pmu_core core2 = {
	.general = 0x3, .fixed = 0x7,
	.exact = core2_events, .constraints = core2_constraints,
};

static const struct pmu_core bonnell = {
	.general = 0x3, .fixed = 0x7,
	.exact = bonnell_events,
};

static const struct pmu_core nehalem = {
	.general = 0xf, .fixed = 0x7,
	.exact = nehalem_events, .constraints = nehalem_constraints, .sources = &nehalem_sources,
	.extra = {
		[PMU_OFFCORE_0] = { 0x01b7, 0xffff },
		[PMU_LATENCY] = { 0x100b, 0xffff },
	},
};

static const struct pmu_core haswell = {
	.general = 0xf, .fixed = 0x7,
	.exact = haswell_events, .constraints = haswell_constraints, .sources = &nehalem_sources,
	.extra = {
		[PMU_OFFCORE_0] = { 0x01b7, 0x3fffff8fff },
		[PMU_OFFCORE_1] = { 0x01bb, 0x3fffff8fff },
		[PMU_LATENCY] = { 0x01cd, 0xffff },
	},
};

static const struct pmu_core skylake = {
	.general = 0xf, .fixed = 0x7,
	.exact = haswell_events, .constraints = skylake_constraints, .sources = &nehalem_sources,
	.extra = {
		[PMU_OFFCORE_0] = { 0x01b7, 0x3fffff8fff },
		[PMU_OFFCORE_1] = { 0x01bb, 0x3fffff8fff },
		[PMU_LATENCY] = { 0x01cd, 0xffff },
		[PMU_FRONTEND] = { 0x01c6, 0x7fff17 },
	},
};

static const struct pmu_core golden_cove = {
	.general = 0xff, .fixed = 0xf, .hybrid_id = 0x40000001, .metrics = true,
	.exact = golden_cove_events, .constraints = golden_cove_constraints,
	.sources = &nehalem_sources, .store_sample = 0x02cd, .needs_auxiliary_event = true,
	.extra = {
		[PMU_OFFCORE_0] = { 0x012a, 0x3fffffffff },
		[PMU_OFFCORE_1] = { 0x012b, 0x3fffffffff },
		[PMU_LATENCY] = { 0x01cd, 0xffff },
		[PMU_FRONTEND] = { 0x01c6, 0x7fff1f },
	},
};

static const struct pmu_core gracemont = {
	.general = 0x3f, .fixed = 0x7, .hybrid_id = 0x20000001,
	.exact = gracemont_events,
	.extra = {
		[PMU_OFFCORE_0] = { 0x01b7, 0x3fffffffff },
		[PMU_OFFCORE_1] = { 0x02b7, 0x3fffffffff },
		[PMU_LATENCY] = { 0x05d0, 0xffff },
	},
};

static const struct pmu_core lion_cove = {
	.general = 0x3ff, .fixed = 0xf, .hybrid_id = 0x40000003, .metrics = true,
	.exact = golden_cove_events, .constraints = lion_cove_constraints,
	.sources = &lion_cove_sources, .store_sample = 0x02cd,
	.extra = {
		[PMU_OFFCORE_0] = { 0x012a, 0xfffffffffff },
		[PMU_OFFCORE_1] = { 0x012b, 0xfffffffffff },
		[PMU_LATENCY] = { 0x01cd, 0xffff },
		[PMU_FRONTEND] = { 0x03c6, 0x7fff1f },
	},
};

static const struct pmu_core skymont = {
	.general = 0xff, .fixed = 0x77, .hybrid_id = 0x20000003,
	.exact = skymont_events, .sources = &skymont_sources, .store_sample = 0x06d0,
	.extra = {
		[PMU_OFFCORE_0] = { 0x01b7, 0x800ff3ffffffffff },
		[PMU_OFFCORE_1] = { 0x02b7, 0x0ff3ffffffffff },
		[PMU_LATENCY] = { 0x05d0, 0xffff },
	},
};

static const struct pmu_core crestmont = {
	.general = 0xff, .fixed = 0x7, .hybrid_id = 0x20000002,
	.exact = gracemont_events,
	.extra = {
		[PMU_OFFCORE_0] = { 0x01b7, 0x800ff3ffffffffff },
		[PMU_OFFCORE_1] = { 0x02b7, 0x0ff3ffffffffff },
		[PMU_LATENCY] = { 0x05d0, 0xffff },
	},
};

static const struct pmu_core unlisted = {
	.general = 0xef, .fixed = 0x7,
	.exact = gracemont_events,
};

static const struct pmu_core k8 = { .general = 0xf };
static const struct pmu_core zen = { .general = 0x3f, .exact = zen_events };

static const struct pmu_core p5_mmx = { .general = 0x3, .exact = p5_mmx_events };
static const struct pmu_core p5 = { .general = 0x3, .exact = p5_mmx_events + 1 }; /* no cycles */
static const struct pmu_core winchip = { .general = 0x3, .exact = winchip_events };
static const struct pmu_core winchip2 = { .general = 0x3, .exact = winchip2_events };
static const struct pmu_core c3 = { .general = 0x2, .exact = c3_events };
static const struct pmu_core p6 = {
	.general = 0x3, .exact = p6_events, .constraints = p6_constraints,
};

static const struct pmu_core netburst = { .general = 0x3ffff };

/* Name, family, version and counter width, then the rest. */
const struct pmu_model pmu_models[] = {
	{ "none", PMU_NONE, .core = &no_core },
	{ "core2", PMU_INTEL, 2, 40, .core = &core2 },
	{ "atom", PMU_INTEL, 3, 40, .core = &bonnell },
	{ "nehalem", PMU_INTEL, 3, 48, .core = &nehalem, .pebs_format = 1,
	  .siblings_share_offcore = true, .erratum_aak100 = true, .least_distance = 32 },
	{ "haswell", PMU_INTEL, 3, 48, .core = &haswell, .pebs_format = 2,
	  .full_width_writes = true, .late_interrupts = true, .late_records = true,
	  .level_interrupt = true, .erratum_hsw11 = true, .least_distance = 32 },
	{ "skylake", PMU_INTEL, 4, 48, .core = &skylake, .pebs_format = 3,
	  .full_width_writes = true, .trace = true },
	{ "sapphirerapids", PMU_INTEL, 5, 48, .core = &golden_cove, .pebs_format = 4,
	  .full_width_writes = true, .trace = true },
	{ "alderlake", PMU_INTEL, 5, 48, .core = &golden_cove, .odd_core = &gracemont,
	  .full_width_writes = true, .trace = true },
	{ "arrowlake", PMU_INTEL, 6, 48, .core = &lion_cove, .odd_core = &skymont, .pebs_format = 5,
	  .full_width_writes = true, .extended_leaf = true, .trace = true },
	{ "arrowlake-h", PMU_INTEL, 5, 48, .core = &lion_cove, .odd_core = &skymont,
	  .low_power_core = &crestmont, .full_width_writes = true, .extended_leaf = true,
	  .trace = true },
	{ "future", PMU_INTEL, 7, 48, .core = &unlisted, .full_width_writes = true,
	  .extended_leaf = true, .trace = true },
	{ "ignoremsrs", PMU_INTEL, 4, 48, .core = &skylake, .full_width_writes = true,
	  .ignores_extra_msrs = true },
	{ "dead", PMU_INTEL, 4, 48, .core = &skylake, .full_width_writes = true, .dead = true },
	{ "faulty", PMU_INTEL, 4, 48, .core = &skylake, .faulty = true },
	{ "k8", PMU_AMD, AMD_LEGACY, 48, .core = &k8 },
	{ "zen2", PMU_AMD, AMD_CORE_EXTENSION, 48, .core = &zen, .masks_lvt = true,
	  .late_interrupts = true },
	{ "zen4", PMU_AMD, AMD_PERFMON_V2, 48, .core = &zen, .ibs = true },
	{ "k7", PMU_AMD, AMD_LEGACY, 48, .core = &k8 },
	{ "ppro", PMU_P6, 0, 40, .core = &p6 },
	{ "pentium3", PMU_P6, 0, 40, .core = &p6 },
	{ "pentiumm", PMU_P6, 0, 40, .core = &p6, .masks_lvt = true },
	{ "pentium4", PMU_NETBURST, 2, 40, .core = &netburst, .masks_lvt = true,
	  .level_interrupt = true },
	{ "nocona", PMU_NETBURST, 4, 40, .core = &netburst, .masks_lvt = true,
	  .level_interrupt = true },
	{ "p5", PMU_P5, 0, 40, .core = &p5, .select_bits = 0x3ff, .fast_event = 0x3f,
	  .no_rdpmc = true },
	{ "p5mmx", PMU_P5, 0, 40, .core = &p5_mmx, .select_bits = 0x3ff, .fast_event = 0x3f },
	{ "mii", PMU_P5, 0, 48, .core = &p5, .select_bits = 0x7ff, .fast_event = 0x3f },
	{ "winchip", PMU_WINCHIP, 0, 40, .core = &winchip, .select_bits = 0xff,
	  .fast_event = 0xbf },
	{ "winchip2", PMU_WINCHIP, 0, 40, .core = &winchip2, .select_bits = 0xff,
	  .fast_event = 0xbf },
	{ "c3", PMU_C3, 0, 32, .core = &c3, .select_bits = 0x1ff, .fast_event = 0xbf },
	{}
};

/* clang-format on */
