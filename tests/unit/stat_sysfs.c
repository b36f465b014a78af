// SPDX-License-Identifier: GPL-2.0
/* Other PMUs and the machine's parts, from a sysfs tree that each test makes. It needs no module. */
#include "../../tools/pmus.c"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "harness.h"

/*
 * Two sockets, each with two cores of two threads. The PMUs that count have the type of the
 * kernel's software events: config 0 is the clock and 2 is page faults.
 */
static const char tree[] =
	"cd \"$0\"; put() { mkdir -p \"${1%/*}\"; echo \"$2\" >\"$1\"; }\n"
	"d=bus/event_source/devices\n"
	"for p in uncore_imc_0 uncore_imc_1 uncore_imc_10 uncore_imc_free_running_0 power faulty wide; do\n"
	"	put $d/$p/type 1; put $d/$p/format/event config:0-7\n"
	"done\n"
	"for p in uncore_imc_0 uncore_imc_1 uncore_imc_10; do\n"
	"	put $d/$p/events/cas_count_read event=0x02; put $d/$p/events/cas_count_read.scale 0.5\n"
	"	put $d/$p/events/cas_count_read.unit MiB\n"
	"done\n"
	"put $d/power/cpumask 0; put $d/power/events/energy-pkg event=0\n"
	"put $d/power/events/energy-pkg.scale 1e-6; put $d/power/events/energy-pkg.unit Joules\n"
	"put $d/faulty/events/scale event=1; put $d/faulty/events/scale.scale many\n"
	"put $d/faulty/events/absent event=0xff; put $d/faulty/format/odd config9:0\n"
	"put $d/wide/format/event config:0-7,32-35; put $d/wide/format/umask config:8-15\n"
	"put $d/wide/format/edge config:18; put $d/wide/format/opc config1:4-11\n"
	"put $d/wide/events/Named event=0x104,umask=3; put $d/wide/events/asks event=1,opc=?\n"
	"put devices/system/cpu/online 0-7\n"
	"for c in $(seq 0 $1); do t=devices/system/cpu/cpu$c; s=$((c / 2 % 2))\n"
	"	mkdir -p $t/node$s $t/topology $t/cache/index0 $t/cache/index1; cd $t\n"
	"	echo $s >topology/physical_package_id; echo 0 >topology/die_id\n"
	"	echo $((c % 2 * 4)) >topology/core_id; echo $((c % 4)) >topology/cluster_id\n"
	"	echo 2 >cache/index0/level; echo $((c % 4)) >cache/index0/id\n"
	"	echo 3 >cache/index1/level; echo $s >cache/index1/id; cd \"$0\"\n"
	"done\n";

static void make_tree(bool with_topology)
{
	RUN_OK("sh", "-ec", tree, temp_path(""), with_topology ? "7" : "-1");
	setenv("SYSFS_PATH", temp_path(""), true);
}

static void need_perf_event(void)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .type = PERF_TYPE_SOFTWARE };

	if (syscall(SYS_perf_event_open, &attr, -1, 0, -1, PERF_FLAG_FD_CLOEXEC) < 0)
		skip("needs the right to open perf's events on a CPU");
}

static struct command stat_csv(const char *arguments)
{
	return RUN("sh", "-c", format("exec \"$0\" stat -x, %s", arguments), tool_path());
}

#define STAT_OK(arguments) (assert_status(stat_csv(arguments), 0).err)

static unsigned int count_lines(const char *text)
{
	unsigned int count = 0;

	for (; *text; text++)
		count += *text == '\n';
	return count;
}

TEST(terms_are_placed_as_the_formats_say, "")
{
	static const struct {
		const char *terms;
		uint64_t config, config1;
	} cases[] = {
		{ "event=0xabc,umask=16,edge", 0xa000410bc, 0 },
		{ "NAMED", 0x100000304, 0 },
		{ "umask=4,named", 0x100000404, 0 },
		{ "asks,opc=0x21", 1, 0x210 },
		{ "config=0xffffffffffffffff,config1=7", UINT64_MAX, 7 },
		{ "r1a8", 0x1a8, 0 },
	};
	struct pmu_event event;
	char *problem = NULL;

	make_tree(false);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		ck_assert_msg(!pmu_encode(&event, "wide", cases[i].terms, &problem), "%s", problem);
		ck_assert_uint_eq(event.config[0], cases[i].config);
		ck_assert_uint_eq(event.config[1], cases[i].config1);
	}
}

TEST(a_name_stands_for_each_pmu_of_its_kind, "")
{
	static const struct {
		const char *name;
		unsigned int nr;
	} cases[] = { { "imc", 3 },   { "uncore_imc", 3 }, { "UNCORE_IMC_1", 1 },
		      { "imc_1", 1 }, { "*imc*", 4 },	   { "im", 0 },
		      { "", 0 } };

	make_tree(false);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		ck_assert_uint_eq(pmus_matching(cases[i].name).nr, cases[i].nr);
}

TEST(a_wrong_event_or_a_damaged_tree_is_named, "")
{
	static const char *const cases[][2] = {
		{ "power/energy-pgk/", "has no event 'energy-pgk'" },
		{ "powr/energy-pkg/", "'powr'" },
		{ "cstate_pkg/c6-residence/", "unknown event" },
		{ "wide/evnt=1/", "has no term 'evnt'" },
		{ "wide/umask=256/", "too large" },
		{ "wide/umask=-1/", "needs a 64-bit number" },
		{ "wide/asks/", "needs a value for the term 'opc'" },
		{ "wide/named,asks/", "second event" },
		{ "wide//", "needs an event's name" },
		{ "wide/named/z", "unknown modifier 'z'" },
		{ "faulty/scale/", "the scale 'many'" },
		{ "faulty/odd=1/", "format in sysfs" },
	};

	make_tree(false);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_contains(assert_status(stat_csv(format("-e %s true", cases[i][0])), 125).err,
				cases[i][1]);
}

