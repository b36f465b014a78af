// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Gives a file the records of what exists already. The rings are there by now, so the module reports
 * whatever appears during or after this.
 */
#include <stdlib.h>
#include <unistd.h>

#include "bpf_programs.h"
#include "cgroup_names.h"
#include "existing.h"
#include "recording.h"

struct writer {
	struct recording *recording;
	struct perf_file *file;
};

static void write_record(void *context, const struct perf_event_header *record)
{
	const struct writer *writer = context;

	perf_file_append(writer->file, route_identify(writer->recording, record));
}

void describe_kernel(struct recording *recording, struct perf_file *file)
{
	const struct record_sink sink = { write_record, &(struct writer){ recording, file } };

	if (!recording->kernel)
		return;
	kernel_code_describe(recording->kernel, &sink);
	if (!recording->request->no_bpf)
		describe_bpf_programs(&sink);
}

static int compare_processes(const void *a, const void *b)
{
	return ((const struct perfctr_row *)a)->pid - ((const struct perfctr_row *)b)->pid;
}

/* The set has a row for each thread that it follows. A command's set also follows perfctr itself. */
static void describe_processes_of_set(const struct run *run, unsigned int set,
				      const struct task_sink *sink)
{
	struct perfctr_table *table = run_read_table(run, set, PERFCTR_SPLIT_TARGETS);
	pid_t left_out = run->target->kind == PERFCTR_TARGET_SELF ? getpid() : 0, last = 0;

	qsort(table->rows, table->nr_rows, sizeof(*table->rows), compare_processes);
	for (unsigned int i = 0; i < table->nr_rows; i++) {
		const struct perfctr_row *row = &table->rows[i];

		if (row->flags & PERFCTR_ROW_GONE || row->pid <= last || row->pid == left_out)
			continue;
		describe_process(sink, row->pid);
		last = row->pid;
	}
	perfctr_table_free(table);
}

void describe_tasks(struct recording *recording, struct perf_file *file)
{
	const struct record_request *request = recording->request;
	const struct run *run = &recording->run;
	const struct task_sink sink = {
		.to = { write_record, &(struct writer){ recording, file } },
		.code_maps = request->synth & SYNTH_MAPPINGS,
		.data_maps = recording->plan.task_records & PERFCTR_RECORD_DATA_MAPS,
		.namespaces = request->namespaces,
	};

	if (request->all_cgroups && request->synth & SYNTH_CGROUPS)
		describe_all_cgroups(&sink.to, &recording->named_cgroups);
	/* A command that has not started yet is still a copy of perfctr. */
	if (!(request->synth & SYNTH_TASKS) ||
	    (request->target.kind == PERFCTR_TARGET_SELF && !run->start_ns))
		return;
	if (recording->binaries)
		binaries_forget_idle(recording->binaries);
	if (request->target.kind == PERFCTR_TARGET_CPUS)
		describe_all_processes(&sink);
	else
		for (unsigned int set = 0; set < run->nr_sets && !run->part_of[set]; set++)
			describe_processes_of_set(run, set, &sink);
}
