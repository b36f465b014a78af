// SPDX-License-Identifier: GPL-2.0
/* Imported events on the counters, and the metrics of `perfctr stat`. */
#include <json.h>
#include <perfctr.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lists.h"
#include "stat_helpers.h"

#define LOOP workload_path("loop")

static bool is_hybrid(void)
{
	return perfctr_event_table(NULL, PERFCTR_CORE_EFFICIENT, 0);
}

/* ONLY.A and ONLY.B may use counter 1 alone. The first CPU is a P-core. */
static void import_examples(void)
{
	need_pmu();
	if (strstr(perfctr_find_cpu_type(NULL, NULL), "unlisted"))
		skip("no list is imported for a CPU that has no type");
	pin_to_cpu(0);
	import_for_every_cpu(format(
		"[{'EventName': 'ONLY.A', 'EventCode': '0xc0', 'CounterMask': '1', 'Counter': '1'},"
		" {'EventName': 'ONLY.B', 'EventCode': '0xc0', 'CounterMask': '2', 'Counter': '1'},"
		" {'EventName': 'NO.COUNTER', 'EventCode': '0xc0', 'CounterMask': '1', 'Counter': '15'},"
		" {'EventName': 'MY.BRANCHES', 'EventCode': '%s'},"
		" {'MetricName': 'tma_dense', 'MetricExpr': 'MY.BRANCHES:u / instructions:u',"
		"  'ScaleUnit': '100%%', 'MetricGroup': 'Mine'},"
		" {'MetricName': 'far', 'MetricExpr': 'UNC_M.READS', 'MetricGroup': 'Mine'},"
		" {'MetricName': 'void', 'MetricExpr': 'instructions:u / (0 * instructions:u)'},"
		" {'MetricName': '=SUM(A1)', 'MetricExpr': 'instructions:u'},"
		" {'MetricName': 'a', 'MetricExpr': 'ONLY.A:u / instructions:u'},"
		" {'MetricName': 'b', 'MetricExpr': 'ONLY.B:u / instructions:u'},"
		" {'MetricName': 'both', 'MetricExpr': 'ONLY.A:u + ONLY.B:u'}]",
		is_amd() ? "0xc2" : "0xc4"));
}

/* The value of the metric whose unit column is `label`, but for a hybrid's core type. */
static double metric_value(const char *csv, const char *label)
{
	return atof(stat_field(csv, is_hybrid() ? format("%s [cpu_core]", label) : label, -1));
}

TEST(the_module_keeps_an_event_to_its_listed_counters, "cpu")
{
	struct perfctr_error error;
	struct perfctr *set;

	import_examples();
	set = perfctr_open("ONLY.A:u,r020000c0:u", NULL, &error);
	ck_assert_msg(set, "%s", error.message);
	perfctr_close(set);
	ck_assert_ptr_null(perfctr_open("ONLY.A:u,ONLY.B:u", NULL, &error));
	ck_assert_int_eq(error.refusal.reason, PERFCTR_NO_COUNTER);
	ck_assert_ptr_null(perfctr_open("NO.COUNTER:u", NULL, &error));
	ck_assert_int_eq(error.refusal.reason, PERFCTR_UNSUPPORTED_EVENT);
}

TEST(a_metric_is_its_formula_over_the_counts_beside_it, "cpu")
{
	char *csv;

	import_examples();
	csv = STAT_CSV("-M", " DENSE,tma_dense", "-e", "branches:u,instructions:u", "--passes",
		       LOOP);
	ck_assert_double_eq_tol(metric_value(csv, "%  tma_dense"),
				100.0 * stat_value(csv, "branches:u") / LOOP_INSTRUCTIONS, 0.01);
	ck_assert_uint_eq(stat_occurrences(csv, "tma_dense"), 1);
}

TEST(a_metrics_name_stays_text_in_csv, "")
{
	import_examples();
	assert_contains(STAT_CSV("-M", "=SUM(A1)", LOOP), ",'=SUM(A1)");
}

TEST(ipc_is_built_in_and_works_for_a_member_of_the_group, "cpu")
{
	char *csv;

	need_pmu();
	need_root();
	become_member();
	csv = STAT_CSV("-M", "ipc", "-M", "CPI", LOOP);
	ck_assert_double_eq_tol(atof(stat_field(csv, "IPC", -1)),
				(double)stat_value(csv, "instructions:u") /
					stat_value(csv, "cycles:u"),
				0.01);
	ck_assert_uint_eq(stat_occurrences(csv, "\n"), 4);
}

TEST(a_metric_that_lacks_an_event_is_refused_and_its_group_goes_on, "")
{
	struct command run;

	import_examples();
	run = assert_status(RUN_TOOL("stat", "-M", "far", "echo", "ran"), 125);
	assert_contains(run.err, "metric 'far' is refused: it needs 'UNC_M.READS'");
	ck_assert_str_eq(run.out, "");
	run = assert_status(RUN_TOOL("stat", "-M", "mine", LOOP), 0);
	assert_contains(run.err, "'UNC_M.READS'");
	assert_contains(run.err, "%  tma_dense");
	assert_contains(assert_status(RUN_TOOL("stat", "-M", "nearly", LOOP), 125).err,
			"unknown metric or group 'nearly'");
}

