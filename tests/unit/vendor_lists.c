// SPDX-License-Identifier: GPL-2.0
/*
 * Every vendor's name that we accept, against the vendors' own lists. tests/vendor-lists-check fetches
 * Linux's copy of them and sets LINUX_EVENT_LISTS. If INTEL_PERFMON names a checkout of Intel's
 * perfmon repository, that is compared too.
 */
#include <glob.h>
#include <json.h>
#include <stdlib.h>
#include <unistd.h>

#include "names/select_word.h"
#include "names/vendor.h"
#undef PRINTF_LIKE
#include "amd_names.h"
#include "parsing.h"
#include "table_walk.h"

#define EFFICIENT PERFCTR_CORE_EFFICIENT
#define EVENT_NUMBER (SELECT_EVENT | SELECT_AMD_EVENT_HIGH)

static const struct model {
	const char *type;
	const char *linux_folder, *intel; /* where each source has the list; NULL if it has none */
	enum perfctr_core_type core;
	const char *pmu; /* libpfm4's, where only such a machine would choose it */
	bool is_recent;	 /* Linux 6.12 lacks its folder */
} models[] = {
	{ "nehalem", "nehalemep", .intel = "NehalemEP" },
	{ "nehalem", "nehalemex", .intel = "NehalemEX", .pmu = "nhm_ex" },
	{ "westmere", "westmereep-sp", .intel = "WestmereEP-SP" },
	{ "westmere-server", "westmereep-dp", .intel = "WestmereEP-DP" },
	{ "westmere-server", "westmereex", .intel = "WestmereEX" },
	{ "sandybridge", "sandybridge", .intel = "sandybridge" },
	{ "sandybridge-server", "jaketown", .intel = "Jaketown" },
	{ "ivybridge", "ivybridge", .intel = "ivybridge" },
	{ "ivybridge-server", "ivytown", .intel = "ivytown" },
	{ "haswell", "haswell", .intel = "haswell" },
	{ "haswell", "haswellx", .intel = "haswellx", .pmu = "hsw_ep" },
	{ "broadwell", "broadwell", .intel = "broadwell" },
	{ "broadwell", "broadwellx", .intel = "broadwellx", .pmu = "bdw_ep" },
	{ "broadwell", "broadwellde", .intel = "broadwellde", .pmu = "bdw_ep" },
	{ "skylake", "skylake", .intel = "skylake" },
	{ "skylake-server", "skylakex", .intel = "skylakex" },
	{ "skylake-server", "cascadelakex", .intel = "cascadelakex", .pmu = "clx" },
	{ "icelake", "icelake", .intel = "icelake" },
	{ "icelake-server", "icelakex", .intel = "icelakex" },
	{ "tigerlake", "tigerlake", .intel = "tigerlake" },
	{ "rocketlake", "rocketlake", .intel = "rocketlake" },
	{ "sapphirerapids", "sapphirerapids", .intel = "sapphirerapids" },
	{ "emeraldrapids", "emeraldrapids", .intel = "emeraldrapids" },
	{ "graniterapids", "graniterapids", .intel = "graniterapids" },
	{ "bonnell", "bonnell", .intel = "bonnell" },
	{ "silvermont", "silvermont", .intel = "Silvermont" },
	{ "goldmont", "goldmont", .intel = "goldmont" },
	{ "goldmontplus", "goldmontplus", .intel = "goldmontplus" },
	{ "tremont", "elkhartlake", .intel = "elkhartlake" },
	{ "tremont", "snowridgex", .intel = "snowridgex" },
	{ "alderlake-n", "alderlaken", .intel = "alderlake_gracemont" },
	{ "grandridge", "grandridge", .intel = "grandridge" },
	{ "sierraforest", "sierraforest", .intel = "sierraforest" },
	{ "alderlake", "alderlake", .intel = "alderlake_goldencove" },
	{ "alderlake", "alderlake", .intel = "alderlake_gracemont", .core = EFFICIENT },
	{ "raptorlake", "alderlake", .intel = "alderlake_goldencove" },
	{ "raptorlake", "alderlake", .intel = "alderlake_gracemont", .core = EFFICIENT },
	{ "meteorlake", "meteorlake", .intel = "meteorlake_redwoodcove" },
	{ "meteorlake", "meteorlake", .intel = "meteorlake_crestmont", .core = EFFICIENT },
	{ "arrowlake-u", "meteorlake", .intel = "meteorlake_redwoodcove" },
	{ "arrowlake-u", "meteorlake", .intel = "meteorlake_crestmont", .core = EFFICIENT },
	{ "lunarlake", "lunarlake", .intel = "lunarlake_lioncove" },
	{ "lunarlake", "lunarlake", .intel = "lunarlake_skymont", .core = EFFICIENT },
	{ "arrowlake", NULL, .intel = "arrowlake_lioncove" },
	{ "arrowlake", NULL, .intel = "arrowlake_skymont", .core = EFFICIENT },
	{ "arrowlake-h", NULL, .intel = "arrowlake_lioncove" },
	{ "arrowlake-h", NULL, .intel = "arrowlake_skymont", .core = EFFICIENT },
	{ "arrowlake-h", NULL, .intel = "arrowlake_crestmont", .core = PERFCTR_CORE_LOW_POWER },
	{ "knightslanding", "knightslanding", .intel = "knightslanding" },
	{ "knightsmill", "knightslanding", .intel = "knightslanding" },
	{ "pantherlake", NULL, .intel = "pantherlake_cougarcove" },
	{ "pantherlake", NULL, .intel = "pantherlake_darkmont", .core = EFFICIENT },
	{ "clearwaterforest", NULL, .intel = "clearwaterforest" },
	{ "novalake", NULL, .intel = "novalake_coyotecove" },
	{ "novalake", NULL, .intel = "novalake_arcticwolf", .core = EFFICIENT },
	{ "zen1", "amdzen1", .intel = NULL },
	{ "hygon", "amdzen1", .intel = NULL },
	{ "zen2", "amdzen2", .intel = NULL },
	{ "zen3", "amdzen3", .intel = NULL },
	{ "zen4", "amdzen4", .intel = NULL },
	{ "zen5", "amdzen5", .intel = NULL },
	{ "zen6", "amdzen6", .is_recent = true },
};

