// SPDX-License-Identifier: GPL-2.0
/* The benchmark's command line. docs/performance.md describes the rows. */
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"

static int verdicts[NR_VERDICTS];
static bool judging;

static int usage(FILE *out)
{
	fputs("Usage: bench [--check] [--cycles] [--growth] [ROW...]\n\n"
	      "Measures perf_event and perfctr, as root: in the rig by instructions, elsewhere by\n"
	      "TSC cycles. Writes TSV to stdout and a table to stderr. For a moment, bystander\n"
	      "unloads the module and switch_shared changes its parameter lease.\n\n"
	      "  --check   fail if a row misses its bound; the rig's skylake and zen4 have bounds\n"
	      "  --cycles  use the TSC in the rig too, to try that path\n"
	      "  --growth  with no ROW, run the grow_ rows too; they start up to 10,000 threads\n"
	      "\nRows:\n",
	      out);
	for (const struct row *row = rows; row->name; row++)
		fprintf(out, "  %s\n", row->name);
	for (const struct growth_row *row = growth_rows; row->name; row++)
		fprintf(out, "  %s\n", row->name);
	return out == stdout ? 0 : 2;
}

static void require_row(const char *name)
{
	for (const struct row *row = rows; row->name; row++) {
		if (!strcasecmp(name, row->name))
			return;
	}
	for (const struct growth_row *row = growth_rows; row->name; row++) {
		if (!strcasecmp(name, row->name))
			return;
	}
	errx(2, "there is no row '%s'; --help lists them", name);
}

/* With no names, every row is chosen. */
static bool is_chosen(const char *row, char **names)
{
	for (char **name = names; *name; name++) {
		if (!strcasecmp(*name, row))
			return true;
	}
	return !*names;
}

static const struct bounds *bounds_here(const struct row *row)
{
	const char *cpu = getenv("PERFCTR_RIG_CPU") ?: "";

	if (!strcmp(cpu, "skylake"))
		return &row->skylake;
	return strcmp(cpu, "zen4") ? NULL : &row->zen4;
}

static void run_comparisons(char **names)
{
	print_comparison_heading();
	for (const struct row *row = rows; row->name; row++) {
		if (is_chosen(row->name, names))
			verdicts[compare(row, judging ? bounds_here(row) : NULL)]++;
	}
}

static void run_growth(char **names)
{
	int shown = 0;

	for (const struct growth_row *row = growth_rows; row->name; row++) {
		if (!is_chosen(row->name, names))
			continue;
		if (!shown++)
			print_growth_heading();
		verdicts[show_growth(row, judging)]++;
	}
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "check", no_argument, NULL, 'c' },  { "cycles", no_argument, NULL, 'y' },
		{ "growth", no_argument, NULL, 'g' }, { "worker", required_argument, NULL, 'w' },
		{ "help", no_argument, NULL, 'h' },   {},
	};
	bool use_cycles = false, with_growth = false;
	int option;

	if (argc == 5 && !strcmp(argv[1], "--region-worker"))
		return run_region_worker(argv + 2);
	while ((option = getopt_long(argc, argv, "h", options, NULL)) != -1) {
		if (option == 'c')
			judging = true;
		else if (option == 'y')
			use_cycles = true;
		else if (option == 'g')
			with_growth = true;
		else if (option == 'w')
			return run_worker(optarg);
		else
			return usage(option == 'h' ? stdout : stderr);
	}
	for (int i = optind; i < argc; i++)
		require_row(argv[i]);
	meter_init(use_cycles);
	require(meter_counts_instructions() || !judging,
		"the bounds are for the rig's instruction counts");
	take_first_cpu();

	setvbuf(stdout, NULL, _IOLBF, 0);
	setvbuf(stderr, NULL, _IOLBF, 0);
	run_comparisons(argv + optind);
	if (with_growth || optind < argc)
		run_growth(argv + optind);
	if (judging)
		fprintf(stderr, "%d passed, %d failed, %d skipped\n", verdicts[PASSED],
			verdicts[FAILED], verdicts[SKIPPED]);
	return !!verdicts[FAILED];
}
