// SPDX-License-Identifier: GPL-2.0
/* Measures a row on both sides, reports it, and judges it by its bounds. */
#include "bench.h"

static const char *skip_reason;
static bool skip_is_harmless;

struct cost skipped(const char *reason)
{
	skip_reason = reason;
	skip_is_harmless = false;
	return (struct cost){};
}

struct cost left_out(const char *reason)
{
	skipped(reason);
	skip_is_harmless = true;
	return (struct cost){};
}

static struct cost measure_side(const struct row *row, const struct side *side)
{
	await_idle_hooks();
	return row->measure(side);
}

static bool show_bound(const char *kind, double bound, double ratio)
{
	if (bound)
		fprintf(stderr, "  %s %.3g %s", kind, bound, ratio >= bound ? "met" : "MISSED");
	return !bound || ratio >= bound;
}

static bool judge(const struct bounds *bounds, double ratio, struct cost ours)
{
	bool met = show_bound("target", bounds->target, ratio);

	met &= show_bound("floor", bounds->floor, ratio);
	if (!bounds->target && !bounds->floor) {
		fputs("  has neither a target nor a floor", stderr);
		met = false;
	}
	if (bounds->limits_wrmsr && ours.wrmsr > bounds->max_wrmsr) {
		fprintf(stderr, "  limit of %d MSR writes MISSED", bounds->max_wrmsr);
		met = false;
	}
	if (bounds->goal)
		fprintf(stderr, "  goal %.3g %s", bounds->goal,
			ratio >= bounds->goal ? "met" : "not met");
	return met;
}

void print_comparison_heading(void)
{
	bool in_instructions = meter_counts_instructions();

	puts("row\tperf\tperfctr\tratio\tperf_wrmsr\tperfctr_wrmsr");
	fprintf(stderr, "%-20s %8s %8s %6s%s\n", in_instructions ? "instructions" : "TSC cycles",
		"perf", "perfctr", "ratio", in_instructions ? "    WRMSR       RDMSR" : "");
}

static void print_figures(const char *name, struct cost perf, struct cost ours, double ratio)
{
	printf("%s\t%.0f\t%.0f\t%.3f", name, perf.work, ours.work, ratio);
	if (meter_counts_instructions())
		printf("\t%.3g\t%.3g\n", perf.wrmsr, ours.wrmsr);
	else
		printf("\t-\t-\n");

	fprintf(stderr, "%-20s %8.0f %8.0f %6.2f", name, perf.work, ours.work, ratio);
	if (meter_counts_instructions())
		fprintf(stderr, " %5.3g/%-5.3g %5.3g/%-5.3g", perf.wrmsr, ours.wrmsr, perf.rdmsr,
			ours.rdmsr);
}

enum verdict compare(const struct row *row, const struct bounds *bounds)
{
	struct cost perf, ours = {};
	double ratio;
	bool met;

	skip_reason = NULL;
	perf = measure_side(row, &perf_side);
	if (!skip_reason)
		ours = measure_side(row, &perfctr_side);
	if (skip_reason) {
		bool needed = bounds && (bounds->target || bounds->floor) && !skip_is_harmless;

		fprintf(stderr, "%-20s skipped: %s%s\n", row->name, skip_reason,
			needed ? "; its bound is MISSED" : "");
		return needed ? FAILED : SKIPPED;
	}

	ratio = perf.work / ours.work;
	print_figures(row->name, perf, ours, ratio);
	met = !bounds || judge(bounds, ratio, ours);
	fputc('\n', stderr);
	return met ? PASSED : FAILED;
}
