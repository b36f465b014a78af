// SPDX-License-Identifier: GPL-2.0
/* The rows on context switches: two tasks on one CPU yield to each other. */
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench.h"

#define LEASE_PARAMETER "/sys/module/perfctr/parameters/lease"
#define SIBLING_INSTRUCTIONS 1000000

static const struct side *current;

static void yield(void)
{
	sched_yield();
}

static struct cost bare_switch(void)
{
	struct partner *partner = partner_start(NULL, yield);
	struct cost cost = measure_yield();

	partner_stop(partner, NULL);
	return cost;
}

static void start_set(const struct event *events, bool mapped)
{
	open_set(current, (struct request){ .events = events, .mapped = mapped });
	current->start();
	if (mapped)
		current->read_mapped();
}

static void start_other_set(void)
{
	start_set(other_events, true);
}

static void require_counted(void)
{
	current->read_syscall();
	require(current->value(0, 0), "%s counted nothing in the second process", current->name);
}

static struct cost added_by_switch(const struct side *side, bool mapped, bool both)
{
	struct cost bare = bare_switch(), cost;
	struct partner *partner;

	current = side;
	partner = partner_start(both ? start_other_set : NULL, yield);
	start_set(usual_events, mapped);
	cost = measure_yield();
	require_counting(side, mapped ? side->read_mapped : side->read_syscall, NR_EVENTS);
	partner_stop(partner, both ? require_counted : NULL);
	side->close();
	return cost_less(cost, bare);
}

struct cost row_switch(const struct side *side)
{
	return added_by_switch(side, true, false);
}

struct cost row_switch_unmapped(const struct side *side)
{
	return added_by_switch(side, false, false);
}

struct cost row_switch_both(const struct side *side)
{
	return added_by_switch(side, true, true);
}

static char usual_lease[32];
static pid_t lease_changer;

static bool write_lease(const char *value)
{
	FILE *file = fopen(LEASE_PARAMETER, "w");

	if (!file)
		return false;
	fputs(value, file);
	return !fclose(file);
}

/* Also runs at exit, in case a check fails while the parameter is changed. */
static void restore_lease(void)
{
	if (lease_changer == getpid() && !write_lease(usual_lease))
		warn("restoring " LEASE_PARAMETER);
	lease_changer = 0;
}

static void forbid_lease(void)
{
	FILE *file = fopen(LEASE_PARAMETER, "r");

	require(file && fgets(usual_lease, sizeof(usual_lease), file),
		"can't read " LEASE_PARAMETER);
	fclose(file);
	lease_changer = getpid();
	atexit(restore_lease);
	if (!write_lease("never"))
		err(2, LEASE_PARAMETER);
}

struct cost row_switch_shared(const struct side *side)
{
	struct cost cost;

	if (access(LEASE_PARAMETER, F_OK))
		return left_out("the module has no parameter lease");
	if (side == &perf_side)
		return row_switch(side);
	forbid_lease();
	cost = row_switch(side);
	start_set(usual_events, true);
	require(!state_page_offers_rdpmc(), "lease=never didn't give a shared set");
	side->close();
	restore_lease();
	return cost;
}

static void work_in_sibling(void)
{
	spin(SIBLING_INSTRUCTIONS);
}

struct cost row_siblings(const struct side *side)
{
	struct cost bare = measure_sibling_yield(NULL), cost;

	open_set(side, (struct request){ .inherit = true });
	side->start();
	cost = measure_sibling_yield(work_in_sibling);
	side->read_syscall();
	require(side->value(0, INSTRUCTIONS) >= SIBLING_INSTRUCTIONS, "%s missed the second thread",
		side->name);
	require_counting(side, side->read_syscall, NR_EVENTS);
	side->close();
	return cost_less(cost, bare);
}

static void start_elsewhere(void)
{
	move_to_cpu(1);
	start_set(usual_events, true);
}

static void work(void)
{
	spin(1000);
}

static struct cost switch_without_module(void)
{
	struct cost cost;

	if (system("modprobe -r perfctr && udevadm settle"))
		return skipped("the module can't be removed");
	cost = bare_switch();
	require(!system("modprobe perfctr") && !access(PERFCTR_DEVICE, F_OK),
		"the module didn't load again");
	return cost;
}

/* The whole switch, not what is added to it. In perf's place stands the kernel with no module. */
struct cost row_bystander(const struct side *side)
{
	struct partner *monitored;
	struct cost cost;

	if (nr_cpus() < 2)
		return skipped("it needs 2 CPUs");
	if (side == &perf_side)
		return switch_without_module();
	current = side;
	monitored = partner_start(start_elsewhere, work);
	cost = bare_switch();
	partner_stop(monitored, require_counted);
	return cost;
}
