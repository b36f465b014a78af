// SPDX-License-Identifier: GPL-2.0
/* From a metric to its events and its value, and from several metrics to groups of events. */
#include <math.h>
#include <string.h>

#include "lists.h"
#include "metrics/schedule.h"
#include "metrics/topdown.h"

static const char linux_list[] =
	"[{'EventName': 'A.X', 'EventCode': '0x51'}, {'EventName': 'B.X', 'EventCode': '0x52'},"
	" {'EventName': 'A.X', 'EventCode': '0x61', 'Unit': 'cpu_atom'},"
	" {'EventName': 'A.ANY', 'EventCode': '0x3c', 'AnyThread': '1'},"
	" {'MetricName': 'tma_share', 'MetricExpr': 'A.X / twice', 'ScaleUnit': '100%',"
	"  'MetricGroup': 'One;Two', 'BriefDescription': 'About wombats'},"
	" {'MetricName': 'tma_share', 'MetricExpr': 'A.X:k + A.X@cmask\\\\=1@ + cpu@A.X@u + TSC',"
	"  'Unit': 'cpu_atom'},"
	" {'MetricName': 'twice', 'MetricExpr': '2 * B.X if #num_cpus > 0 else UNC_X.Y'},"
	" {'MetricName': 'rate', 'MetricExpr': 'A.X / duration_time', 'ScaleUnit': '1e-3K/s'},"
	" {'MetricName': 'ipc', 'MetricExpr': 'B.X / A.X'},"
	" {'MetricName': 'uncore', 'MetricExpr': 'tma_share + UNC_X.Y', 'MetricGroup': 'One'},"
	" {'MetricName': 'any', 'MetricExpr': 'A.ANY'},"
	" {'MetricName': 'two', 'MetricExpr': 'cycles\\\\,branches'},"
	" {'MetricName': 'odd', 'MetricExpr': 'A.X * #moons'},"
	" {'MetricName': 'ping', 'MetricExpr': 'pong'}, {'MetricName': 'pong', 'MetricExpr': 'ping'}]";

static struct measure measure;

/* Returns the measure's events, or why it is refused. */
static char *make_from(const struct catalog *catalog, const struct perfctr_metric *metric)
{
	char *refusal = measure_make(&measure, catalog, metric), *events = "";

	for (unsigned int i = 0; i < measure.nr_inputs; i++)
		events = format("%s%s%s", events, i ? " " : "", measure.inputs[i].text);
	return refusal ?: events;
}

static char *make(const char *cpu_type, unsigned int core, const char *name)
{
	struct catalog catalog;

	catalog_load(&catalog, cpu_type);
	ck_assert_ptr_nonnull(catalog_find(&catalog, name, core));
	return make_from(&catalog, catalog_find(&catalog, name, core));
}

#define VALUE(seconds, ...) measure_value(&measure, (double[]){ __VA_ARGS__ }, seconds)

TEST(a_metric_takes_in_other_metrics_constants_time_and_its_scale, "")
{
	import_for_every_cpu(linux_list);
	ck_assert_str_eq(make("skylake", 0, "tma_share"), "A.X B.X");
	ck_assert_str_eq(measure.label, "%  tma_share");
	ck_assert_double_eq(VALUE(1, 30, 60), 25);
	ck_assert(isnan(VALUE(1, 30, 0)));
	ck_assert_str_eq(make("skylake", 0, "rate"), "A.X");
	ck_assert_double_eq_tol(VALUE(0.5, 4000), 8, 1e-9);
}

TEST(built_in_metrics_need_no_import_and_give_way_to_imported_ones, "")
{
	ck_assert_str_eq(make("alderlake", 0, "IPC"), "instructions cycles");
	ck_assert_str_eq(make("zen4", 0, "l1d_miss_rate"), "L1-dcache-load-misses L1-dcache-loads");
	ck_assert_double_eq(VALUE(1, 1, 8), 12.5);
	assert_contains(make("zen4", 0, "llc_mpki"),
			"'LLC-load-misses', which CPU type zen4 can't");
	import_for_every_cpu(linux_list);
	ck_assert_str_eq(make("skylake", 0, "IPC"), "B.X A.X");
	assert_contains(RUN_OK(tool_path(), "list", "--cpu=skylake", "metricgroup", "basic").out,
			"Basic:\n  ipc\n  CPI\n");
}

