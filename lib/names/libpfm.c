// SPDX-License-Identifier: LGPL-2.1-or-later
/* All that we ask of libpfm4, which is started when a name first needs it. */
#include <errno.h>

#include "libpfm.h"

#ifdef HAVE_LIBPFM

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <perfmon/pfmlib.h>

#include "error.h"
#include "select_word.h"
#include "vendor_name.h"

#define MAX_CODES 8

/*
 * The PMUs of libpfm4 that we take names from, each with the CPUID of one CPU that has it. Add a PMU
 * to tests/unit/vendor_lists.c before adding it here, since libpfm4's encodings can be wrong.
 */
struct known_pmu {
	const char *name;
	struct cpu_signature signature;
	enum perfctr_core_type core;
};

/* clang-format off */
#define INTEL(number) .signature = { .vendor = VENDOR_INTEL, .family = 6, .model = (number) }
#define AMD(in_family, number) \
	.signature = { .vendor = VENDOR_AMD, .family = (in_family), .model = (number) }
#define ALDER_LAKE \
	.signature = { .vendor = VENDOR_INTEL, .family = 6, .model = 0x97, .hybrid = true }
/* clang-format on */

static const struct known_pmu known_pmus[] = {
	{ "ppro", INTEL(0x01) },
	{ "pii", INTEL(0x03) },
	{ "p6", INTEL(0x07) },
	{ "pm", INTEL(0x09) },
	{ "coreduo", INTEL(0x0e) },
	{ "core", INTEL(0x0f) },
	{ "nhm", INTEL(0x1a) },
	{ "nhm_ex", INTEL(0x2e) },
	{ "wsm", INTEL(0x25) },
	{ "wsm_dp", INTEL(0x2c) },
	{ "snb", INTEL(0x2a) },
	{ "snb_ep", INTEL(0x2d) },
	{ "ivb", INTEL(0x3a) },
	{ "ivb_ep", INTEL(0x3e) },
	{ "hsw", INTEL(0x3c) },
	{ "hsw_ep", INTEL(0x3f) },
	{ "bdw", INTEL(0x3d) },
	{ "bdw_ep", INTEL(0x4f) },
	{ "skl", INTEL(0x5e) },
	{ "skx", INTEL(0x55) },
	{ "clx", INTEL(0x55) },
	{ "icl", INTEL(0x7e) },
	{ "icx", INTEL(0x6a) },
	{ "spr", INTEL(0x8f) },
	{ "emr", INTEL(0xcf) },
	{ "gnr", INTEL(0xad) },
	{ "atom", INTEL(0x1c) },
	{ "slm", INTEL(0x37) },
	{ "glm", INTEL(0x5c) },
	{ "tmt", INTEL(0x86) },
	{ "knl", INTEL(0x57) },
	{ "knm", INTEL(0x85) },
	{ "adl_glc", ALDER_LAKE },
	{ "adl_grt", ALDER_LAKE, PERFCTR_CORE_EFFICIENT },
	{ "amd64_k7", AMD(0x6, 0x08) },
	{ "amd64_k8_revb", AMD(0xf, 0x05) },
	{ "amd64_k8_revc", AMD(0xf, 0x0c) },
	{ "amd64_k8_revd", AMD(0xf, 0x1f) },
	{ "amd64_k8_reve", AMD(0xf, 0x2f) },
	{ "amd64_k8_revf", AMD(0xf, 0x4f) },
	{ "amd64_k8_revg", AMD(0xf, 0x6f) },
	{ "amd64_fam10h_barcelona", AMD(0x10, 0x02) },
	{ "amd64_fam10h_shanghai", AMD(0x10, 0x04) },
	{ "amd64_fam10h_istanbul", AMD(0x10, 0x08) },
	{ "amd64_fam11h_turion", AMD(0x11, 0x03) },
	{ "amd64_fam12h_llano", AMD(0x12, 0x01) },
	{ "amd64_fam14h_bobcat", AMD(0x14, 0x01) },
	{ "amd64_fam15h_interlagos", AMD(0x15, 0x01) },
	{ "amd64_fam16h", AMD(0x16, 0x00) },
	{ "amd64_fam17h_zen1", AMD(0x17, 0x01) },
	{ "amd64_fam17h_zen2", AMD(0x17, 0x31) },
	{ "amd64_fam19h_zen3", AMD(0x19, 0x01) },
	{ "amd64_fam19h_zen4", AMD(0x19, 0x11) },
	{ "amd64_fam1ah_zen5", AMD(0x1a, 0x02) },
};

