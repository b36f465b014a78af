// SPDX-License-Identifier: GPL-2.0
/* The arithmetic and the three formats of `perfctr stat`, on made-up values. */
#include "../../tools/stat/csv.c"
#include "../../tools/stat/json.c"
#include "../../tools/stat/legend.c"
#include "../../tools/stat/metric_only.c"
#include "../../tools/stat/metrics.c"
#include "../../tools/stat/places.c"
#include "../../tools/stat/report.c"
#include "../../tools/stat/sheet.c"
#include "../../tools/stat/table.c"
#include "../../tools/sysfs.c"
#include "../../tools/tool.c"

#include <locale.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "harness.h"

#define EXACT(n)                                                                   \
	{                                                                          \
		.value = n, .count = n, .time_enabled = 2000, .time_running = 2000 \
	}
#define TURNS(n, enabled, running)                                            \
	{                                                                     \
		.count = n, .time_enabled = enabled, .time_running = running, \
		.marks = PERFCTR_MARK_ESTIMATED                               \
	}
#define VALUES(...) ((struct perfctr_value[]){ __VA_ARGS__ })

static struct stat_options options;
static struct stat_event events[PERFCTR_MAX_EVENTS];
static struct plan plan;
static struct sheet results, totals;

static void start(enum format format, const char *list)
{
	static const char *const command[] = { "make", "all", NULL };
	struct perfctr_events *parsed = perfctr_parse(list, NULL, 0, NULL);

	ck_assert_ptr_nonnull(parsed);
	options = (struct stat_options){ .target.command = (char **)command,
					 .format = format,
					 .separator = ",",
					 .repeats = 1 };
	plan = (struct plan){ .events = events, .nr_events = parsed->nr, .nr_passes = 1 };
	for (unsigned int i = 0; i < parsed->nr; i++)
		events[i] = (struct stat_event){ .event = parsed->event[i],
						 .name = parsed->name[i] };
	results = (struct sheet){ .nr_events = parsed->nr };
	totals = results;
	cell_add_run(&results.elapsed, 4 * NSEC_PER_MSEC);
}

/* As at the end of an interval, the values being totals since the start. */
static void read_rows(unsigned int nr_rows, const int *ids, struct perfctr_value *values)
{
	struct perfctr_row rows[4] = {};
	struct perfctr_table table = { .nr_rows = nr_rows,
				       .nr_events = plan.nr_events,
				       .rows = rows,
				       .values = values };
	struct sheet now = { .nr_events = plan.nr_events };

	for (unsigned int i = 0; i < nr_rows; i++)
		rows[i].id = ids[i];
	sheet_add_table(&now, &table, &plan, 0, FROM_SET, &options);
	sheet_add_difference(&results, &totals, &now);
	totals = now;
}

static void read_total(struct perfctr_value *values)
{
	read_rows(1, (int[]){ -1 }, values);
}

static char *print(void)
{
	struct report report = { .options = &options, .plan = &plan, .sheet = &results };
	size_t size;
	char *text;

	report.out = open_memstream(&text, &size);
	report_print(&report);
	fclose(report.out);
	sheet_clear(&results);
	return text;
}

static void read_typical(enum format format)
{
	start(format, "task-clock,cycles,instructions,branches,branch-misses");
	read_total(VALUES(EXACT(2000000), EXACT(6000000), EXACT(9000000), EXACT(4000), EXACT(50)));
}

TEST(the_table_shows_ipc_and_miss_rates, "")
{
	read_typical(FORMAT_TABLE);
	ck_assert_str_eq(
		print(),
		"\n Performance counter stats for 'make all':\n\n"
		"              2.00 msec task-clock               #    0.500  CPUs utilized\n"
		"         6,000,000      cycles                   #    3.000  GHz\n"
		"         9,000,000      instructions             #     1.50  insn per cycle\n"
		"             4,000      branches                 #    2.000  M/sec\n"
		"                50      branch-misses            #     1.25% of all branches\n"
		"\n       0.004000000 seconds time elapsed\n\n");
}

TEST(csv_has_the_columns_of_perf, "")
{
	read_typical(FORMAT_CSV);
	ck_assert_str_eq(print(), "2.00,msec,task-clock,2000,100.00,0.500,CPUs utilized\n"
				  "6000000,,cycles,2000,100.00,3.000,GHz\n"
				  "9000000,,instructions,2000,100.00,1.50,insn per cycle\n"
				  "4000,,branches,2000,100.00,2.000,M/sec\n"
				  "50,,branch-misses,2000,100.00,1.25,of all branches\n");
}

TEST(json_has_the_keys_and_types_of_perf, "")
{
	read_typical(FORMAT_JSON);
	assert_contains(
		print(),
		"\n{ \"counter-value\": \"9000000.000000\", \"unit\": \"\", \"event\": \"instructions\", \"event-runtime\": 2000, \"pcnt-running\": 100.00, \"metric-value\": 1.500000, \"metric-unit\": \"insn per cycle\" }\n");
}

