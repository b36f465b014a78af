// SPDX-License-Identifier: GPL-2.0
/* CPU types, and the shape of every table. */
#include <string.h>

#include "table.h"
#include "table_walk.h"

#define MAX_CHAIN 16

/* Gives the table of each core type of each CPU type, and then NULL. */
static const struct event_table *next_table(unsigned int *cursor)
{
	const struct event_table *table = NULL;
	const struct cpu_type *type;

	while (!table && (type = cpu_type_at(*cursor / PERFCTR_MAX_CORE_TYPES)))
		table = type->tables[(*cursor)++ % PERFCTR_MAX_CORE_TYPES];
	return table;
}

static const char *type_of(enum cpu_vendor vendor, unsigned int family, unsigned int model,
			   unsigned int stepping)
{
	return cpu_type_find(
		       &(struct cpu_signature){ vendor, family, model, stepping, .mmx = true })
		->name;
}

TEST(no_chain_loops, "")
{
	const struct event_table *table;
	int tables = 0;

	for (unsigned int cursor = 0; (table = next_table(&cursor));) {
		const struct event_table *link = table;

		for (int i = 0; link && i < MAX_CHAIN; i++)
			link = event_table_parent(link);
		ck_assert_msg(!link, "the chain of %s doesn't end", event_table_name(table));
		tables++;
	}
	ck_assert_int_gt(tables, 50);
}

TEST(every_type_has_a_main_set_and_a_name_of_its_own_that_fits_the_abi, "")
{
	struct perfctr_info info;
	const struct event_table *table;
	const struct cpu_type *type;

	for (int i = 0; (type = cpu_type_at(i)); i++) {
		ck_assert_ptr_eq(cpu_type_named(type->name), type);
		ck_assert_ptr_nonnull(type->tables[PERFCTR_CORE_MAIN]);
		ck_assert_uint_lt(strlen(type->name), sizeof(info.cpu_type));
	}
	for (unsigned int cursor = 0; (table = next_table(&cursor));)
		ck_assert_uint_lt(strlen(event_table_name(table)), sizeof(info.core[0].table));
	ck_assert_ptr_null(cpu_type_named("skylak"));
	ck_assert_ptr_null(cpu_type_named("skylakee"));
}

TEST(no_set_repeats_an_event_or_hides_one_that_its_parent_lacks, "")
{
	const struct event_table *table;

	for (unsigned int cursor = 0; (table = next_table(&cursor));) {
		for (const struct event_entry *a = table->entries; a && a->key; a++) {
			if (!a->name && !event_table_entry(table->parent, (a->key >> 24) - 1,
							   a->key & 0xffffff))
				complain("%s hides %#x in vain", table->name, a->key);
			for (const struct event_entry *b = a + 1; b->key; b++)
				if (a->key == b->key)
					complain("%s has %#x twice", table->name, a->key);
		}
	}
	assert_no_complaints();
}

TEST(every_entry_can_be_placed_and_is_allowed_as_a_raw_event, "")
{
	struct table_event events[MAX_TABLE_EVENTS];
	const struct event_table *table;
	struct core_pmu pmu;

	for (unsigned int cursor = 0; (table = next_table(&cursor));) {
		event_table_typical_pmu(table, &pmu);
		for (unsigned int i = table_events(&pmu, events); i--;) {
			struct perfctr_code code = { events[i].hw.select, events[i].hw.extra };
			struct hw_usage usage = {};
			struct hw_place place;
			unsigned int failed;
			struct hw_event raw;

			if (events[i].reason ||
			    events_assign(&pmu, &events[i].hw, 1, &usage, &place, &failed) ||
			    events_resolve(&pmu, PERFCTR_TYPE_RAW, &code, false, &raw))
				complain("%s: %s", table->name, events[i].name);
		}
	}
	assert_no_complaints();
}

TEST(top_down_inputs_fit_together_and_are_those_of_the_formula, "")
{
	static const unsigned int needs[] = {
		[TOPDOWN_BUBBLES] = 0x0e,
		[TOPDOWN_SHARES] = 0x36,
		[TOPDOWN_DISPATCH] = 0x27,
	};
	struct table_event events[MAX_TABLE_EVENTS];
	const struct event_table *table;
	struct core_pmu pmu;

	for (unsigned int cursor = 0; (table = next_table(&cursor));) {
		const struct topdown_model *model = event_table_topdown(table);
		unsigned int offered = 0, nr = 0, failed;
		struct hw_usage usage = {};
		struct hw_place places[8];
		struct hw_event hw[8];

		event_table_typical_pmu(table, &pmu);
		for (unsigned int i = table_events(&pmu, events); i--;) {
			if (events[i].type == PERFCTR_TYPE_TOPDOWN) {
				offered |= 1U << events[i].config;
				hw[nr++] = events[i].hw;
			}
		}
		if (model && model->formula == TOPDOWN_BUBBLES)
			offered &= ~(1U << PERFCTR_TOPDOWN_SLOTS_ISSUED);
		if (offered != (model ? needs[model->formula] : 0))
			complain("%s offers %#x", table->name, offered);
		/* Silvermont and Xeon Phi have two counters for three inputs. */
		if (events_assign(&pmu, hw, nr, &usage, places, &failed) && (__u32)pmu.slots != 0x3)
			complain("%s: input %u doesn't fit", table->name, failed);
	}
	assert_no_complaints();
}

