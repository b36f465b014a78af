// SPDX-License-Identifier: LGPL-2.1-or-later
/* Opens, starts and reads the sets that count cgroups. A set has a row for each cgroup. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cgroup_sets.h"
#include "cgroups.h"
#include "row_index.h"

#define NO_ROW (-1) /* the cgroup was gone before the run */

struct cgroup_set {
	struct perfctr *set;
	enum source source;
	int cpu;      /* or SUM_ROW for all of the target's */
	int *row_ids; /* for each of the plan's cgroups */
};

static bool add_cgroups(const struct cgroup_set *set, const struct cgroup_list *list,
			struct perfctr_error *error)
{
	for (unsigned int i = 0; i < list->nr; i++) {
		const struct listed_cgroup *cgroup = &list->entry[i];

		if (cgroup->first != i) {
			set->row_ids[i] = set->row_ids[cgroup->first];
			continue;
		}
		set->row_ids[i] = perfctr_add_cgroup(set->set, cgroup->path, error);
		if (set->row_ids[i] >= 0)
			continue;
		if (!cgroup_error_means_gone(error->code))
			return false;
		set->row_ids[i] = NO_ROW;
	}
	return true;
}

static bool add_set(struct cgroup_sets *sets, const struct plan *plan, const char *list,
		    struct cgroup_set set, struct perfctr_options request,
		    struct perfctr_error *error)
{
	char cpu[16];

	snprintf(cpu, sizeof(cpu), "%d", set.cpu);
	if (set.cpu != SUM_ROW)
		request.cpus = cpu;
	set.set = perfctr_open(list, &request, error);
	if (!set.set)
		return false;
	set.row_ids = must(calloc(plan->cgroups.nr, sizeof(*set.row_ids)));
	sets->set = must(reallocarray(sets->set, sets->nr + 1, sizeof(set)));
	sets->set[sets->nr++] = set;
	return add_cgroups(&set, &plan->cgroups, error);
}

/* Offline CPUs are among them, since they may come up. */
static void find_target_cpus(struct cpu_mask *cpus, const struct target *target)
{
	char *list = target->cpus ? must(strdup(target->cpus)) :
				    sysfs_text("devices/system/cpu/present");

	if (!list)
		die("cannot read the list of CPUs from sysfs");
	if (!cpu_mask_parse(cpus, list))
		die("'%.80s' is not a list of CPUs such as 0,2-5", list);
	free(list);
}

struct perfctr *cgroup_sets_open(struct cgroup_sets *sets, const struct plan *plan,
				 const struct stat_options *options, const char *list,
				 enum source source, struct perfctr_options request,
				 struct perfctr_error *error)
{
	struct cgroup_set set = { .source = source, .cpu = SUM_ROW };
	unsigned int first = sets->nr;
	struct cpu_mask cpus;

	request.target = PERFCTR_TARGET_CGROUPS;
	request.cpus = options->target.cpus;
	request.flags |= options->target.mode;
	if (source == FROM_PINNED_SET)
		request.flags &= ~PERFCTR_SET_MULTIPLEX;
	if (!splits_cpus(options->grouping) && !plan_has_cpu_terms(plan))
		return add_set(sets, plan, list, set, request, error) ? sets->set[first].set : NULL;

	workload_raise_file_limit();
	find_target_cpus(&cpus, &options->target);
	for_each_cpu(cpu, &cpus) {
		set.cpu = cpu;
		if (!add_set(sets, plan, list, set, request, error))
			return NULL;
	}
	return sets->set[first].set;
}

bool cgroup_sets_are_shared(const struct cgroup_sets *sets)
{
	return sets->nr && perfctr_is_shared(sets->set->set) > 0;
}

void cgroup_sets_enable(const struct cgroup_sets *sets, bool enable)
{
	for (unsigned int i = 0; i < sets->nr; i++) {
		int ret = enable ? perfctr_start(sets->set[i].set) : perfctr_stop(sets->set[i].set);

		if (ret)
			die("cannot %s the counters: %s", enable ? "start" : "stop",
			    strerror(-ret));
	}
}

struct set_reading {
	const struct cgroup_set *set;
	struct row_index rows;
	bool never_online; /* its CPU is offline, and no cgroup has run there */
};

static void read_set(struct set_reading *reading, const struct cgroup_set *set,
		     const struct cpu_mask *online)
{
	int ret = row_index_read(&reading->rows, set->set);
	const struct perfctr_table *table = reading->rows.table;

	if (ret)
		die("cannot read the counters: %s", strerror(-ret));
	reading->set = set;
	reading->never_online = set->cpu != SUM_ROW && !online->has[set->cpu];
	for (unsigned int r = 0; r < table->nr_rows; r++)
		reading->never_online &= !table->values[r * table->nr_events].time_enabled;
}

static void add_cgroup_row(struct sheet *sheet, const struct set_reading *reading,
			   unsigned int cgroup, const struct plan *plan, unsigned int pass,
			   const struct stat_options *options)
{
	const struct cgroup_set *set = reading->set;
	const struct perfctr_row *row = NULL;
	const struct perfctr_value *values = NULL;
	bool replaced;

	/* An offline CPU has lines only if -C names it, and they show no count. */
	if (!reading->never_online || options->target.cpus)
		sheet_add_row(sheet, cgroup, set->cpu, options);
	if (reading->never_online)
		return;
	if (set->row_ids[cgroup] != NO_ROW)
		row = row_index_find(&reading->rows, set->row_ids[cgroup]);
	if (row)
		values = row_index_values(&reading->rows, row);

	/* A new cgroup has taken the name, and its work is in no row. */
	replaced = (!row || row->flags & PERFCTR_ROW_GONE) &&
		   cgroup_id(plan->cgroups.entry[cgroup].path);
	for (unsigned int i = 0; i < plan->nr_events; i++) {
		struct perfctr_value value = {};

		if (!is_from(&plan->events[i], pass, set->source))
			continue;
		if (values)
			value = *values++;
		value.marks |= replaced ? PERFCTR_MARK_PARTIAL : 0;
		sheet_add_value(sheet, plan, i, cgroup, set->cpu, &value, options);
	}
}

void cgroup_sets_read(const struct cgroup_sets *sets, struct sheet *sheet, const struct plan *plan,
		      unsigned int pass, const struct stat_options *options)
{
	struct set_reading *readings;
	struct cpu_mask online;

	if (!sets->nr)
		return;
	cpu_mask_online(&online, NULL);
	readings = must(calloc(sets->nr, sizeof(*readings)));
	for (unsigned int i = 0; i < sets->nr; i++)
		read_set(&readings[i], &sets->set[i], &online);
	/* In this order each new row goes to the end of the sheet. */
	for (unsigned int cgroup = 0; cgroup < plan->cgroups.nr; cgroup++)
		for (unsigned int i = 0; i < sets->nr; i++)
			add_cgroup_row(sheet, &readings[i], cgroup, plan, pass, options);
	for (unsigned int i = 0; i < sets->nr; i++)
		row_index_free(&readings[i].rows);
	free(readings);
}

void cgroup_sets_close(struct cgroup_sets *sets)
{
	while (sets->nr--) {
		perfctr_close(sets->set[sets->nr].set);
		free(sets->set[sets->nr].row_ids);
	}
	free(sets->set);
	*sets = (struct cgroup_sets){};
}
