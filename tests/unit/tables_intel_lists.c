// SPDX-License-Identifier: GPL-2.0
/*
 * The Intel tables against Intel's published event lists. Debian doesn't package those: set
 * INTEL_PERFMON to a checkout of Intel's perfmon repository.
 */
#include <json.h>
#include <stdlib.h>
#include <string.h>

#include "table_walk.h"

#define MAIN PERFCTR_CORE_MAIN
#define EFFICIENT PERFCTR_CORE_EFFICIENT
#define GENERAL_SLOTS 0xffffffffULL

static const struct list {
	const char *type;
	enum perfctr_core_type core;
	const char *file;
	bool names; /* the set's names are this list's; the older sets' are libpfm4's */
} lists[] = {
	{ "nehalem", MAIN, "NHM-EP/events/NehalemEP", false },
	{ "westmere", MAIN, "WSM-EP-SP/events/WestmereEP-SP", false },
	{ "westmere-server", MAIN, "WSM-EP-DP/events/WestmereEP-DP", false },
	{ "sandybridge", MAIN, "SNB/events/sandybridge", false },
	{ "sandybridge-server", MAIN, "JKT/events/Jaketown", false },
	{ "ivybridge", MAIN, "IVB/events/ivybridge", false },
	{ "ivybridge-server", MAIN, "IVT/events/ivytown", false },
	{ "haswell", MAIN, "HSW/events/haswell", false },
	{ "haswell", MAIN, "HSX/events/haswellx", false },
	{ "broadwell", MAIN, "BDW/events/broadwell", false },
	{ "broadwell", MAIN, "BDX/events/broadwellx", false },
	{ "skylake", MAIN, "SKL/events/skylake", false },
	{ "skylake-server", MAIN, "SKX/events/skylakex", false },
	{ "bonnell", MAIN, "BNL/events/bonnell", false },
	{ "silvermont", MAIN, "SLM/events/Silvermont", false },
	{ "goldmont", MAIN, "GLM/events/goldmont", false },
	{ "goldmontplus", MAIN, "GLP/events/goldmontplus", false },
	{ "icelake", MAIN, "ICL/events/icelake", true },
	{ "icelake-server", MAIN, "ICX/events/icelakex", true },
	{ "tigerlake", MAIN, "TGL/events/tigerlake", true },
	{ "rocketlake", MAIN, "RKL/events/rocketlake", true },
	{ "sapphirerapids", MAIN, "SPR/events/sapphirerapids", true },
	{ "emeraldrapids", MAIN, "EMR/events/emeraldrapids", true },
	{ "graniterapids", MAIN, "GNR/events/graniterapids", true },
	{ "tremont", MAIN, "EHL/events/elkhartlake", true },
	{ "tremont", MAIN, "SNR/events/snowridgex", true },
	{ "grandridge", MAIN, "GRR/events/grandridge", true },
	{ "sierraforest", MAIN, "SRF/events/sierraforest", true },
	{ "alderlake", MAIN, "ADL/events/alderlake_goldencove", true },
	{ "alderlake", EFFICIENT, "ADL/events/alderlake_gracemont", true },
	{ "meteorlake", MAIN, "MTL/events/meteorlake_redwoodcove", true },
	{ "meteorlake", EFFICIENT, "MTL/events/meteorlake_crestmont", true },
	{ "lunarlake", MAIN, "LNL/events/lunarlake_lioncove", true },
	{ "lunarlake", EFFICIENT, "LNL/events/lunarlake_skymont", true },
	{ "arrowlake", MAIN, "ARL/events/arrowlake_lioncove", true },
	{ "arrowlake", EFFICIENT, "ARL/events/arrowlake_skymont", true },
	{ "arrowlake-h", PERFCTR_CORE_LOW_POWER, "ARL/events/arrowlake_crestmont", true },
	{ "pantherlake", MAIN, "PTL/events/pantherlake_cougarcove", true },
	{ "pantherlake", EFFICIENT, "PTL/events/pantherlake_darkmont", true },
	{ "clearwaterforest", MAIN, "CWF/events/clearwaterforest", true },
	{ "novalake", MAIN, "NVL/events/novalake_coyotecove", true },
	{ "novalake", EFFICIENT, "NVL/events/novalake_arcticwolf", true },
	{ "knightslanding", MAIN, "KNL/events/knightslanding", true },
};