TEST(cpuid_selects_the_type, "")
{
	ck_assert_str_eq(type_of(VENDOR_INTEL, 6, 0x0f, 6), "core2");
	ck_assert_str_eq(type_of(VENDOR_INTEL, 6, 0x1a, 0), "nehalem");
	ck_assert_str_eq(type_of(VENDOR_INTEL, 6, 0x1c, 0), "bonnell");
	ck_assert_str_eq(type_of(VENDOR_INTEL, 6, 0x3f, 0), "haswell");
	ck_assert_str_eq(type_of(VENDOR_INTEL, 6, 0x55, 4), "skylake-server");
	ck_assert_str_eq(type_of(VENDOR_INTEL, 6, 0xa6, 0), "skylake");
	ck_assert_str_eq(type_of(VENDOR_INTEL, 6, 0xbf, 0), "raptorlake");
	ck_assert_str_eq(type_of(VENDOR_INTEL, 6, 0xc6, 0), "arrowlake");
	ck_assert_str_eq(type_of(VENDOR_AMD, 0xf, 0x04, 0), "k8-revb");
	ck_assert_str_eq(type_of(VENDOR_AMD, 0xf, 0x05, 1), "k8-revb");
	ck_assert_str_eq(type_of(VENDOR_AMD, 0xf, 0x05, 8), "k8");
	ck_assert_str_eq(type_of(VENDOR_AMD, 0xf, 0x21, 0), "k8");
	ck_assert_str_eq(type_of(VENDOR_AMD, 0x15, 0x02, 0), "fam15h");
	ck_assert_str_eq(type_of(VENDOR_AMD, 0x17, 0x00, 0), "zen1");
	ck_assert_str_eq(type_of(VENDOR_AMD, 0x17, 0x31, 0), "zen2");
	ck_assert_str_eq(type_of(VENDOR_AMD, 0x19, 0x21, 0), "zen3");
	ck_assert_str_eq(type_of(VENDOR_AMD, 0x19, 0x11, 0), "zen4");
	ck_assert_str_eq(type_of(VENDOR_AMD, 0x1a, 0x44, 0), "zen5");
	ck_assert_str_eq(type_of(VENDOR_HYGON, 0x18, 0x01, 0), "hygon");
}

static const struct {
	struct cpu_signature signature;
	const char *type, *parent; /* of its main table */
} models[] = {
	{ { VENDOR_INTEL, 5, 2, .mmx = false }, "p5", NULL },
	{ { VENDOR_INTEL, 5, 4, .mmx = true }, "p5mmx", "p5" },
	{ { VENDOR_CYRIX, 6, 0, .stepping = 1 }, "mii", "p5" },
	{ { VENDOR_CENTAUR, 5, 4, .stepping = 1 }, "winchip", NULL },
	{ { VENDOR_CENTAUR, 5, 9, .stepping = 0 }, "winchip2", NULL },
	{ { VENDOR_CENTAUR, 6, 9, .stepping = 8 }, "c3", NULL },
	{ { VENDOR_INTEL, 6, 1, .stepping = 7 }, "ppro", NULL },
	{ { VENDOR_INTEL, 6, 6, .stepping = 0 }, "pentium2", "ppro" },
	{ { VENDOR_INTEL, 6, 0xa, .stepping = 0 }, "pentium3", "pentium2" },
	{ { VENDOR_INTEL, 6, 0xd, .stepping = 8 }, "pentiumm", "pentium3" },
	{ { VENDOR_INTEL, 6, 0xe, .stepping = 8 }, "coreduo", "intel-architectural" },
	{ { VENDOR_INTEL, 0xf, 0, .stepping = 7 }, "pentium4", NULL },
	{ { VENDOR_INTEL, 0xf, 2, .stepping = 9 }, "pentium4-northwood", "netburst" },
	{ { VENDOR_INTEL, 0xf, 6, .stepping = 2 }, "pentium4-prescott", "northwood" },
	{ { VENDOR_AMD, 6, 8, .stepping = 1 }, "k7", "amd-common" },
	{ { VENDOR_CENTAUR, 6, 0xf, .stepping = 2 }, "centaur-unlisted", NULL },
	{ { VENDOR_CENTAUR, 6, 0xf, .stepping = 0xe }, "zhaoxin-c", NULL },
	{ { VENDOR_CENTAUR, 7, 0x3b, .stepping = 0 }, "zhaoxin-e", "zhaoxin-common" },
	{ { VENDOR_CENTAUR, 7, 0x5b, .stepping = 0 }, "zhaoxin-unlisted", "zhaoxin-c" },
	{ { VENDOR_INTEL, 6, 0x66, .stepping = 3 }, "cannonlake", "intel-architectural" },
	{ { VENDOR_INTEL, 6, 0x8a, .hybrid = true }, "lakefield", "skylake" },
	{ { VENDOR_INTEL, 6, 0x85, .stepping = 0 }, "knightsmill", "silvermont" },
	{ { VENDOR_INTEL, 6, 0xd7, .stepping = 0 }, "bartlettlake", "intel-architectural" },
	{ { VENDOR_INTEL, 6, 0xcc, .hybrid = true }, "pantherlake", "lioncove-lunarlake" },
	{ { VENDOR_INTEL, 6, 0xd5, .hybrid = true }, "wildcatlake", "lioncove-lunarlake" },
	{ { VENDOR_INTEL, 6, 0xdd, .stepping = 0 }, "clearwaterforest", "darkmont" },
	{ { VENDOR_INTEL, 18, 3, .hybrid = true }, "novalake", "panthercove" },
	{ { VENDOR_INTEL, 19, 1, .stepping = 0 }, "diamondrapids", "lioncove" },
	{ { VENDOR_AMD, 0x1a, 0x50, .stepping = 0 }, "zen6", "zen5" },
};

