// SPDX-License-Identifier: LGPL-2.1-or-later
/* What the flags of `perfctr stat` mean together. Where perf lets a slip pass, only --strict stops. */
#include <string.h>

#include "cores.h"
#include "stat.h"

/* Cgroups are counted on CPUs, so they imply -a. */
static void target_cgroups(struct stat_options *options)
{
	if (options->nr_cgroup_flags && options->each_cgroup)
		die("choose one of -G and --for-each-cgroup");
	if (options->target.nr_ids)
		die("-G and --for-each-cgroup count on CPUs, so they can't go with -p or -t");
	if (options->grouping == BY_THREAD || options->grouping == BY_CORE_TYPE)
		die("--per-%s can't split a cgroup's counts; -A and --per-core can",
		    grouping_name(options->grouping));
	options->target.kind = PERFCTR_TARGET_CPUS;
}

static void choose_target(struct stat_options *options, char **rest)
{
	struct target *target = &options->target;

	if (options->nr_cgroup_flags || options->each_cgroup)
		target_cgroups(options);
	if (target->overrides_cpus && !options->strict) {
		if (!options->quiet)
			warnx("-p and -t win over -a and -C, so only those tasks are counted");
		target->overrides_cpus = false;
	}
	if (target->kind == PERFCTR_TARGET_SELF && !rest[0] && !options->strict)
		target->kind = PERFCTR_TARGET_CPUS;
	target_finish(target, rest);
	if (options->grouping == BY_THREAD && target->kind == PERFCTR_TARGET_CPUS && !target->cpus)
		target_every_process(target);
	target->attaches = target->starts_disabled || options->control;
}

static void check_pmu_filter(const char *name)
{
	struct word_list others = pmus_matching(name);
	bool found = others.nr || !strcasecmp(name, "cpu");

	for (unsigned int core = 0; core <= PERFCTR_CORE_LOW_POWER; core++)
		found |= perfctr_event_table(NULL, core, 0) &&
			 !strcasecmp(name, core_pmu_name(is_hybrid(NULL), core));
	word_list_free(&others);
	if (!found)
		die("--cputype, --pmu-filter: this machine has no PMU '%s'", name);
}

static void check_runs(const struct stat_options *options)
{
	bool reruns = options->passes || options->repeats != 1;

	if (options->passes && options->multiplex)
		die("choose one of --passes and --multiplex");
	if (reruns && !options->target.command && !options->timeout_ns && !options->interval_count)
		die("-r and --passes run a command several times, so they need one, or --timeout");
	if (options->interval_ns && (options->passes || (reruns && options->strict)))
		die("-I follows a single run, so it can't go with -r or --passes");
	if (options->interval_count && !options->interval_ns)
		die("--interval-count needs -I");
	if (options->table_of_runs && options->repeats == 1)
		die("--table shows the time of each run, so it needs -r");
}

void stat_check_options(struct stat_options *options, char **rest)
{
	choose_target(options, rest);
	check_runs(options);
	if (options->grouping == BY_THREAD && !options->target.nr_ids)
		die("--per-thread splits the counts of running tasks, so it needs -p or -t, or -a");
	if (options->append && !options->output && !options->log_fd && options->strict)
		die("--append needs -o or --log-fd");
	if (options->output && options->log_fd)
		die("choose one of -o and --log-fd");
	if (options->all_user && options->all_kernel)
		die("choose one of --all-user and --all-kernel");
	if (options->pmu_filter)
		check_pmu_filter(options->pmu_filter);
	options->unmerged = options->no_merge || options->grouping == BY_CPU;
}

/* Whether an event can only count the whole machine, and none could count the command alone. */
static bool is_machine_wide(const struct plan *plan)
{
	bool any = false;

	for (unsigned int i = 0; i < plan->nr_events; i++) {
		const struct stat_event *event = &plan->events[i];

		if (counts_whole_machine(event))
			any = true;
		else if (event->fate == PLANNED &&
			 !(event->extra && event->extra->kind == EXTRA_DURATION))
			return false;
	}
	return any;
}

void stat_settle_target(struct stat_options *options, const struct plan *plan)
{
	struct target *target = &options->target;
	bool percore = false, on_cpus;

	if (target->kind == PERFCTR_TARGET_SELF && is_machine_wide(plan))
		target->kind = PERFCTR_TARGET_CPUS;
	on_cpus = target->kind == PERFCTR_TARGET_CPUS;
	if (options->no_merge && options->grouping == BY_NOTHING)
		options->grouping = on_cpus ? BY_CPU : is_hybrid(NULL) ? BY_CORE_TYPE : BY_NOTHING;

	if (options->grouping == BY_CPU && !on_cpus)
		die("-A splits the counts by CPU, so it needs -a or -C");
	if (is_by_place(options->grouping) && !on_cpus)
		die("--per-%s splits the counts by CPU, so it needs -a or -C",
		    grouping_name(options->grouping));
	for (unsigned int i = 0; i < plan->nr_events; i++) {
		if (plan->events[i].cpus && (!on_cpus || options->grouping == BY_CORE_TYPE))
			die("the term cpu of '%s' needs -a or -C, without --per-core-type",
			    plan->events[i].name);
		percore |= plan->events[i].percore;
	}
	if (is_by_place(options->grouping) || (percore && options->grouping == BY_CPU))
		places_prepare(options);
}
