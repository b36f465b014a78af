// SPDX-License-Identifier: GPL-2.0
/* Drawing the next step. */
#include <string.h>

#include "journal.h"
#include "steps.h"

/* Each step's weight in the draw. If the drawn step can't be taken now, another is drawn. */
/* clang-format off */
static const struct {
	bool (*take)(void);
	unsigned int weight;
} steps[] = {
	{ step_start, 400 },
	{ step_stop, 280 },
	{ step_reset, 60 },
	{ step_work, 240 },
	{ step_fault, 30 },
	{ step_overflow, 80 },
	{ step_migrate, 400 },
	{ step_yield, 320 },
	{ step_nap, 30 },
	{ step_map, 50 },
	{ step_open, 70 },
	{ step_configure, 24 },
	{ step_close, 30 },
	{ step_clone, 24 },
	{ step_end, 30 },
	{ step_offline, 1 },
	{ step_online, 20 },
};
/* clang-format on */

static unsigned int total_weight;

void take_random_step(void)
{
	unsigned int i;

	do {
		unsigned int ticket = random_below(total_weight);

		for (i = 0; ticket >= steps[i].weight; i++)
			ticket -= steps[i].weight;
	} while (!steps[i].take());
}

void note_step(const char *what, int first, int second)
{
	journal_add(script_actor()->index, what, first, second, NULL);
}

void step_must_succeed(const struct op *op)
{
	if (op->result < 0)
		walk_fail("the step failed: %s", strerror(-op->result));
}

void steps_init(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
		total_weight += steps[i].weight;
	set_steps_init();
	task_steps_init();
}