/* What libpfm4 says of each known PMU, written once. The name is NULL if it lacks the PMU. */
static pfm_pmu_info_t known_infos[ARRAY_SIZE(known_pmus)];
static pthread_once_t started = PTHREAD_ONCE_INIT;

/*
 * libpfm4 encodes for CPUs other than this machine's only if LIBPFM_ENCODE_INACTIVE is set when it
 * starts. setenv() could free the environment under another thread's getenv(). So a longer copy
 * replaces the environment during the call, and is never freed.
 */
static int initialize_for_every_cpu(void)
{
	static char **volatile longer;
	char **original = environ;
	size_t count = 0;
	int err;

	while (original && original[count])
		count++;
	longer = calloc(count + 2, sizeof(*longer));
	if (!longer)
		return PFM_ERR_NOMEM;
	for (size_t i = 0; i < count; i++)
		longer[i] = original[i];
	longer[count] = (char *)"LIBPFM_ENCODE_INACTIVE=1";
	environ = longer;
	err = pfm_initialize();
	if (environ == longer)
		environ = original;
	return err;
}

static void start_libpfm(void)
{
	if (initialize_for_every_cpu())
		return;
	/*
	 * pfm_for_all_pmus() would stop at the last PMU of the headers that we were built with. The
	 * library at hand may have more; it answers PFM_ERR_INVAL past its own last one.
	 */
	for (int pmu = PFM_PMU_NONE + 1;; pmu++) {
		pfm_pmu_info_t info = { .size = sizeof(info) };
		int err = pfm_get_pmu_info(pmu, &info);

		if (err && err != PFM_ERR_NOTSUPP)
			return;
		for (size_t i = 0; !err && i < ARRAY_SIZE(known_pmus); i++)
			if (!strcmp(info.name, known_pmus[i].name))
				known_infos[i] = info;
	}
}

/*
 * libpfm4 may have several PMUs for one of our CPU types, or none. The best is the one that it found
 * in this machine, then the type's first, then that of another type with the same table.
 */
static const pfm_pmu_info_t *find_pmu(const struct cpu_type *type, unsigned int core)
{
	const pfm_pmu_info_t *same_type = NULL, *same_table = NULL;
	struct core_pmu typical;

	event_table_typical_pmu(type->tables[core], &typical);
	if (!typical.slots)
		return NULL;
	pthread_once(&started, start_libpfm);

	for (size_t i = 0; i < ARRAY_SIZE(known_pmus); i++) {
		const struct known_pmu *known = &known_pmus[i];
		const struct cpu_type *its_type = cpu_type_find(&known->signature);
		const pfm_pmu_info_t *info = &known_infos[i];

		if (!info->name || its_type->tables[known->core] != type->tables[core])
			continue;
		if (its_type == type && info->is_present)
			return info;
		if (its_type == type)
			same_type = same_type ?: info;
		same_table = same_table ?: info;
	}
	return same_type ?: same_table;
}

static int encode_text(const char *text, struct perfctr_code *code)
{
	uint64_t codes[MAX_CODES] = {};
	pfm_pmu_encode_arg_t arg = { .codes = codes, .count = MAX_CODES, .size = sizeof(arg) };
	int err = pfm_get_os_event_encoding(text, PFM_PLM0 | PFM_PLM3, PFM_OS_NONE, &arg);

	if (err)
		return err;
	/* AMD's IBS is listed among the events, but its word is for another register. */
	if (!(codes[0] & SELECT_ENABLE) || arg.count > 2)
		return PFM_ERR_NOTSUPP;
	if (!(codes[0] & (SELECT_USER | SELECT_KERNEL)))
		return PFM_ERR_ATTR_VAL;
	*code = (struct perfctr_code){ codes[0], codes[1] };
	return PFM_SUCCESS;
}