TEST(a_refusal_names_what_cannot_be_counted, "")
{
	import_for_every_cpu(linux_list);
	assert_contains(make("skylake", 0, "uncore"), "'UNC_X.Y'");
	assert_contains(make("skylake", 0, "any"), "'A.ANY', which would count the SMT sibling");
	assert_contains(make("skylake", 0, "two"), "more than one event");
	assert_contains(make("skylake", 0, "odd"), "'#moons'");
	assert_contains(make("skylake", 0, "ping"), "'pong'");
}

TEST(a_hybrids_metric_counts_on_its_own_core_type, "")
{
	import_for_every_cpu(linux_list);
	ck_assert_str_eq(make("alderlake", 0, "tma_share"), "cpu_core/A.X/ cpu_core/B.X/");
	ck_assert_str_eq(make("alderlake", 1, "tma_share"),
			 "cpu_atom/A.X:k/ cpu_atom/A.X,cmask=1/ cpu_atom/A.X/u tsc");
	ck_assert_str_eq(measure.label, "tma_share [cpu_atom]");
}

TEST(intels_aliases_suffixes_and_tree_are_translated, "")
{
	char *groups;

	write_list("mapfile.csv", "GenuineIntel-6-8F,V1,/SPR/e.json,core\n"
				  "GenuineIntel-6-8F,V1,/SPR/m.json,metrics\n");
	write_list("SPR/e.json", "[{'EventName': 'A.X', 'EventCode': '0x51'}]");
	write_list(
		"SPR/m.json",
		"{'Metrics': [{'MetricName': 'Node', 'Level': 2, 'ParentCategory': 'Top',"
		" 'Category': 'TMA', 'UnitOfMeasure': 'percent', 'Events': ["
		"  {'Name': 'A.X:c1:SUP', 'Alias': 'a'}, {'Name': 'PERF_METRICS.RETIRING', 'Alias': 'a_a'},"
		"  {'Name': 'A.X:retire_latency', 'Alias': 'c'}], 'Constants': ["
		"  {'Name': '20', 'Alias': 'w'}, {'Name': 'DURATIONTIMEINMILLISECONDS', 'Alias': 'ms'}],"
		" 'Formula': 'a * w / ms + ( a_a * c if ( c > = 0 ) else a_a * 7 )'}]}");
	assert_status(import_lists(), 0);
	ck_assert_str_eq(make("sapphirerapids", 0, "node"),
			 "A.X:c1:k cpu/event=0xc2,umask=2,cmask=0,name=UOPS_RETIRED.SLOTS/");
	ck_assert_str_eq(measure.label, "%  Node");
	ck_assert_double_eq(VALUE(2, 100, 3), 22);
	groups = RUN_OK(tool_path(), "list", "--cpu=sapphirerapids", "metricgroup").out;
	assert_contains(groups, "TopdownL2:\n  Node\n");
	assert_contains(groups, "tma_Top_group:\n  Node\n");
}

TEST(list_shows_metrics_by_group_word_or_all, "")
{
	char *all;

	assert_contains(RUN_OK(tool_path(), "list", "metric").out, "'perfctr import DIR' adds");
	import_for_every_cpu(linux_list);
	all = RUN_OK(tool_path(), "list", "--cpu=skylake", "Metrics").out;
	assert_contains(all, "  tma_share (One;Two)\n      About wombats\n      = A.X / twice\n");
	assert_contains(all, "  uncore (One)  [unsupported]\n      Refused: it needs 'UNC_X.Y'");
	assert_contains(RUN_OK(tool_path(), "list", "--cpu=skylake", "metric", "one").out,
			"uncore");
	assert_contains(RUN_OK(tool_path(), "list", "--cpu=skylake", "wombat").out, "tma_share");
	assert_contains(assert_status(RUN_TOOL("list", "metric", "nothing-like-it"), 125).err,
			"no metric matches");
}

struct count {
	uint64_t select;
	double value;
};