enum fault {
	OTHER_ENCODING,
	OTHER_EVENT_NUMBER,
	UNLISTED_EVENT,
	UNLISTED_UNIT_MASK,
};

static const char *const fault_names[] = {
	[OTHER_ENCODING] = "the list has another encoding",
	[OTHER_EVENT_NUMBER] = "the list has another event number",
	[UNLISTED_EVENT] = "the list lacks the event",
	[UNLISTED_UNIT_MASK] = "the list's unit masks don't make up ours",
};

/* Differences that are no fault of ours. `list` and `name` are matched as parts of the real ones. */
static const struct excuse {
	const char *list, *name;
	enum fault fault;
} excuses[] = {
	/* Intel's own, newer lists have our values. */
	{ "linux/lunarlake", "L3_MISS", OTHER_ENCODING },
	{ "linux/graniterapids", "LATE_SWPF", OTHER_ENCODING },

	/* The list has a threshold of 1, and the manual's least is 3. Ours is that of mem-loads. */
	{ "pantherlake_darkmont", "MEM_UOPS_RETIRED.LOAD_LATENCY", OTHER_ENCODING },

	/* Intel has one request bit for any request, where libpfm4 sets them all. */
	{ "ilvermont", "0.ANY_REQUEST.ANY_RESPONSE", OTHER_ENCODING },

	/* The fixed counter, which this list calls CPU_CLK_UNHALTED.REF. */
	{ "bonnell", "REF_TSC", OTHER_EVENT_NUMBER },

	/* Our tables' ALL sets the undefined bits too, as perf's generic and cache events do. */
	{ "amdzen", "HARDWARE_PREFETCH_DATA_CACHE_FILLS.ALL", OTHER_ENCODING },
	{ "amdzen", "HARDWARE_PREFETCH_DATA_CACHE_FILLS.ALL", UNLISTED_UNIT_MASK },
	{ "amdzen", "L2_ITLB_MISS.ALL", OTHER_ENCODING },
	{ "amdzen", "L2_ITLB_MISS.ALL", UNLISTED_UNIT_MASK },
	{ "amdzen5", "REQUESTS_TO_L2_GROUP1.ALL", OTHER_ENCODING },
	{ "amdzen5", "REQUESTS_TO_L2_GROUP1.ALL", UNLISTED_UNIT_MASK },
	{ "amdzen6", "REQUESTS_TO_L2_GROUP1.ALL", OTHER_ENCODING },
	{ "amdzen6", "REQUESTS_TO_L2_GROUP1.ALL", UNLISTED_UNIT_MASK },

	/* The list has the event as a whole, and libpfm4 has its parts. */
	{ "amdzen1", "L2_ITLB_MISS.IF", UNLISTED_UNIT_MASK },
	{ "amdzen1", "L2_PREFETCH_", UNLISTED_UNIT_MASK },
	{ "amdzen2", "L2_PREFETCH_", UNLISTED_UNIT_MASK },
	{ "amdzen3", "L2_PREFETCH_", UNLISTED_UNIT_MASK },
	{ "amdzen1", "UOPS_DISPATCHED_FROM_DECODER", UNLISTED_UNIT_MASK },

	/* This generation's list leaves these out, so it can neither confirm nor refute them. */
	{ "amdzen1", "DISPATCH_RESOURCE_STALL_CYCLES_1", UNLISTED_EVENT },
	{ "amdzen1", "PREFETCH_DATA_CACHE_FILLS", UNLISTED_EVENT },
	{ "amdzen1", "CONDITIONAL_BRANCH_INSTRUCTIONS_MISPREDICTED", UNLISTED_EVENT },
	{ "amdzen1", "SPEC_LOCK", UNLISTED_UNIT_MASK },
	{ "amdzen1", "LS_TO_L2_WBC_REQUESTS", UNLISTED_UNIT_MASK },
	{ "amdzen1", "TLB_PIPE", UNLISTED_UNIT_MASK },
	{ "amdzen2", "TLB_PIPE", UNLISTED_UNIT_MASK },
	{ "amdzen2", "DIRECTION_MISMATCH", UNLISTED_EVENT },
	{ "amdzen2", "STORE_COMMIT_CANCELS_2", UNLISTED_UNIT_MASK },
	{ "amdzen2", "TLB_FLUSHES", UNLISTED_UNIT_MASK },
	{ "amdzen3", "OPS_SOURCE_DISPATCHED_FROM_DECODER", UNLISTED_EVENT },
	{ "amdzen3", "DISP_RETIRE_MODE", UNLISTED_UNIT_MASK },
	{ "amdzen4", "DISPATCH_STALLS_2", UNLISTED_EVENT },
	{ "amdzen4", "RETIRED_MMX_FP_INSTRUCTIONS", UNLISTED_EVENT },
	{ "amdzen4", "IBS_COUNT_ROLLOVER", UNLISTED_UNIT_MASK },
};