/* Intel writes OCR.DEMAND_RFO.L3_MISS where libpfm4 has OCR.DEMAND_RFO_L3_MISS. */
static bool join_unit_masks(char *name)
{
	char *first = strpbrk(name, PART_SEPARATORS);
	char *second = first ? strpbrk(first + 1, PART_SEPARATORS) : NULL;

	if (second)
		*second = '_';
	return second;
}

int pfc_libpfm_encode(const struct cpu_type *type, unsigned int core, struct span name,
		      struct perfctr_code *code, const char **problem)
{
	const pfm_pmu_info_t *pmu = find_pmu(type, core);
	char text[MAX_EVENT_TEXT + 64];
	struct span prefix;
	int err;

	if (!pmu)
		return -ENOENT;
	prefix = (struct span){ text, snprintf(text, sizeof(text), "%s::", pmu->name) };
	if (span_starts(name, prefix))
		name = span_from(name, prefix.length);
	snprintf(text + prefix.length, sizeof(text) - prefix.length, "%.*s", SPAN_ARGS(name));

	do {
		err = encode_text(text, code);
	} while (err == PFM_ERR_ATTR && join_unit_masks(text + prefix.length));
	if (err == PFM_ERR_NOTFOUND || err == PFM_ERR_ATTR || err == PFM_ERR_INVAL)
		return -ENOENT;
	if (err)
		*problem = pfm_strerror(err);
	return err ? -EINVAL : 0;
}

struct unit_mask_search {
	struct span event, unit_mask;
};

static int is_wanted_unit_mask(const struct symbol *symbol, void *context)
{
	const struct unit_mask_search *search = context;
	struct span rest = span_of(symbol->name);

	return pfc_vendor_names_equal(span_take(&rest, "."), search->event) &&
	       pfc_vendor_names_equal(rest, search->unit_mask);
}

bool pfc_libpfm_has_unit_mask(const struct cpu_type *type, unsigned int core, struct span event,
			      struct span unit_mask)
{
	struct unit_mask_search search = { event, unit_mask };

	return pfc_libpfm_each(type, core, is_wanted_unit_mask, &search);
}

static int visit_event(const pfm_event_info_t *event, symbol_visitor visit, void *context)
{
	char name[MAX_EVENT_TEXT + 1];
	struct symbol symbol = { .name = event->name, .description = event->desc };
	int stop = visit(&symbol, context);

	symbol.name = name;
	for (int i = 0; i < event->nattrs && !stop; i++) {
		pfm_event_attr_info_t attr = { .size = sizeof(attr) };

		if (pfm_get_event_attr_info(event->idx, i, PFM_OS_NONE, &attr) ||
		    attr.type != PFM_ATTR_UMASK)
			continue;
		snprintf(name, sizeof(name), "%s.%s", event->name, attr.name);
		symbol.description = attr.desc;
		stop = visit(&symbol, context);
	}
	return stop;
}

int pfc_libpfm_each(const struct cpu_type *type, unsigned int core, symbol_visitor visit,
		    void *context)
{
	const pfm_pmu_info_t *pmu = find_pmu(type, core);
	int stop = 0;

	for (int i = pmu ? pmu->first_event : -1; i != -1 && !stop; i = pfm_get_event_next(i)) {
		pfm_event_info_t event = { .size = sizeof(event) };

		if (!pfm_get_event_info(i, PFM_OS_NONE, &event))
			stop = visit_event(&event, visit, context);
	}
	return stop;
}

#else

#define UNUSED __attribute__((unused))

int pfc_libpfm_encode(UNUSED const struct cpu_type *type, UNUSED unsigned int core,
		      UNUSED struct span name, UNUSED struct perfctr_code *code,
		      UNUSED const char **problem)
{
	return -ENOENT;
}

bool pfc_libpfm_has_unit_mask(UNUSED const struct cpu_type *type, UNUSED unsigned int core,
			      UNUSED struct span event, UNUSED struct span unit_mask)
{
	return false;
}

int pfc_libpfm_each(UNUSED const struct cpu_type *type, UNUSED unsigned int core,
		    UNUSED symbol_visitor visit, UNUSED void *context)
{
	return 0;
}

#endif