TEST(cpuid_selects_the_oldest_and_the_newest_types_and_their_tables, "")
{
	for (size_t i = 0; i < ARRAY_SIZE(models); i++) {
		const struct cpu_type *type = cpu_type_find(&models[i].signature);
		const struct event_table *parent = event_table_parent(type->tables[0]);

		ck_assert_str_eq(type->name, models[i].type);
		ck_assert_pstr_eq(parent ? event_table_name(parent) : NULL, models[i].parent);
	}
}

TEST(an_unlisted_model_borrows_no_table, "")
{
	struct cpu_signature hybrid = { VENDOR_INTEL, 6, 0xfe, .hybrid = true };
	struct table_event events[MAX_TABLE_EVENTS];
	struct core_pmu intel = typical_pmu("intel-unlisted", PERFCTR_CORE_MAIN);
	struct core_pmu zen = typical_pmu("zen-unlisted", PERFCTR_CORE_MAIN);

	ck_assert_str_eq(type_of(VENDOR_INTEL, 6, 0xfe, 0), "intel-unlisted");
	ck_assert_str_eq(type_of(VENDOR_INTEL, 19, 0x55, 0), "intel-unlisted");
	ck_assert_str_eq(cpu_type_find(&hybrid)->name, "intel-unlisted-hybrid");
	ck_assert_str_eq(type_of(VENDOR_AMD, 0x1a, 0xf0, 0), "zen-unlisted");
	ck_assert_str_eq(type_of(VENDOR_AMD, 0x1b, 0x00, 0), "zen-unlisted");
	ck_assert_str_eq(type_of(VENDOR_AMD, 0x13, 0x00, 0), "amd-unlisted");
	ck_assert_uint_eq(table_events(&intel, events), 8);
	ck_assert_uint_eq(table_events(&zen, events), 4);
}

TEST(other_families_get_the_generic_table, "")
{
	struct cpu_signature k6 = { VENDOR_AMD, 5, .model = 8 };
	struct cpu_signature quark = { VENDOR_INTEL, 5, .model = 9 };
	struct core_pmu pmu = typical_pmu("generic", PERFCTR_CORE_MAIN);
	struct table_event events[MAX_TABLE_EVENTS];

	ck_assert(cpu_type_find(&k6)->undriven);
	ck_assert(cpu_type_find(&quark)->undriven);
	ck_assert_ptr_eq(cpu_type_find(&k6)->tables[0], pmu.table);
	ck_assert_str_eq(type_of(VENDOR_OTHER, 7, 0x1b, 0), "generic");
	ck_assert_ptr_eq(cpu_type_generic()->tables[0], pmu.table);
	ck_assert_uint_eq(table_events(&pmu, events), 0);
}

TEST(leaf_1a_selects_the_core_type, "")
{
	const struct cpu_type *meteorlake = cpu_type_named("meteorlake");
	const struct cpu_type *arrowlake = cpu_type_named("arrowlake-h");

	ck_assert_int_eq(cpu_type_core(meteorlake, 0x40000002), PERFCTR_CORE_MAIN);
	ck_assert_int_eq(cpu_type_core(meteorlake, 0), PERFCTR_CORE_MAIN);
	ck_assert_int_eq(cpu_type_core(meteorlake, 0x20000002), PERFCTR_CORE_EFFICIENT);
	ck_assert_int_eq(cpu_type_core(arrowlake, 0x20000003), PERFCTR_CORE_EFFICIENT);
	ck_assert_int_eq(cpu_type_core(arrowlake, 0x20000002), PERFCTR_CORE_LOW_POWER);
	ck_assert_int_eq(cpu_type_core(cpu_type_named("alderlake-n"), 0x20000001),
			 PERFCTR_CORE_MAIN);
}