static void assert_shares(const char *cpu_type, const struct count *counts, const double *expected)
{
	struct catalog none = { .cpu_type = cpu_type, .hybrid = !strcmp(cpu_type, "arrowlake") };

	for (const struct topdown_share *share = topdown_shares; share->name; share++) {
		struct perfctr_metric metric = { share->name, .formula = share->formula,
						 .scale = "100" };
		double values[16];

		ck_assert_ptr_null(measure_make(&measure, &none, &metric));
		for (unsigned int i = 0; i < measure.nr_inputs; i++) {
			const struct count *count = counts;

			while (count->select &&
			       count->select != measure.inputs[i].event.code[0].config)
				count++;
			ck_assert_msg(count->select, "it needs %s", measure.inputs[i].text);
			values[i] = count->value;
		}
		ck_assert_double_eq_tol(measure_value(&measure, values, 1), *expected++, 1e-9);
	}
}

TEST(level_2_splits_each_share_by_the_vendors_formula, "")
{
	static const double shares[] = { 40, 10, 30, 20, 4, 36, 7.5, 2.5, 24, 6, 5, 15 };
	static const struct count intel[] = {
		{ 0x0400, 1000 },  { 0x02c2, 400 },
		{ 0x019c, 300 },   { 0x02a4, 200 },
		{ 0x01c2, 40 },	   { 0x08a4, 75 },
		{ 0x600019c, 40 }, { 0x049c, 240 },
		{ 0x10a4, 50 },	   {},
	};
	static const struct count amd[] = {
		{ 0x00c1, 400 },
		{ 0x07aa, 500 },
		{ 0x1000001a0, 300 },
		{ 0x100001ea0, 200 },
		{ 0x1000000c2, 40 },
		{ 0x00c3, 3 },
		{ 0x0096, 1 },
		{ 0x019f, 1 },
		{ 0x1060001a0, 40 },
		{ 0x1080001a0, 30 },
		{ 0xa2d6, 2 },
		{ 0x02d6, 8 },
		{},
	};

	assert_shares("sapphirerapids", intel, shares);
	assert_shares("arrowlake", intel, shares);
	assert_shares("zen4", amd, shares);
	assert_shares("zen5", amd, shares);
	ck_assert(!topdown_has_level_2("icelake") && !topdown_has_level_2("zen3"));
}

static bool three_fit(const char *list)
{
	return perfctr_parse(list, "skylake", 0, NULL)->nr <= 3;
}

/* Returns the schedule's lists, then the places of each formula's inputs. */
static char *schedule_of(unsigned int most_events, const char *const *formulas)
{
	struct catalog none = { .cpu_type = "skylake" };
	struct measure measures[8];
	struct schedule schedule;
	unsigned int nr = 0;
	char *text;

	for (; formulas[nr]; nr++) {
		make_from(&none,
			  &(struct perfctr_metric){ "m", .formula = formulas[nr], .scale = "" });
		measures[nr] = measure;
	}
	schedule_make(&schedule, measures, nr, most_events, three_fit);
	text = schedule.fits ? "fits " : "";
	for (unsigned int i = 0; i < schedule.nr_lists; i++)
		text = format("%s%s ", text, schedule.lists[i]);
	for (unsigned int i = 0; i < nr; i++)
		for (unsigned int j = 0; j < measures[i].nr_inputs; j++)
			text = format("%s%s%u", text, j ? "" : "/", measures[i].inputs[j].place);
	return text;
}

TEST(each_metrics_inputs_share_one_group_if_they_can, "")
{
	ck_assert_str_eq(schedule_of(64, ARGV("r1 / r2", "r3 / r0002")), "fits {r1,r2,r3} /01/21");
	ck_assert_str_eq(schedule_of(64, ARGV("r1 / r2", "r3 / r4 / r1", "r5 / r2", "r4")),
			 "{r1,r2,r5} {r3,r4,r1} /01/345/21/4");
	ck_assert_str_eq(schedule_of(64, ARGV("r1 + r2 + r3 + r4", "r2 / r5")),
			 "{r2,r5} r1 r3 r4 /2034/01");
	ck_assert_str_eq(schedule_of(4, ARGV("r1 / r2", "r3 / r4 / r1")), "r1 r2 r3 r4 /01/230");
}
