// SPDX-License-Identifier: GPL-2.0
/* Every table entry against libpfm4's encoding of its vendor name. */
#include <stdlib.h>
#include <string.h>

#include "table_walk.h"

#ifdef HAVE_LIBPFM
#include <perfmon/pfmlib.h>

#define MODE_BITS 0x530000ULL /* user, kernel, interrupt and enable */
#define UMASK_BITS 0xff00ULL

/* Where one set serves clients and servers, libpfm4's server has all the offcore bits. */
static const struct model {
	const char *type, *pmu;
} models[] = {
	{ "coreduo", "coreduo" },
	{ "core2", "core" },
	{ "nehalem", "nhm" },
	{ "westmere", "wsm" },
	{ "westmere-server", "wsm_dp" },
	{ "sandybridge", "snb" },
	{ "sandybridge-server", "snb_ep" },
	{ "ivybridge", "ivb" },
	{ "ivybridge-server", "ivb_ep" },
	{ "haswell", "hsw_ep" },
	{ "broadwell", "bdw_ep" },
	{ "skylake", "skl" },
	{ "icelake", "icl" },
	{ "icelake-server", "icx" },
	{ "sapphirerapids", "spr" },
	{ "bonnell", "atom" },
	{ "silvermont", "slm" },
	{ "goldmont", "glm" },
	{ "tremont", "tmt" },
	{ "k7", "amd64_k7" },
	{ "k8-revb", "amd64_k8_revb" },
	{ "k8", "amd64_k8_revc" },
	{ "fam10h", "amd64_fam10h_istanbul" },
	{ "fam11h", "amd64_fam11h_turion" },
	{ "fam12h", "amd64_fam12h_llano" },
	{ "fam14h", "amd64_fam14h_bobcat" },
	{ "fam15h", "amd64_fam15h_interlagos" },
	{ "fam16h", "amd64_fam16h" },
	{ "zen1", "amd64_fam17h_zen1" },
	{ "zen2", "amd64_fam17h_zen2" },
	{ "zen3", "amd64_fam19h_zen3" },
	{ "zen4", "amd64_fam19h_zen4" },
};

/* Parts of names that libpfm4 spells in another way. These entries are still checked. */
static const struct spelling {
	const char *pmus, *ours, *theirs;
} spellings[] = {
	{ "hsw_ep bdw_ep skl spr glm tmt", "LLC_REFERENCES", "LONGEST_LAT_CACHE.REFERENCE" },
	{ "icl icx", "LLC_REFERENCES", "LONGEST_LAT_CACHE.REFERENCES" },
	{ "hsw_ep bdw_ep skl icl icx spr glm tmt", "LLC_MISSES", "LONGEST_LAT_CACHE.MISS" },
	{ "icl icx spr tmt", "BRANCH_INSTRUCTIONS_RETIRED", "BR_INST_RETIRED.ALL_BRANCHES" },
	{ "icl icx spr tmt", "MISPREDICTED_BRANCH_RETIRED", "BR_MISP_RETIRED.ALL_BRANCHES" },
	{ "nhm", "UOPS_ISSUED.STALL_CYCLES", "UOPS_ISSUED.STALLED_CYCLES" },
	{ "tmt", "REF_TSC_P", "REF" },
	{ "tmt", "DEMAND_DATA_AND_L1PF_RD.ANY", "DEMAND_DATA_RD.ANY" },
	{ "wsm_dp", "OTHER_LOCAL_DRAM", "OTHER_LLC_MISS" },

	{ "slm", "MEM_UOPS_RETIRED.ALL_LOADS", "MEM_UOP_RETIRED.ANY_LD" },
	{ "slm", "MEM_UOPS_RETIRED.L1_MISS_LOADS", "MEM_UOP_RETIRED.LD_DCU_MISS" },
	{ "slm", "MEM_UOPS_RETIRED.DTLB_MISS_LOADS", "MEM_UOP_RETIRED.LD_DTLB_MISS" },
	{ "slm", "UOPS_RETIRED.ALL", "UOPS_RETIRED.ANY" },

};

/* Entries that libpfm4 doesn't confirm, by a part of their names. */
static const struct exception {
	const char *pmus, *name, *reason;
} exceptions[] = {
	{ "nhm", "INST_RETIRED.ANY_P", "Intel's list has unit mask 1, as we do" },
	{ "nhm", "MISPREDICTED_BRANCH", "not in libpfm4; we go by CPUID, for erratum AAJ80" },
	{ "wsm wsm_dp", "BPU_CLEARS.ANY", "libpfm4 can't combine EARLY and LATE" },
	{ "snb snb_ep", "BRANCH", "libpfm4 has the PEBS codes for the architectural ones" },
	{ "skl", "ANY_RESPONSE", "libpfm4 can't combine it with snoop bits" },
	{ "skl", "HOP0", "libpfm4 lacks the bits for hops 0 and 2" },
	{ "spr", "STORE_SAMPLE", "Intel's list has unit mask 2, as we do" },
	{ "spr", "TOPDOWN.", "libpfm4 has event 0 where Intel's list has 0xa4" },
	{ "atom", "SELF.DEMAND", "libpfm4 can't leave out prefetches" },
	{ "glm", "CPU_CLK_UNHALTED.REF", "libpfm4 has event 0 where Intel's list has 0x3c" },
	{ "tmt", "L3_MISS", "Intel's list has other bits, which we follow" },
	{ "tmt", "WALK_COMPLETED", "libpfm4 has only the masks for single page sizes" },
	{ "tmt", "TOPDOWN_", "libpfm4 lacks them" },
	{ "slm glm", "NON_DRAM", "libpfm4 adds ANY_RESPONSE, which would count hits too" },
	{ "amd64_fam17h_zen2 amd64_fam19h_zen3", "32_BYTE", "AMD lists them; libpfm4 doesn't" },
	{ "amd64_fam17h_zen2 amd64_fam19h_zen3", "DATA_CACHE_ACCESSES", "AMD lists it too" },
};