/* The lists give the fixed counters' events codes that no general counter takes. */
static const struct {
	const char *name;
	enum perfctr_generic event;
} fixed_counters[] = {
	{ "INST_RETIRED.ANY", PERFCTR_INSTRUCTIONS },
	{ "CPU_CLK_UNHALTED.THREAD", PERFCTR_CYCLES },
	{ "CPU_CLK_UNHALTED.CORE", PERFCTR_CYCLES },
	{ "CPU_CLK_UNHALTED.REF_TSC", PERFCTR_REF_CYCLES },
};

struct listed_event {
	const char *name, *unit_mask; /* the event's name, and what follows its dot */
	struct perfctr_code code;
};

/* One model's list, from one source. */
struct comparison {
	const struct model *model;
	const char *list_name;
	struct core_pmu pmu;
	struct listed_event events[4096];
	unsigned int nr_events, nr_compared, nr_faults;
};

/* Of several values, the first. */
static __u64 number(json_object *event, const char *key)
{
	return strtoull(json_object_get_string(json_object_object_get(event, key)) ?: "", NULL, 0);
}

static struct perfctr_code listed_code(json_object *event)
{
	__u64 code = number(event, "EventCode"), umask = number(event, "UMask");

	return (struct perfctr_code){
		.config = (code & 0xff) | code >> 8 << 32 | (umask & 0xff) << 8 |
			  (umask >> 8 | number(event, "UMaskExt")) << 40 |
			  number(event, "EdgeDetect") << 18 | number(event, "AnyThread") << 21 |
			  number(event, "Invert") << 23 | number(event, "CounterMask") << 24 |
			  number(event, "Equal") << 36,
		.extra = number(event, "MSRValue"),
	};
}