/* The lists' names for the architectural events and for mem-loads. */
static const char *const synonyms[][2] = {
	{ "UNHALTED_CORE_CYCLES", "CPU_CLK_UNHALTED.THREAD_P" },
	{ "UNHALTED_CORE_CYCLES", "CPU_CLK_UNHALTED.CORE_P" },
	{ "UNHALTED_REFERENCE_CYCLES", "CPU_CLK_UNHALTED.REF_TSC" },
	{ "INSTRUCTION_RETIRED", "INST_RETIRED.ANY_P" },
	{ "LLC_REFERENCES", "LONGEST_LAT_CACHE.REFERENCE" },
	{ "LLC_MISSES", "LONGEST_LAT_CACHE.MISS" },
	{ "LLC_REFERENCES", "L2_REQUESTS.REFERENCE" },
	{ "LLC_MISSES", "L2_REQUESTS.MISS" },
	{ "BRANCH_INSTRUCTIONS_RETIRED", "BR_INST_RETIRED.ALL_BRANCHES" },
	{ "MISPREDICTED_BRANCH_RETIRED", "BR_MISP_RETIRED.ALL_BRANCHES" },
	{ "MEM_TRANS_RETIRED.LOAD_LATENCY", "MEM_TRANS_RETIRED.LOAD_LATENCY_GT_4" },
	{ "MEM_UOPS_RETIRED.LOAD_LATENCY", "MEM_UOPS_RETIRED.LOAD_LATENCY_GT_4" },
};

/* By parts of the file's and the event's names. */
struct exception {
	const char *file, *name, *reason;
};

static const struct exception entry_exceptions[] = {
	{ "ICL", "LLC_REFERENCES", "not listed, but architectural" },
	{ "rocketlake", "LLC_REFERENCES", "not listed, but architectural" },
	{ "tigerlake", "LLC_REFERENCES", "not listed, but architectural" },
	{ "tigerlake", "OCR.", "not listed; ours are Ice Lake's" },
	{ "arrowlake_skymont", "OCR.", "not listed; ours are Meteor Lake's" },
	{ "arrowlake_crestmont", "OCR.", "not listed; ours are Meteor Lake's" },
	{ "pantherlake_darkmont", "LOAD_LATENCY", "the list's entry of this name has threshold 1" },
	{ "coyotecove", "LLC_REFERENCES", "not listed, but architectural" },
	{ "NVL", "OMR.", "not listed yet; ours are those of Linux 7.3" },
	{ "arcticwolf", "MEM_UOPS_RETIRED.", "not listed yet; Linux 7.3 has Darkmont's, as we do" },
	{ "arcticwolf", "WALK_COMPLETED", "the same" },
	{},
};

static const struct exception rule_exceptions[] = {
	{ "Nehalem", "OFFCORE_RESPONSE", "the manual and Linux allow all four counters" },
	{ "Nehalem", "LATENCY_ABOVE", "Linux allows all four; the manual's least threshold is 3" },
	{ "Westmere", "LATENCY_ABOVE", "as on Nehalem" },
	{ "goldmontplus", "PREC_DIST", "it has the code of ANY_P, which any counter takes" },
	{ "pantherlake_darkmont", "LOAD_LATENCY", "the manual's least threshold is 3" },
	{ "knights", "OFFCORE_RESPONSE", "some have request bits outside Linux's mask" },
	{ "knights", "ANY_PS", "it has the code of ANY_P, which any counter takes" },
	{ "gracemont", "_STREAMING_WR", "their request bits are outside Linux's mask" },
	{},
};

static unsigned long long exceptions_used;

static void object(const struct exception *exceptions, const struct list *list, const char *name,
		   const char *fault)
{
	for (int i = 0; exceptions[i].file; i++) {
		if (strstr(list->file, exceptions[i].file) && strstr(name, exceptions[i].name)) {
			exceptions_used |= 1ULL << i;
			return;
		}
	}
	complain("%s: %s: %s", list->file, name, fault);
}

static void complain_of_stale(const struct exception *exceptions, const struct list *list)
{
	for (int i = 0; exceptions[i].file; i++)
		if (strstr(list->file, exceptions[i].file) && !(exceptions_used >> i & 1))
			complain("%s: stale exception for %s", list->file, exceptions[i].name);
}

static json_object *load(const struct list *list)
{
	const char *root = getenv("INTEL_PERFMON");
	json_object *events;

	if (!root)
		skip("INTEL_PERFMON doesn't name a copy of Intel's event lists");
	events = json_object_from_file(format("%s/%s_core.json", root, list->file));
	events = json_object_object_get(events, "Events");
	ck_assert_msg(events, "no list %s in %s", list->file, root);
	return events;
}

static const char *text(json_object *event, const char *key)
{
	return json_object_get_string(json_object_object_get(event, key)) ?: "";
}

/* Of several values, the first. */
static __u64 number(json_object *event, const char *key)
{
	return strtoull(text(event, key), NULL, 0);
}