TEST(metrics_that_do_not_fit_are_marked_or_exact_in_passes, "")
{
	char *csv;

	need_direct("say in which counter an event gets");
	import_examples();
	csv = STAT_CSV("-M", "a,b,both", workload_path("loop_long"));
	ck_assert_uint_eq(stat_occurrences(strstr(csv, "\n,,,,,"), " (estimated)\n"), 3);
	assert_contains(RUN_OK(tool_path(), "stat", "-M", "a,b", LOOP).err, "--passes");

	csv = STAT_CSV("-M", "a,b,both", "--passes", LOOP);
	ck_assert_ptr_null(strstr(csv, "estimated"));
	ck_assert_double_eq_tol(metric_value(csv, "both"),
				(metric_value(csv, "a") + metric_value(csv, "b")) *
					LOOP_INSTRUCTIONS,
				0.02 * LOOP_INSTRUCTIONS);
}

TEST(a_metric_of_partial_counts_is_marked_and_one_with_no_value_is_still_json, "")
{
	struct json_object *line;
	char *json;

	import_examples();
	assert_contains(strstr(STAT_CSV("-M", "dense", "sh", "-c", "sleep 5 >&- 2>&- &"),
			       "tma_dense"),
			"(partial)");
	json = RUN_OK(tool_path(), "stat", "-j", "-M", "void", LOOP).err;
	line = json_tokener_parse(strchr(json, '\n'));
	ck_assert_int_eq(json_object_object_length(line), 2);
	ck_assert_ptr_null(json_object_object_get(line, "metric-value"));
	assert_contains(json_object_get_string(json_object_object_get(line, "metric-unit")),
			"void");
}

TEST(level_2_adds_up_to_level_1_or_the_cpu_is_said_to_lack_it, "cpu")
{
	static const char *const shares[][3] = {
		{ "retiring", "heavy operations", "light operations" },
		{ "bad speculation", "branch mispredicts", "machine clears" },
		{ "frontend bound", "fetch latency", "fetch bandwidth" },
		{ "backend bound", "memory bound", "core bound" },
	};
	bool has_it = false;
	struct command run;
	const char *table;
	double sum = 0;

	need_pmu();
	pin_to_cpu(0);
	for (int depth = 0; (table = perfctr_event_table(NULL, 0, depth)); depth++)
		has_it |= !strcmp(table, "goldencove") || !strcmp(table, "zen4");
	run = RUN_TOOL("stat", "-x,", "--topdown", "--td-level=2", "--passes", LOOP);
	if (!has_it) {
		assert_contains(assert_status(run, 125).err, "no top-down level 2");
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(shares); i++) {
		double whole = metric_value(assert_status(run, 0).err, shares[i][0]);

		ck_assert_double_eq_tol(metric_value(run.err, shares[i][1]) +
						metric_value(run.err, shares[i][2]),
					whole, in_rig() && !is_amd() ? 0.15 : 5);
		sum += whole;
	}
	ck_assert_double_eq_tol(sum, 100, 0.25);
	ck_assert(!!strstr(STAT_CSV("--topdown", LOOP), "core bound") ==
		  (!is_amd() && !is_hybrid()));
	ck_assert_ptr_null(strstr(STAT_CSV("--topdown", "--td-level=1", LOOP), "core bound"));
}

TEST(with_nothing_imported_a_name_of_the_installed_perf_counts_its_event, "cpu")
{
	const char *type = perfctr_find_cpu_type(NULL, NULL);
	const char *name = "ex_ret_brn:u", *raw = "r00c2:u";
	char *csv;

	need_pmu();
	need_program("perf");
	if (strncmp(type, "zen", 3) || strstr(type, "unlisted"))
		skip("only on Zen is perf sure to know a name that libpfm4 lacks");
	ck_assert_ptr_null(perfctr_parse(name, NULL, 0, NULL));
	csv = STAT_CSV("-e", name, "-e", raw, LOOP);
	ck_assert_uint_eq(stat_value(csv, name), stat_value(csv, raw));
}

TEST(roots_import_serves_all_users_and_privileged_programs, "")
{
	char *copy = temp_path("perfctr");

	need_rig("it writes to /var/lib");
	need_root();
	RUN_OK("mount", "-t", "tmpfs", "none", "/var/lib");
	undo_with("umount /var/lib");
	import_for_every_cpu("[{'EventName': 'MY.EVENT', 'EventCode': '0x11'}]");
	write_list("all/all.json", "[{'EventName': 'MY.EVENT', 'EventCode': '0x22'}]");
	RUN_OK("sh", "-c", "umask 077; PERFCTR_DATA= \"$0\" import \"$1\"", tool_path(),
	       temp_path("lists"));

	/* A privileged program doesn't look for libraries beside itself, so this one is static. */
	RUN_OK("cp", build_path("tests/print-select"), copy);
	RUN_OK("chmod", "-R", "a+rX", temp_path("data"));
	RUN_OK("cp", copy, temp_path("setgid"));
	ck_assert_int_eq(chmod(temp_path("setgid"), 02755), 0);
	become_outsider();
	ck_assert_str_eq(RUN_OK(copy, "my.event").out, "11\n");
	ck_assert_str_eq(RUN_OK(temp_path("setgid"), "my.event").out, "22\n");
	unsetenv("PERFCTR_DATA");
	setenv("HOME", temp_path(""), 1);
	ck_assert_str_eq(RUN_OK(copy, "my.event").out, "22\n");
}