static void add_listed_events(struct comparison *c, json_object *events)
{
	if (!json_object_is_type(events, json_type_array))
		return;
	for (size_t i = 0; i < json_object_array_length(events); i++) {
		json_object *event = json_object_array_get_idx(events, i);
		const char *name =
			json_object_get_string(json_object_object_get(event, "EventName"));
		const char *unit = json_object_get_string(json_object_object_get(event, "Unit"));
		char *dot;

		if (!name || (unit && strcmp(unit, pfc_core_pmu_name(c->model->core))))
			continue;
		if (c->nr_events == ARRAY_SIZE(c->events))
			ck_abort_msg("%s has too many events", c->list_name);
		dot = strchrnul(name, '.');
		c->events[c->nr_events++] = (struct listed_event){ strndup(name, dot - name),
								   dot + !!*dot,
								   listed_code(event) };
	}
}

static void read_lists(struct comparison *c, const char *pattern)
{
	glob_t files;

	ck_assert_msg(!glob(pattern, 0, NULL, &files), "there is no %s", pattern);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		json_object *root;

		if (strstr(files.gl_pathv[i], "/uncore-") || strstr(files.gl_pathv[i], "metric"))
			continue;
		root = json_object_from_file(files.gl_pathv[i]);
		ck_assert_msg(root, "%s", json_util_get_last_err());
		add_listed_events(c, json_object_object_get(root, "Events") ?: root);
	}
	ck_assert_uint_gt(c->nr_events, 30);
}

static void report(struct comparison *c, const char *name, struct perfctr_code ours,
		   enum fault fault)
{
	for (size_t i = 0; i < ARRAY_SIZE(excuses); i++)
		if (excuses[i].fault == fault && strstr(c->list_name, excuses[i].list) &&
		    strstr(name, excuses[i].name))
			return;
	c->nr_faults++;
	complain("%s on %s: %s: ours is %#llx %#llx, but %s", c->list_name, c->model->type, name,
		 ours.config, ours.extra, fault_names[fault]);
}

/* False if the parser refuses the name, or the module would refuse its encoding. */
static bool is_accepted(const struct comparison *c, const char *name, struct perfctr_code *code)
{
	struct perfctr_event event = {};
	struct parser parser = { .named_type = cpu_type_named(c->model->type),
				 .text = name,
				 .event = &event,
				 .only_cores = 1U << c->model->core };
	struct hw_event hw;

	if (pfc_vendor_find(&parser, span_of(name)))
		return false;
	*code = event.code[c->model->core];
	return !events_resolve(&c->pmu, PERFCTR_TYPE_RAW, code, false, &hw);
}

static void compare_spelling(struct comparison *c, const char *name, struct perfctr_code listed)
{
	struct perfctr_code ours;

	if (!is_accepted(c, name, &ours))
		return;
	c->nr_compared++;
	if (ours.config != listed.config || ours.extra != listed.extra)
		report(c, name, ours, OTHER_ENCODING);
}

/* An attribute sends the name to libpfm4, even if our own table has it. */
static void compare_listed_event(struct comparison *c, const struct listed_event *event)
{
	const char *name = format("%s%s%s", event->name, *event->unit_mask ? "." : "",
				  event->unit_mask);
	struct perfctr_code listed = event->code;

	for (size_t i = 0; i < ARRAY_SIZE(fixed_counters); i++) {
		if (!strcmp(name, fixed_counters[i].name)) {
			listed = (struct perfctr_code){ .config = fixed_counters[i].event };
			ck_assert(pfc_table_encode(c->pmu.table, PERFCTR_TYPE_GENERIC, &listed));
		}
	}
	compare_spelling(c, name, listed);
	compare_spelling(c, format("%s:u=1", name), listed);
	if (!strcmp(event->name, "OFFCORE_RESPONSE") && *event->unit_mask)
		compare_spelling(c, format("OFFCORE_RESPONSE_0.%s", event->unit_mask), listed);
	listed.config = (listed.config & ~SELECT_CMASK) | 7 << 24;
	compare_spelling(c, format("%s:c=7", name), listed);
}

static bool has_word(const char *words, const char *word)
{
	size_t length = strlen(word);

	for (const char *at = words; (at = strcasestr(at, word)); at++)
		if ((at == words || at[-1] == ' ') && (!at[length] || at[length] == ' '))
			return true;
	return false;
}

static bool is_amd_model(const struct model *model)
{
	return !model->intel;
}