static struct perfctr_code listed_code(json_object *event)
{
	return (struct perfctr_code){
		.config = number(event, "EventCode") | number(event, "UMask") << 8 |
			  number(event, "EdgeDetect") << 18 | number(event, "Invert") << 23 |
			  number(event, "CounterMask") << 24 | number(event, "Equal") << 36 |
			  number(event, "UMaskExt") << 40,
		.extra = number(event, "MSRValue"),
	};
}

/* 0 for a fixed counter, or where the list doesn't say. */
static __u64 listed_counters(json_object *event, const char *key)
{
	const char *next = text(event, key);
	__u64 counters = 0;

	for (char *end; *next >= '0' && *next <= '9'; next = end + (*end == ','))
		counters |= 1ULL << strtoul(next, &end, 10);
	return counters;
}

static bool same_name(const struct list *list, const char *ours, const char *listed)
{
	for (size_t i = 0; list->names && i < ARRAY_SIZE(synonyms); i++)
		if (!strcmp(ours, synonyms[i][0]) && !strcmp(listed, synonyms[i][1]))
			return true;
	return !strcmp(ours, listed);
}

static void check_entry(const struct list *list, json_object *listed,
			const struct table_event *ours)
{
	for (size_t i = 0; i < json_object_array_length(listed); i++) {
		json_object *event = json_object_array_get_idx(listed, i);
		struct perfctr_code code = listed_code(event);

		if (!same_name(list, ours->name, text(event, "EventName")))
			continue;
		if (code.config != ours->hw.select || code.extra != ours->hw.extra)
			object(entry_exceptions, list, ours->name,
			       format("ours is %#llx %#llx, Intel's %#llx %#llx", ours->hw.select,
				      ours->hw.extra, code.config, code.extra));
		return;
	}
	if (list->names)
		object(entry_exceptions, list, ours->name, "not listed");
}

TEST(entries_agree_with_intels_lists, "")
{
	for (const struct list *list = lists; list < lists + ARRAY_SIZE(lists); list++) {
		struct core_pmu pmu = typical_pmu(list->type, list->core);
		struct table_event events[MAX_TABLE_EVENTS];
		unsigned int nr = table_events(&pmu, events);
		json_object *listed = load(list);

		exceptions_used = 0;
		for (unsigned int i = 0; i < nr; i++)
			check_entry(list, listed, &events[i]);
		complain_of_stale(entry_exceptions, list);
	}
	assert_no_complaints();
}

static void check_rules(const struct list *list, const struct core_pmu *pmu, json_object *event)
{
	__u64 allowed = listed_counters(event, "CounterHTOff") ?: listed_counters(event, "Counter");
	__u64 allowed_precise = listed_counters(event, "PEBScounters") ?: allowed;
	bool precise = number(event, "PEBS") || number(event, "Precise");
	const char *name = text(event, "EventName");
	struct perfctr_code code = listed_code(event);
	enum perfctr_reason reason;
	struct hw_event hw;

	if (!allowed)
		return;
	reason = events_resolve(pmu, PERFCTR_TYPE_RAW, &code, false, &hw);
	if (reason)
		object(rule_exceptions, list, name, format("refused, for reason %d", reason));
	else if (hw.slots & GENERAL_SLOTS & ~allowed)
		object(rule_exceptions, list, name,
		       format("on %#llx, not %#llx", hw.slots, allowed));
	if (reason || !precise || !pmu->pebs_format)
		return;

	reason = events_resolve(pmu, PERFCTR_TYPE_RAW, &code, true, &hw);
	if (reason)
		object(rule_exceptions, list, name, format("not precise, for reason %d", reason));
	else if (hw.slots & ~allowed_precise)
		object(rule_exceptions, list, name,
		       format("precise on %#llx, not %#llx", hw.slots, allowed_precise));
}

TEST(every_listed_event_is_accepted_and_kept_to_its_counters, "")
{
	for (const struct list *list = lists; list < lists + ARRAY_SIZE(lists); list++) {
		struct core_pmu pmu = typical_pmu(list->type, list->core);
		json_object *listed = load(list);
		size_t nr = json_object_array_length(listed);

		ck_assert_uint_gt(nr, 50);
		for (size_t i = 0; i < nr; i++)
			pmu.slots |= listed_counters(json_object_array_get_idx(listed, i),
						     "CounterHTOff");
		exceptions_used = 0;
		for (size_t i = 0; i < nr; i++)
			check_rules(list, &pmu, json_object_array_get_idx(listed, i));
		complain_of_stale(rule_exceptions, list);
	}
	assert_no_complaints();
}