TEST(all_64_bits_of_a_count_are_printed, "")
{
	start(FORMAT_TABLE, "cycles");
	read_total(VALUES(EXACT(UINT64_MAX)));
	assert_contains(print(), "18,446,744,073,709,551,615 ");
}

TEST(a_ratio_needs_both_events_in_the_same_modes, "")
{
	start(FORMAT_CSV, "cycles:k,instructions:u");
	read_total(VALUES(EXACT(10), EXACT(20)));
	assert_contains(print(), "20,,instructions:u,2000,100.00,,\n");
}

static const char *const marked_lines[][3] = {
	[FORMAT_TABLE] = { "(estimated, counted for 25.00%)\n", "(partial)\n",
			   "<not counted>      r3\n" },
	[FORMAT_CSV] = { "400,,r1,500,25.00,,(estimated)\n", "7,,r2,0,100.00,,(partial)\n",
			 "<not counted>,,r3,0,0.00,,\n" },
	[FORMAT_JSON] = { "\"marks\": \"estimated\"", "\"marks\": \"partial\"",
			  "\"counter-value\": \"<not counted>\"" },
};

TEST_LOOP(every_format_shows_the_marks, "", ARRAY_SIZE(marked_lines))
{
	char *text;

	start(_i, "r1,r2,r3");
	read_total(VALUES(TURNS(100, 2000, 500), { .value = 7, .marks = PERFCTR_MARK_PARTIAL },
			  { .time_enabled = 2000, .marks = PERFCTR_MARK_NOT_COUNTED }));
	text = print();
	for (size_t i = 0; i < ARRAY_SIZE(marked_lines[_i]); i++)
		assert_contains(text, marked_lines[_i][i]);
}

TEST(no_metric_rests_unmarked_on_a_partial_count, "")
{
	start(FORMAT_CSV, "cycles,instructions");
	read_total(VALUES({ .value = 10, .marks = PERFCTR_MARK_PARTIAL }, EXACT(20)));
	assert_contains(print(), "20,,instructions,2000,100.00,,\n");
}

static const char *const estimated_metrics[] = {
	[FORMAT_TABLE] = "insn per cycle             (metric estimated)\n",
	[FORMAT_CSV] = "800,,instructions,2000,100.00,2.00,insn per cycle (metric estimated)\n",
	[FORMAT_JSON] = "\"insn per cycle\", \"metric-marks\": \"estimated\" }",
};

TEST_LOOP(a_metric_that_rests_on_an_estimate_says_so, "", ARRAY_SIZE(estimated_metrics))
{
	start(_i, "cycles,instructions");
	read_total(VALUES(TURNS(100, 2000, 500), EXACT(800)));
	assert_contains(print(), estimated_metrics[_i]);
}

static const struct {
	uint32_t marks;
	const char *line;
} runs_without_a_value[] = {
	{ PERFCTR_MARK_NOT_COUNTED, "100,,r1,0.00%,2000,100.00,,(estimated)\n" },
	{ PERFCTR_MARK_NOT_COUNTED | PERFCTR_MARK_PARTIAL,
	  "50,,r1,100.00%,1000,100.00,,(partial)\n" },
};

/* The first had no turn. The second ran only on cores that lack the event. */
TEST_LOOP(a_run_without_a_value_marks_the_mean, "", ARRAY_SIZE(runs_without_a_value))
{
	start(FORMAT_CSV, "r1");
	options.repeats = 2;
	read_total(VALUES(EXACT(100)));
	sheet_clear(&totals);
	read_total(VALUES({ .marks = runs_without_a_value[_i].marks }));
	sheet_add_idle_runs(&results, 0, 2, BY_NOTHING);
	ck_assert_str_eq(print(), runs_without_a_value[_i].line);
}

TEST(the_table_explains_a_value_that_the_module_marked_partial, "")
{
	start(FORMAT_TABLE, "cycles");
	read_total(VALUES({ .value = 10, .marks = PERFCTR_MARK_PARTIAL }));
	assert_contains(print(), "\n partial: some work was missed");
}

TEST(the_table_says_why_events_are_missing, "")
{
	char *text;

	start(FORMAT_TABLE, "cs,cycles,branches");
	events[1].fate = NOT_SUPPORTED;
	events[2].fate = NO_ROOM;
	read_total(VALUES(EXACT(3)));
	text = print();
	assert_contains(text, "<not supported>      cycles\n");
	assert_contains(text, "<not supported>: this CPU has no such event");
	assert_contains(text, "<not counted>: no counter was left; --passes");
}

TEST(repeats_give_the_mean_and_its_standard_error, "")
{
	start(FORMAT_CSV, "cycles");
	options.repeats = 3;
	for (uint64_t value = 90; value <= 110; value += 10) {
		read_total(VALUES(EXACT(value)));
		sheet_clear(&totals);
	}
	/* The deviation is 10, and 10 / sqrt(3) is 5.77. */
	ck_assert_str_eq(print(), "100,,cycles,5.77%,2000,100.00,,\n");
}

