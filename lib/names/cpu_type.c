// SPDX-License-Identifier: LGPL-2.1-or-later
/* CPU types and their tables, by name or by this machine's CPUID. */
#include <cpuid.h>
#include <errno.h>
#include <string.h>

#include "cpu_type.h"
#include "error.h"
#include "nearest.h"

#define SPACES " \t\r\n"
#define LEAF_7_EDX_HYBRID (1U << 15)

static enum cpu_vendor vendor_named(const char *name)
{
	static const struct {
		const char *name;
		enum cpu_vendor vendor;
	} vendors[] = {
		{ "GenuineIntel", VENDOR_INTEL },   { "AuthenticAMD", VENDOR_AMD },
		{ "HygonGenuine", VENDOR_HYGON },   { "CyrixInstead", VENDOR_CYRIX },
		{ "CentaurHauls", VENDOR_CENTAUR }, { "  Shanghai  ", VENDOR_CENTAUR },
	};

	for (size_t i = 0; i < ARRAY_SIZE(vendors); i++)
		if (!strcmp(name, vendors[i].name))
			return vendors[i].vendor;
	return VENDOR_OTHER;
}

static struct cpu_signature read_signature(void)
{
	struct cpu_signature signature = {};
	unsigned int eax, ebx, ecx, edx, last_leaf, base_family, name[4] = {};

	__cpuid(0, last_leaf, name[0], name[2], name[1]);
	signature.vendor = vendor_named((const char *)name);

	__cpuid(1, eax, ebx, ecx, edx);
	base_family = eax >> 8 & 0xf;
	signature.family = base_family + (base_family == 0xf ? eax >> 20 & 0xff : 0);
	signature.model = (eax >> 4 & 0xf) | (base_family >= 6 ? eax >> 12 & 0xf0 : 0);
	signature.stepping = eax & 0xf;
	signature.mmx = edx & bit_MMX;
	if (last_leaf >= 7) {
		__cpuid_count(7, 0, eax, ebx, ecx, edx);
		signature.hybrid = edx & LEAF_7_EDX_HYBRID;
	}
	return signature;
}

/*
 * The answer is remembered, since CPUID is slow under a hypervisor. No lock is needed: threads that
 * race all store the same pointer to const data.
 */
static const struct cpu_type *this_cpu_type(void)
{
	static const struct cpu_type *known;
	const struct cpu_type *type = __atomic_load_n(&known, __ATOMIC_RELAXED);

	if (!type) {
		struct cpu_signature signature = read_signature();

		type = cpu_type_find(&signature);
		__atomic_store_n(&known, type, __ATOMIC_RELAXED);
	}
	return type;
}

void pfc_cpu_model(unsigned int *model, unsigned int *stepping)
{
	/* Remembered as in this_cpu_type(). It is stored plus 1, so that 0 means not yet known. */
	static unsigned int known;
	unsigned int both = __atomic_load_n(&known, __ATOMIC_RELAXED);

	if (!both) {
		struct cpu_signature signature = read_signature();

		both = (signature.model << 4 | signature.stepping) + 1;
		__atomic_store_n(&known, both, __ATOMIC_RELAXED);
	}
	*model = (both - 1) >> 4;
	*stepping = (both - 1) & 0xf;
}

static const struct {
	struct span alias;
	const char *type;
} aliases[] = {
	{ SPAN("netburst"), "pentium4" },
	{ SPAN("nocona"), "pentium4-prescott" },
};

const struct cpu_type *pfc_cpu_type(const char *name, struct perfctr_error *error)
{
	const struct cpu_type *type;
	struct nearest nearest;
	struct span typed;

	if (!name)
		return this_cpu_type();

	typed.text = name + strspn(name, SPACES);
	typed.length = strnlen(typed.text, MAX_EVENT_TEXT);
	while (typed.length && strchr(SPACES, typed.text[typed.length - 1]))
		typed.length--;
	for (unsigned int i = 0; (type = cpu_type_at(i)); i++)
		if (span_is(typed, span_of(type->name)))
			return type;
	for (size_t i = 0; i < ARRAY_SIZE(aliases); i++)
		if (span_is(typed, aliases[i].alias))
			return cpu_type_named(aliases[i].type);

	pfc_nearest_init(&nearest, typed);
	for (unsigned int i = 0; (type = cpu_type_at(i)); i++)
		pfc_nearest_consider(&nearest, type->name);
	if (*nearest.name)
		pfc_fail(error, ENOENT, "unknown CPU type '%.*s': did you mean '%s'?",
			 SPAN_ARGS(typed), nearest.name);
	else
		pfc_fail(error, ENOENT,
			 "unknown CPU type '%.*s': 'perfctr list --types' shows the types",
			 SPAN_ARGS(typed));
	return NULL;
}

__u32 pfc_cpu_cores(const struct cpu_type *type)
{
	__u32 cores = 0;

	for (unsigned int core = 0; core < PERFCTR_MAX_CORE_TYPES; core++)
		if (type->tables[core])
			cores |= 1U << core;
	return cores;
}

const char *pfc_core_pmu_name(enum perfctr_core_type core)
{
	static const char *const names[PERFCTR_MAX_CORE_TYPES] = {
		[PERFCTR_CORE_MAIN] = "cpu_core",
		[PERFCTR_CORE_EFFICIENT] = "cpu_atom",
		[PERFCTR_CORE_LOW_POWER] = "cpu_lowpower",
	};

	return names[core];
}

bool pfc_table_encode(const struct event_table *table, __u32 type, struct perfctr_code *code)
{
	struct core_pmu pmu;
	struct hw_event hw;

	event_table_typical_pmu(table, &pmu);
	if (events_resolve(&pmu, type, code, false, &hw))
		return false;
	*code = (struct perfctr_code){ hw.select, hw.extra };
	return true;
}

const char *perfctr_cpu_type_name(unsigned int index)
{
	const struct cpu_type *type = cpu_type_at(index);

	return type ? type->name : NULL;
}

const char *perfctr_find_cpu_type(const char *cpu_type, struct perfctr_error *error)
{
	const struct cpu_type *type = pfc_cpu_type(cpu_type, error);

	return type ? type->name : NULL;
}

const char *perfctr_cpu_type_of(const char *vendor, unsigned int family, unsigned int model,
				unsigned int stepping)
{
	/* MMX only tells Pentiums apart, where models 4 and 8 have it. */
	struct cpu_signature signature = { vendor_named(vendor), family, model, stepping,
					   .mmx = model == 4 || model == 8 };
	const struct cpu_type *type = cpu_type_find(&signature);

	if (type == cpu_type_generic() || type->undriven || strstr(type->name, "-unlisted"))
		return NULL;
	return type->name;
}

const char *perfctr_event_table(const char *cpu_type, enum perfctr_core_type core,
				unsigned int depth)
{
	const struct cpu_type *type = pfc_cpu_type(cpu_type, NULL);
	const struct event_table *table;

	if (!type || (unsigned int)core >= PERFCTR_MAX_CORE_TYPES)
		return NULL;
	for (table = type->tables[core]; table && depth; depth--)
		table = event_table_parent(table);
	return table ? event_table_name(table) : NULL;
}