/* The names that the list may have for one of our events, with spaces between them. */
static const char *listed_names(const struct comparison *c, const char *event)
{
	for (size_t i = 0; is_amd_model(c->model) && i < ARRAY_SIZE(amd_names); i++)
		if (!strcmp(event, amd_names[i].libpfm))
			return amd_names[i].listed;
	return event;
}

/*
 * Checks one of our names, which the list may not have. If the list has the event, we must use one of
 * its numbers for it. AMD's names all differ from the list's, so there the list must have the event,
 * and our unit mask must be made of the list's, and be the list's own if they share a name.
 */
static int compare_our_name(const struct symbol *symbol, void *context)
{
	struct comparison *c = context;
	const char *dot = strchrnul(symbol->name, '.');
	const char *names = listed_names(c,
					 format("%.*s", (int)(dot - symbol->name), symbol->name));
	bool has_event = false, has_number = false;
	struct perfctr_code ours;
	__u64 listed_bits = 0;

	if (!is_accepted(c, symbol->name, &ours))
		return 0;
	for (const struct listed_event *event = c->events; event < c->events + c->nr_events;
	     event++) {
		__u64 listed = event->code.config;

		if (!has_word(names, event->name))
			continue;
		has_event = true;
		if ((listed ^ ours.config) & EVENT_NUMBER)
			continue;
		has_number = true;
		if (!(listed & ~ours.config & SELECT_UMASK))
			listed_bits |= listed;
		if (is_amd_model(c->model) && *dot && !strcasecmp(dot + 1, event->unit_mask))
			compare_spelling(c, symbol->name, event->code);
	}

	if (has_event && !has_number)
		report(c, symbol->name, ours, OTHER_EVENT_NUMBER);
	else if (is_amd_model(c->model) && !has_event)
		report(c, symbol->name, ours, UNLISTED_EVENT);
	else if (is_amd_model(c->model) && ours.config & SELECT_UMASK & ~listed_bits)
		report(c, symbol->name, ours, UNLISTED_UNIT_MASK);
	c->nr_compared += has_event;
	return 0;
}

static bool model_agrees(const struct model *model, const char *list_name, const char *pattern)
{
	static struct comparison c;

	c.model = model;
	c.list_name = list_name;
	c.pmu = typical_pmu(model->type, model->core);
	if (model->pmu)
		setenv("LIBPFM_FORCE_PMU", model->pmu, 1);
	read_lists(&c, pattern);

	for (unsigned int i = 0; i < c.nr_events; i++)
		compare_listed_event(&c, &c.events[i]);
	pfc_vendor_each(cpu_type_named(model->type), compare_our_name, &c, NULL);
	if (c.nr_compared < 20)
		complain("%s: only %u names were compared", list_name, c.nr_compared);
	return c.nr_compared >= 20 && !c.nr_faults;
}

/* libpfm4 reads its environment once, so each model needs a process of its own. */
static void compare_in_child(const struct model *model, const char *list_name, const char *pattern)
{
	pid_t child = fork();

	if (!child)
		_exit(!model_agrees(model, list_name, pattern));
	if (wait_status(child))
		complain("%s on %s failed", list_name, model->type);
}

TEST(accepted_names_count_what_linuxs_lists_say, "")
{
	const char *root = getenv("LINUX_EVENT_LISTS");

	if (!root)
		skip("LINUX_EVENT_LISTS isn't set; tests/vendor-lists-check sets it");
	for (const struct model *model = models; model < models + ARRAY_SIZE(models); model++)
		if (model->linux_folder &&
		    (!model->is_recent ||
		     !access(format("%s/%s", root, model->linux_folder), F_OK)))
			compare_in_child(model, format("linux/%s", model->linux_folder),
					 format("%s/%s/*.json", root, model->linux_folder));
	assert_no_complaints();
}

TEST(accepted_names_count_what_intels_lists_say, "")
{
	const char *root = getenv("INTEL_PERFMON");

	if (!root)
		skip("INTEL_PERFMON doesn't name a copy of Intel's event lists");
	for (const struct model *model = models; model < models + ARRAY_SIZE(models); model++)
		if (model->intel)
			compare_in_child(model, format("intel/%s", model->intel),
					 format("%s/*/events/%s_core.json", root, model->intel));
	assert_no_complaints();
}