TEST(each_interval_is_scaled_by_its_own_turns, "")
{
	start(FORMAT_CSV, "r1");
	read_total(VALUES(TURNS(1000, 100, 10)));
	assert_contains(print(), "10000,,r1,10,10.00");
	read_total(VALUES(TURNS(1001, 200, 60)));
	assert_contains(print(), "2,,r1,50,50.00");
	read_total(VALUES(TURNS(1001, 300, 60)));
	assert_contains(print(), "<not counted>,,r1");
}

TEST(a_thread_that_moves_into_the_sum_is_not_counted_twice, "")
{
	start(FORMAT_CSV, "cycles");
	options.grouping = BY_THREAD;
	read_rows(1, (int[]){ getpid() }, VALUES(EXACT(100)));
	assert_contains(print(), format("unit-%d,100,", getpid()));
	read_total(VALUES(EXACT(130)));
	assert_contains(print(), "exited,30,");
}

TEST(a_thread_id_that_is_used_again_adds_nothing_to_the_sum, "")
{
	char *csv;

	start(FORMAT_CSV, "cycles");
	options.grouping = BY_THREAD;
	read_rows(1, (int[]){ getpid() }, VALUES(EXACT(100)));
	print();
	/* The first thread has exited at 130, and the second is at 5. */
	read_rows(2, (int[]){ getpid(), -1 }, VALUES(EXACT(5), EXACT(130)));
	csv = print();
	assert_contains(csv, format("unit-%d,0,", getpid()));
	assert_contains(csv, "exited,35,");
}

TEST(names_stay_text_in_csv, "")
{
	start(FORMAT_CSV, "cpu/event=0xc0,umask=0/");
	options.grouping = BY_THREAD;
	prctl(PR_SET_NAME, "=a,\"b\"\nc");
	read_rows(1, (int[]){ getpid() }, VALUES(EXACT(1)));
	ck_assert_str_eq(
		print(),
		format("\"'=a,\"\"b\"\"?c-%d\",1,,\"cpu/event=0xc0,umask=0/\",2000,100.00,,\n",
		       getpid()));
}

TEST(a_name_cut_in_mid_character_gives_valid_json, "")
{
	ck_assert_ptr_nonnull(setlocale(LC_CTYPE, "C.UTF-8"));
	start(FORMAT_JSON, "cycles");
	options.grouping = BY_THREAD;
	prctl(PR_SET_NAME, "\"\\\303\251\303");
	read_rows(1, (int[]){ getpid() }, VALUES(EXACT(1)));
	assert_contains(print(), "{ \"thread\": \"\\\"\\\\\303\251?-");
}

static const char *const metrics_alone[] = {
	[FORMAT_TABLE] =
		"        insn per cycle  branch-misses of all branches\n"
		"                 3.000                  1.50                          1.25%\n",
	[FORMAT_CSV] = "GHz,insn per cycle,branch-misses of all branches,\n3.000,1.50,1.25,\n",
	[FORMAT_JSON] =
		"{ \"GHz\": \"3.000\", \"insn per cycle\": \"1.50\", \"branch-misses of all branches\": \"1.25\" }\n",
};

TEST_LOOP(metric_only_puts_the_ratios_side_by_side, "", ARRAY_SIZE(metrics_alone))
{
	read_typical(_i);
	options.metric_only = true;
	assert_contains(print(), metrics_alone[_i]);
}

TEST(metric_only_keeps_its_columns_and_its_marks, "")
{
	start(FORMAT_CSV, "cycles,instructions,branches,branch-misses");
	options.metric_only = true;
	read_total(VALUES(TURNS(100, 2000, 500), EXACT(800), EXACT(0), EXACT(0)));
	ck_assert_str_eq(print(),
			 "insn per cycle,branch-misses of all branches,\n2.00,,(estimated)\n");
}

TEST(no_scale_gives_the_raw_count_as_partial, "")
{
	start(FORMAT_CSV, "r1");
	options.no_scale = true;
	read_total(VALUES(TURNS(100, 2000, 500)));
	ck_assert_str_eq(print(), "100,,r1,500,25.00,,(partial)\n");
}

TEST(a_scaled_event_has_its_unit_and_two_decimals, "")
{
	start(FORMAT_CSV, "task-clock,r1");
	events[1].unit = "Joules";
	events[1].scale = 0x1p-32;
	read_total(VALUES(EXACT(1), EXACT(0x280000000)));
	assert_contains(print(), "\n2.50,Joules,r1,2000,100.00,,\n");
}

TEST(the_table_points_to_passes_if_it_chose_to_multiplex, "")
{
	start(FORMAT_TABLE, "r1");
	plan.multiplex = options.plain_numbers = true;
	read_total(VALUES(TURNS(1000, 2000, 500)));
	ck_assert_ptr_nonnull(strstr(strstr(print(), " 4000 ") ?: "", "--passes counts them"));
}
