// SPDX-License-Identifier: GPL-2.0
/*
 * A seeded random walk over what programs do with sets. After each step every set is read in every
 * way, and must agree with a plain model. So each shortcut in the module and the library is
 * compared with the general path, in states that no one thought of writing a test for.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "checks.h"
#include "journal.h"
#include "probes.h"
#include "requests.h"
#include "script.h"
#include "steps.h"

#define SHORT_WALK 3000
#define STEPS_PER_TOUR 1000
#define STEPS_PER_SCRIPT 24 /* on average; in between, every actor is off its CPU */

static unsigned long setting(const char *name, unsigned long otherwise)
{
	const char *text = getenv(name);
	unsigned long value;
	char *end;

	if (!text || !*text)
		return otherwise;
	value = strtoul(text, &end, 0);
	ck_assert_msg(!*end && *text != '-', "%s is '%s', which is no whole number", name, text);
	return value;
}

/* With `suspend_every` at 0, the machine stays awake. */
static void walk(unsigned long steps, unsigned long suspend_every)
{
	need_rig("the model needs counts that no interrupt adds to");
	need_pmu();
	need_cpus(2);
	if (suspend_every) {
		need_root();
		need_program("rtcwake");
	}
	steps = setting("PERFCTR_TEST_STEPS", steps);
	model.nr_cpus = online_cpus() < MOST_CPUS ? online_cpus() : MOST_CPUS;
	model.hybrid = raw_info(0).features & PERFCTR_HAS_HYBRID;
	model.shared = in_shared_mode();
	journal_init(setting("PERFCTR_TEST_SEED", 1));
	requests_init();
	steps_init();
	script_init();

	for (unsigned long step = 1; step <= steps; step++) {
		if (suspend_every && step % suspend_every == suspend_every / 2)
			take_suspend_step();
		else if (step % STEPS_PER_TOUR == STEPS_PER_TOUR * 3 / 4)
			take_tour();
		else
			take_random_step();
		check_sets();
		if (one_in(STEPS_PER_SCRIPT) || script_is_long())
			script_run();
	}
	script_run();

	/* A walk that was cut short, to look at its start, may not have met much. */
	if (steps >= SHORT_WALK) {
		char *summary = check_strictness();

		if (steps > SHORT_WALK)
			dprintf(STDOUT_FILENO, "     %lu steps: %s\n", steps, summary);
	}
}

TEST(every_read_agrees_with_the_model, "cpu")
{
	walk(SHORT_WALK, 0);
}

/* Such a user's RDPMC is limited, so the module wipes stopped counters at some switches. */
TEST(every_read_agrees_with_the_model_for_an_ordinary_user, "")
{
	become_member();
	walk(SHORT_WALK, 0);
}

TEST(every_read_agrees_with_the_model_across_suspends, "suspend")
{
	walk(SHORT_WALK, SHORT_WALK / 2);
}

TEST(every_read_agrees_with_the_model_on_a_long_walk, "slow suspend")
{
	walk(100000, 20000);
}