TEST(what_this_machine_lacks_is_not_supported_unless_strict, "")
{
	static const char *const lacking[] = { "power/energy-gpu/", "cstate_pkg/c6-residency/",
					       "amd_l3/event=1/", "faulty/absent/" };

	need_perf_event();
	make_tree(false);
	for (size_t i = 0; i < ARRAY_SIZE(lacking); i++) {
		char *csv = STAT_OK(format("-e %s true", lacking[i]));

		assert_contains(csv, format("# perfctr: cannot count '%s': ", lacking[i]));
		assert_contains(csv, format("\n<not supported>,,%s,0,100.00,,\n", lacking[i]));
		assert_status(stat_csv(format("--strict -e %s true", lacking[i])), 125);
	}
}

TEST(the_pmus_of_a_kind_are_summed_and_scaled, "")
{
	char *csv;
	int faults;

	need_perf_event();
	make_tree(false);
	csv = STAT_OK("-e ' imc_0 / event = 2 / \r\n{imc/cas_count_read/,cas_count_read}' true");
	faults = atoi(csv);
	ck_assert_int_gt(faults, 0);
	assert_contains(csv, format("\n%.2f,MiB,imc/cas_count_read/,", faults * 1.5));
	assert_contains(csv, format("\n%.2f,MiB,cas_count_read,", faults * 1.5));

	csv = STAT_OK("--no-merge -e imc/cas_count_read/ true");
	ck_assert_uint_ge(count_lines(csv), 3);
	assert_contains(csv, ",MiB,uncore_imc_10/cas_count_read/,");
	csv = STAT_OK("--pmu-filter imc_1 -e 'imc_0/event=2/,imc/cas_count_read,name=one/' true");
	assert_contains(csv, format("\n%.2f,MiB,one,", atoi(csv) * 0.5));
}

TEST(a_machine_wide_pmu_is_read_once_and_implies_all_cpus, "")
{
	char *csv;

	need_perf_event();
	make_tree(true);
	csv = STAT_OK("-A -e power/energy-pkg/ sleep 0.01");
	ck_assert_uint_eq(count_lines(csv), 1);
	assert_contains(csv, ",Joules,power/energy-pkg/,");
	ck_assert_double_ge(atof(csv + strlen("CPU0,")), 9);
	ck_assert_uint_eq(count_lines(STAT_OK("-C 0,1 -A -e power/energy-pkg/ true")), 1);
	assert_contains(RUN_OK(tool_path(), "stat", "-e", "power/energy-pkg/,user_time", "true")
				.err,
			"power/energy-pkg/ counts the whole machine");
}

TEST(a_user_is_told_which_right_a_machine_wide_pmu_needs, "")
{
	need_root();
	if (atoi(read_file("/proc/sys/kernel/perf_event_paranoid")) < 1)
		skip("any user may count the whole machine here");
	make_tree(false);
	assert_contains(assert_status(RUN("setpriv", "--bounding-set=-all", "--inh-caps=-all",
					  tool_path(), "stat", "-e", "power/energy-pkg/", "true"),
				      125)
				.err,
			"CAP_PERFMON");
}

static const char *const places[][2] = {
	{ "--per-core", "S0-D0-C0,2 S0-D0-C4,2 S1-D0-C0,2 S1-D0-C4,2 " },
	{ "--per-core -C 1,2,5", "S0-D0-C4,2 S1-D0-C0,1 " },
	{ "--per-cluster", "S0-D0-CLS0,2 S0-D0-CLS1,2 S1-D0-CLS2,2 S1-D0-CLS3,2 " },
	{ "--per-cache", "S0-D0-L3-ID0,4 S1-D0-L3-ID1,4 " },
	{ "--per-cache=l2", "S0-D0-L2-ID0,2 S0-D0-L2-ID1,2 S1-D0-L2-ID2,2 S1-D0-L2-ID3,2 " },
	{ "--per-die", "S0-D0,4 S1-D0,4 " },
	{ "-A --per-socket", "S0,4 S1,4 " },
	{ "--per-node", "N0,4 N1,4 " },
	{ "-A -C 0,1,4 -e dummy/percore/", "S0-D0-C0,0 S0-D0-C4,0 " },
	{ "-A -C 0,4 --percore-show-thread -e dummy/percore/", "CPU0,0 CPU4,0 " },
	{ "-A -e dummy/cpu=2-3,cpu=6/", "CPU2,0 CPU3,0 CPU6,0 " },
};

TEST(cpus_are_grouped_by_their_places, "")
{
	make_tree(true);
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		char *arguments = format("-a %s %s true 2>&1 | cut -d, -f1,2 | tr '\\n' ' '",
					 places[i][0],
					 strstr(places[i][0], "-e") ? "" : "-e dummy");

		ck_assert_str_eq(stat_csv(arguments).out, places[i][1]);
	}
}

TEST(list_shows_the_other_pmus, "")
{
	make_tree(false);
	assert_contains(
		RUN_OK(tool_path(), "list", "energy").out,
		"  power/energy-pkg/\n      power/event=0/, in Joules, for the whole machine\n");
	ck_assert_str_eq(RUN_OK(tool_path(), "list", "--raw-dump", "--unit", "imc_1").out,
			 format("%s\n", "uncore_imc_1/cas_count_read/ "));
}
