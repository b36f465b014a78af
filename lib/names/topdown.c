// SPDX-License-Identifier: LGPL-2.1-or-later
/* Top-down level 1: which events a CPU needs, and the arithmetic of the tables' formulas. */
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "cpu_type.h"
#include "error.h"

/* A formula's inputs are numbered as in enum perfctr_topdown, with cycles after the last. */
#define INPUT_CYCLES (PERFCTR_TOPDOWN_BACKEND_BOUND + 1)
#define NR_INPUTS (INPUT_CYCLES + 1)

#define ISSUED (1U << PERFCTR_TOPDOWN_SLOTS_ISSUED)
#define RETIRED (1U << PERFCTR_TOPDOWN_SLOTS_RETIRED)
#define FETCH (1U << PERFCTR_TOPDOWN_FETCH_BUBBLES)
#define RECOVERY (1U << PERFCTR_TOPDOWN_RECOVERY_BUBBLES)
#define SPECULATION (1U << PERFCTR_TOPDOWN_BAD_SPECULATION)
#define BACKEND (1U << PERFCTR_TOPDOWN_BACKEND_BOUND)
#define CYCLES (1U << INPUT_CYCLES)

static const unsigned int formula_inputs[] = {
	[TOPDOWN_BUBBLES] = ISSUED | RETIRED | FETCH | RECOVERY | CYCLES,
	[TOPDOWN_SHARES] = RETIRED | FETCH | SPECULATION | BACKEND,
	[TOPDOWN_DISPATCH] = ISSUED | RETIRED | FETCH | BACKEND,
};

/*
 * The list of events for each set of inputs, in the order of the inputs' numbers. It is one group,
 * so that all the counts cover the same time.
 */
static const struct recipe {
	unsigned int inputs;
	const char *events;
} recipes[] = {
	{ ISSUED | RETIRED | FETCH | RECOVERY | CYCLES,
	  "{topdown-slots-issued,topdown-slots-retired,topdown-fetch-bubbles,topdown-recovery-bubbles,cycles}" },
	{ RETIRED | FETCH | RECOVERY | CYCLES,
	  "{topdown-slots-retired,topdown-fetch-bubbles,topdown-recovery-bubbles,cycles}" },
	{ RETIRED | FETCH | SPECULATION | BACKEND,
	  "{topdown-slots-retired,topdown-fetch-bubbles,topdown-bad-spec,topdown-be-bound}" },
	{ ISSUED | RETIRED | FETCH | BACKEND,
	  "{topdown-slots-issued,topdown-slots-retired,topdown-fetch-bubbles,topdown-be-bound}" },
};

static const struct recipe *recipe_for_table(const struct event_table *table)
{
	const struct topdown_model *model = event_table_topdown(table);
	unsigned int offered = CYCLES;

	if (!model)
		return NULL;
	for (unsigned int input = 0; input < INPUT_CYCLES; input++)
		if (event_table_vendor_name(table, PERFCTR_TYPE_TOPDOWN, input))
			offered |= 1U << input;
	for (size_t i = 0; i < ARRAY_SIZE(recipes); i++)
		if (recipes[i].inputs == (offered & formula_inputs[model->formula]))
			return &recipes[i];
	return NULL;
}

/*
 * A hybrid's counts are totals over its core types. So all the types must share a recipe, and it
 * may not use cycles, since the types have different numbers of slots in a cycle.
 */
static const struct recipe *recipe_for_cpu(const struct cpu_type *type)
{
	const struct recipe *recipe = recipe_for_table(type->tables[PERFCTR_CORE_MAIN]);

	for_each_core(core, pfc_cpu_cores(type) & ~1U)
		if (!recipe || recipe->inputs & CYCLES ||
		    recipe_for_table(type->tables[core]) != recipe)
			return NULL;
	return recipe;
}

const char *perfctr_topdown_events(const char *cpu_type, struct perfctr_error *error)
{
	const struct cpu_type *type = pfc_cpu_type(cpu_type, error);
	const struct recipe *recipe = type ? recipe_for_cpu(type) : NULL;

	if (type && !recipe)
		pfc_fail(error, EOPNOTSUPP, "CPU type %s has no top-down level 1: %s", type->name,
			 pfc_cpu_cores(type) == 1 ?
				 "its table lacks the events that account for issue slots" :
				 "its core types share no formula on the general counters");
	return recipe ? recipe->events : NULL;
}

static struct perfctr_fractions slots_by_category(const struct topdown_model *model,
						  const double *in)
{
	double retired = in[PERFCTR_TOPDOWN_SLOTS_RETIRED];
	struct perfctr_fractions slots = {
		.retiring = retired,
		.bad_speculation = in[PERFCTR_TOPDOWN_BAD_SPECULATION] +
				   MAX(in[PERFCTR_TOPDOWN_SLOTS_ISSUED] - retired, 0),
		.frontend_bound = in[PERFCTR_TOPDOWN_FETCH_BUBBLES],
		.backend_bound = in[PERFCTR_TOPDOWN_BACKEND_BOUND],
	};

	if (model->formula == TOPDOWN_BUBBLES) {
		double rest = model->width * in[INPUT_CYCLES] - retired;

		slots.frontend_bound *= model->fetch_scale;
		slots.bad_speculation += model->recovery_scale *
					 in[PERFCTR_TOPDOWN_RECOVERY_BUBBLES];
		slots.backend_bound = MAX(rest - slots.frontend_bound - slots.bad_speculation, 0);
	}
	return slots;
}

int perfctr_topdown_fractions(const char *cpu_type, const __u64 *counts,
			      struct perfctr_fractions *fractions)
{
	const struct cpu_type *type = pfc_cpu_type(cpu_type, NULL);
	const struct recipe *recipe = type ? recipe_for_cpu(type) : NULL;
	double inputs[NR_INPUTS] = {}, total;
	struct perfctr_fractions slots;

	if (!recipe)
		return pfc_fail_errno(type ? EOPNOTSUPP : ENOENT);
	for (unsigned int input = 0; input < NR_INPUTS; input++)
		if (recipe->inputs & 1U << input)
			inputs[input] = *counts++;

	slots = slots_by_category(event_table_topdown(type->tables[PERFCTR_CORE_MAIN]), inputs);
	total = slots.retiring + slots.bad_speculation + slots.frontend_bound + slots.backend_bound;
	if (total == 0)
		return pfc_fail_errno(ENODATA);
	*fractions = (struct perfctr_fractions){
		.retiring = slots.retiring / total,
		.bad_speculation = slots.bad_speculation / total,
		.frontend_bound = slots.frontend_bound / total,
		.backend_bound = slots.backend_bound / total,
	};
	return 0;
}
