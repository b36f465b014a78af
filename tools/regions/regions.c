// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr regions: runs a command and shows its regions, or reports on the files of earlier runs. */
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "launch.h"
#include "rows.h"
#include "stat/output.h"
#include "workload.h"

/* Returns false if something could not be counted, read or written. */
static bool show(const struct summary *summary, const struct regions_options *options)
{
	char *text;
	size_t length;
	FILE *out = must(open_memstream(&text, &length));

	if (options->json)
		print_region_json(summary, out);
	else if (options->separator)
		print_region_csv(summary, options->separator, out);
	else
		print_region_table(summary, out);
	if (fclose(out))
		die("out of memory");

	output_wait_for_reader();
	output_write(text, length);
	free(text);
	if (options->output && problems_are_ours(&summary->problems))
		warnx("some regions could not be counted or read: %s says why", options->output);
	return output_close() && !problems_are_ours(&summary->problems);
}

static int report(struct summary *summary, const struct regions_options *options)
{
	bool whole_job = false;

	for (char **path = options->operands; *path; path++) {
		struct stat status;

		if (stat(*path, &status))
			die_errno("cannot read %s", *path);
		whole_job |= S_ISDIR(status.st_mode);
		if (!S_ISDIR(status.st_mode))
			summary_add_file(summary, *path);
		else if (!summary_add_folder(summary, *path, ""))
			die("%s has no file whose name ends in " REGIONS_SUFFIX, *path);
	}
	summary_finish(summary, whole_job);
	return show(summary, options) ? 0 : EXIT_PERFCTR;
}

static int run(struct summary *summary, const struct regions_options *options)
{
	struct launch launch;
	bool complete = true;
	int ret;

	/* The command's own library will parse the events, and can't ask perf for a name. */
	perfctr_set_name_source(NULL);
	ret = launch_command(&launch, options, &summary->derived);
	if (ret)
		return ret;
	if (*launch.run) {
		summary_add_folder(summary, launch.folder, launch.run);
		if (launch.outlived)
			problems_add(
				&summary->problems, STILL_RUNNING, NULL,
				"the command left processes running, whose later regions are missing");
		summary_finish(summary, !launch.is_rank);
		complete = show(summary, options);
	} else {
		output_close();
	}
	launch_clean_up();
	return workload_pass_status(launch.status) ?: complete ? 0 : EXIT_PERFCTR;
}

int cmd_regions(int argc, char **argv)
{
	struct regions_options options;
	struct summary summary = {};

	if (!regions_parse_options(&options, argc, argv))
		return 0;
	setlocale(LC_CTYPE, "C.UTF-8");
	if (options.report && (!options.output || !strcmp(options.output, "-")))
		output_use_descriptor(STDOUT_FILENO);
	else
		output_open(options.output, false);
	if (options.json || options.separator)
		output_make_notes_comments();

	summary.per_process = options.per_process;
	summary.derived.names = options.metrics;
	return options.report ? report(&summary, &options) : run(&summary, &options);
}
