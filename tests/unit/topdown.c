// SPDX-License-Identifier: GPL-2.0
/* Top-down level 1: the lists of events and the arithmetic. */
#include "catalog.h"
#include "parsing.h"

/* The counts are by enum perfctr_topdown, so the order of the CPU's list is under test too. */
static struct perfctr_fractions fractions_of(const char *cpu_type, __u64 cycles,
					     const __u64 *inputs)
{
	struct perfctr_events *events = parse_with(perfctr_topdown_events(cpu_type, NULL), cpu_type,
						   0);
	struct perfctr_fractions fractions;
	__u64 counts[PERFCTR_MAX_EVENTS];

	for (unsigned int i = 0; i < events->nr; i++) {
		const struct perfctr_event *event = &events->event[i];

		counts[i] = event->type == PERFCTR_TYPE_TOPDOWN ? inputs[event->code[0].config] :
								  cycles;
	}
	ck_assert_int_eq(perfctr_topdown_fractions(cpu_type, counts, &fractions), 0);
	return fractions;
}

static void assert_fractions(struct perfctr_fractions found, double retiring, double speculation,
			     double frontend, double backend)
{
	ck_assert_double_eq_tol(found.retiring, retiring, 1e-9);
	ck_assert_double_eq_tol(found.bad_speculation, speculation, 1e-9);
	ck_assert_double_eq_tol(found.frontend_bound, frontend, 1e-9);
	ck_assert_double_eq_tol(found.backend_bound, backend, 1e-9);
}

/* Issued, retired, fetch bubbles, recovery, bad speculation, back end. */
#define INPUTS(...) ((const __u64[]){ __VA_ARGS__ })

TEST(skylake_divides_four_slots_a_cycle, "")
{
	assert_fractions(fractions_of("skylake", 250, INPUTS(500, 400, 200, 10, 0, 0)), .4, .14, .2,
			 .26);
}

TEST(silvermont_scales_cycles_to_slots, "")
{
	assert_fractions(fractions_of("silvermont", 50, INPUTS(0, 40, 15, 5, 0, 0)), .4, .1, .3,
			 .2);
}

TEST(models_that_count_slots_divide_by_their_sum, "")
{
	assert_fractions(fractions_of("tremont", 0, INPUTS(0, 40, 30, 0, 10, 20)), .4, .1, .3, .2);
	assert_fractions(fractions_of("alderlake", 0, INPUTS(0, 4, 3, 0, 1, 2)), .4, .1, .3, .2);
	assert_fractions(fractions_of("zen4", 0, INPUTS(50, 40, 30, 0, 0, 20)), .4, .1, .3, .2);
}

TEST(counts_that_disagree_give_no_negative_share, "")
{
	assert_fractions(fractions_of("skylake", 100, INPUTS(390, 400, 100, 0, 0, 0)), .8, 0, .2,
			 0);
}

TEST(no_counts_give_no_fractions, "")
{
	struct perfctr_fractions fractions;

	ck_assert_int_eq(perfctr_topdown_fractions("skylake", INPUTS(0, 0, 0, 0, 0, 0), &fractions),
			 -ENODATA);
}

TEST(a_model_without_the_events_says_so, "")
{
	struct perfctr_fractions fractions;
	struct perfctr_error error;

	ck_assert_ptr_null(perfctr_topdown_events("k8", &error));
	ck_assert_int_eq(error.code, EOPNOTSUPP);
	assert_contains(error.message, "CPU type k8 has no top-down level 1");
	ck_assert_int_eq(perfctr_topdown_fractions("k8", INPUTS(1), &fractions), -EOPNOTSUPP);
	ck_assert_int_eq(perfctr_topdown_fractions("k99", INPUTS(1), &fractions), -ENOENT);
}

static int refuse_unsupported(const struct perfctr_entry *entry, void *cpu_type)
{
	ck_assert_msg(!entry->reason, "%s lacks %s", (char *)cpu_type, entry->name);
	return 0;
}

TEST(every_table_with_a_formula_has_a_list_that_it_supports, "")
{
	const struct cpu_type *type;
	unsigned int checked = 0;

	for (unsigned int i = 0; (type = cpu_type_at(i)); i++) {
		const char *events = perfctr_topdown_events(type->name, NULL);

		if (!type->tables[PERFCTR_CORE_EFFICIENT])
			ck_assert_msg(!events ==
					      !event_table_topdown(type->tables[PERFCTR_CORE_MAIN]),
				      "%s has a formula and no list", type->name);
		if (!events)
			continue;
		ck_assert_int_eq(perfctr_list(events, type->name, refuse_unsupported,
					      (void *)type->name, NULL),
				 0);
		checked++;
	}
	ck_assert_uint_ge(checked, 8);
}