static bool lists(const char *pmus, const char *pmu)
{
	return strstr(format(" %s ", pmus), format(" %s ", pmu));
}

static const char *respell(const char *name, const struct spelling *spelling)
{
	const char *part = strstr(name, spelling->ours);

	if (!part)
		return NULL;
	return format("%.*s%s%s", (int)(part - name), name, spelling->theirs,
		      part + strlen(spelling->ours));
}

static bool encode(const char *name, uint64_t codes[2])
{
	pfm_pmu_encode_arg_t arg = { .codes = codes, .count = 2, .size = sizeof(arg) };

	codes[1] = 0;
	if (pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_NONE, &arg))
		return false;
	codes[0] &= ~MODE_BITS;
	return true;
}

/* AMD's "all" is every unit mask together, and may set the undefined bits too. */
static bool encode_all(const char *event, __u64 select, uint64_t codes[2])
{
	pfm_event_info_t info = { .size = sizeof(info) };
	int index = pfm_find_event(event);
	char *name = format("%s", event);

	if (pfm_get_event_info(index, PFM_OS_NONE, &info))
		return false;
	for (int i = 0; i < info.nattrs; i++) {
		pfm_event_attr_info_t attr = { .size = sizeof(attr) };

		ck_assert(!pfm_get_event_attr_info(index, i, PFM_OS_NONE, &attr));
		if (attr.type == PFM_ATTR_UMASK && strcmp(attr.name, "ALL"))
			name = format("%s:%s", name, attr.name);
	}
	if (!encode(name, codes))
		return false;
	if ((select & UMASK_BITS) == UMASK_BITS)
		codes[0] |= UMASK_BITS;
	return true;
}

/* Returns what is wrong, or NULL. */
static char *compare(const char *ours, const struct table_event *event)
{
	char *name = format("%s", ours), *last = strrchr(name, '.');
	uint64_t codes[2];
	bool known;

	/* libpfm4 joins an OCR event's request and response into one unit mask. */
	if (!strncmp(name, "OCR.", 4))
		*last = '_';
	if (event->hw.flags & HW_LOAD_LATENCY)
		name = format("%s:ldlat=%d", name, TEST_LATENCY);
	known = encode(name, codes);
	if (!known && last && !strcmp(last, ".ALL")) {
		*last = '\0';
		known = encode_all(name, event->hw.select, codes);
	}
	if (!known)
		return format("libpfm4 doesn't know it");
	if (codes[0] == event->hw.select && codes[1] == event->hw.extra)
		return NULL;
	return format("ours is %#llx %#llx, libpfm4's %#lx %#lx", event->hw.select, event->hw.extra,
		      codes[0], codes[1]);
}

TEST_LOOP(entries_agree_with_libpfm4, "", ARRAY_SIZE(models))
{
	bool spelt[ARRAY_SIZE(spellings)] = {}, excused[ARRAY_SIZE(exceptions)] = {};
	struct core_pmu pmu = typical_pmu(models[_i].type, PERFCTR_CORE_MAIN);
	struct table_event events[MAX_TABLE_EVENTS];
	unsigned int nr = table_events(&pmu, events);
	const char *theirs = models[_i].pmu;

	setenv("LIBPFM_FORCE_PMU", theirs, 1);
	ck_assert_int_eq(pfm_initialize(), PFM_SUCCESS);
	ck_assert_uint_ge(nr, 12);
	if (!strcmp(theirs, "coreduo") && pfm_find_event("coreduo::INSTR_RET") < 0)
		skip("libpfm4 has Core Duo's table only on i386");

	for (struct table_event *event = events; event < events + nr; event++) {
		const char *fault = compare(event->name, event);

		for (size_t i = 0; fault && i < ARRAY_SIZE(spellings); i++) {
			const char *name = respell(event->name, &spellings[i]);

			if (name && lists(spellings[i].pmus, theirs)) {
				fault = compare(name, event);
				spelt[i] = true;
			}
		}
		for (size_t i = 0; fault && i < ARRAY_SIZE(exceptions); i++) {
			if (lists(exceptions[i].pmus, theirs) &&
			    strstr(event->name, exceptions[i].name)) {
				fault = NULL;
				excused[i] = true;
			}
		}
		if (fault)
			complain("%s: %s: %s", theirs, event->name, fault);
	}

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++)
		if (lists(spellings[i].pmus, theirs) && !spelt[i])
			complain("%s: stale spelling of %s", theirs, spellings[i].ours);
	for (size_t i = 0; i < ARRAY_SIZE(exceptions); i++)
		if (lists(exceptions[i].pmus, theirs) && !excused[i])
			complain("%s: stale exception: %s", theirs, exceptions[i].reason);
	assert_no_complaints();
}
#else
TEST(entries_agree_with_libpfm4, "")
{
	skip("built without libpfm4");
}
#endif
