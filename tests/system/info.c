// SPDX-License-Identifier: GPL-2.0
/* perfctr info and perfctr list beside the module, on each CPU and with each obstacle. */
#include <cpuid.h>
#include <glob.h>
#include <json.h>
#include <linux/perf_event.h>
#include <perfctr.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "actors.h"

#define LEAF_7_EDX_HYBRID (1U << 15)

static char *info_output(void)
{
	return RUN_OK(tool_path(), "info").out;
}

/* The text after "LABEL:" and its padding, to the end of the line. */
static char *field(const char *output, const char *label)
{
	const char *start = strstr(output, format("\n%s:", label));

	ck_assert_msg(start, "no '%s' in:\n%s", label, output);
	start += strlen(label) + 2;
	start += strspn(start, " ");
	return format("%.*s", (int)strcspn(start, "\n"), start);
}

static bool has_hybrid_cpuid(void)
{
	unsigned int eax, ebx, ecx, edx;

	return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && edx & LEAF_7_EDX_HYBRID;
}

TEST(info_shows_each_core_types_table_and_counters, "cpu")
{
	struct perfctr_info info = raw_info(PERFCTR_INFO_PROBE);
	char *out = info_output(), *rest = out;

	assert_contains(field(out, "CPU type"), info.cpu_type);
	for (int core = 0; core < PERFCTR_MAX_CORE_TYPES; core++) {
		const struct perfctr_core_info *pmu = &info.core[core];

		if (!(info.core_types & 1U << core))
			continue;
		assert_contains(field(rest, "Event tables"), pmu->table);
		assert_contains(field(rest, "General counters"),
				pmu->general ?
					format("%d of %d bits", __builtin_popcount(pmu->general),
					       pmu->general_width) :
					"none");
		rest = strstr(rest, "PEBS:");
	}
	ck_assert_int_eq(!!strstr(out, "P-cores"), !!(info.features & PERFCTR_HAS_HYBRID));
	ck_assert_int_eq(!!strstr(out, "\nGuard:"), !!(info.features & PERFCTR_HAS_GUARD));
	if (in_rig() && has_hybrid_cpuid())
		assert_contains(out, "E-cores, 1 online");
}

TEST(info_says_whether_the_pmu_can_be_had_and_why_not, "cpu")
{
	static const char *const words[] = {
		[PERFCTR_OK] = "available",
		[PERFCTR_NO_PMU] = "not available: this machine has no PMU",
		[PERFCTR_UNSUPPORTED_PMU] = "not available: perfctr doesn't drive",
		[PERFCTR_DEAD_PMU] =
			"not available: the CPU announces counters, but they never move",
		[PERFCTR_FAULTY_PMU] = "not available: a counter register",
	};
	unsigned int reason = raw_info(PERFCTR_INFO_PROBE).lease.reason;
	char *out = info_output();

	if (!reason)
		need_direct("lease");
	assert_contains(field(out, "Mode"), reason ? "none" : "direct");
	ck_assert_uint_lt(reason, ARRAY_SIZE(words));
	ck_assert_str_eq(format("%.*s", (int)strlen(words[reason]), field(out, "Lease")),
			 words[reason]);
	ck_assert_str_eq(field(out, "RDPMC"),
			 reason ? "not available without the lease" : "available");
}

TEST(the_library_and_the_module_find_the_same_cpu_type, "cpu")
{
	need_pmu();
	ck_assert_str_eq(perfctr_find_cpu_type(NULL, NULL), raw_info(0).cpu_type);
}

TEST(an_unlisted_model_is_said_to_have_no_table, "cpu")
{
	if (!strstr(raw_info(0).cpu_type, "unlisted"))
		skip("this model is listed");
	assert_contains(field(info_output(), "CPU type"), "no table matches this model");
	assert_contains(RUN_OK(tool_path(), "list", "LLC-loads").out, "LLC-loads  [unsupported]");
}

TEST(online_and_available_cpus_are_two_figures, "")
{
	int cpus = online_cpus();
	char *out;

	need_rig("every CPU starts online");
	need_cpus(2);
	set_cpu_online(1, false);
	out = info_output();
	ck_assert_str_eq(field(out, "CPUs online"), format("%d", cpus - 1));
	ck_assert_str_eq(field(out, "CPUs available"), format("%d", cpus));

	become_outsider();
	out = assert_status(RUN_TOOL("info"), 1).out;
	ck_assert_str_eq(field(out, "CPUs online"), format("%d", cpus - 1));
	ck_assert_str_eq(field(out, "CPUs available"), format("%d", cpus));
}

TEST(info_blames_the_watchdog_where_the_module_may_not_pause_it, "")
{
	char *out;

	need_pmu();
	set_setting(LEASE_PARAMETER, "idle");
	set_watchdog(true);
	out = info_output();
	assert_contains(field(out, "Mode"), "shared");
	assert_contains(field(out, "Lease"), "kernel.nmi_watchdog=0");
	ck_assert_str_eq(field(out, "NMI watchdog"), "on");

	set_setting(LEASE_PARAMETER, "pause");
	out = info_output();
	ck_assert_str_eq(field(out, "Mode"), "direct");
	ck_assert(!strncmp(field(out, "NMI watchdog"), "on", 2));
}

TEST(info_says_why_sets_are_shared_while_perf_is_idle, "")
{
	struct perfctr_config config = RAW_CONFIG(USER_INSTRUCTIONS);
	char *out;

	need_pmu();
	set_setting(LEASE_PARAMETER, "never");
	out = info_output();
	assert_contains(field(out, "Mode"), "shared");
	assert_contains(field(out, "Lease"), "lease is 'never'");
	ck_assert_str_eq(field(out, "RDPMC"), "not available without the lease");

	raw_create(config);
	set_setting(LEASE_PARAMETER, "pause");
	assert_contains(field(info_output(), "Lease"), "until the open shared sets are closed");
}

TEST(info_names_the_process_that_keeps_the_pmu_busy, "")
{
	struct perf_event_attr attr = { .size = sizeof(attr),
					.config = PERF_COUNT_HW_INSTRUCTIONS };

	need_rig("no other process uses perf_event");
	need_direct("lease");
	ck_assert_int_ge(syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC), 0);
	assert_contains(field(info_output(), "Lease"), format("process %d", getpid()));
}

TEST(info_tells_when_other_sets_hold_the_lease, "")
{
	need_direct("lease");
	RAW_SELF(USER_INSTRUCTIONS);
	assert_contains(field(info_output(), "Lease"), "available; other sets hold it");
}

TEST(info_finds_that_rdpmc_is_switched_off, "")
{
	glob_t setting;

	need_direct("RDPMC");
	if (glob("/sys/bus/event_source/devices/cpu*/rdpmc", 0, NULL, &setting))
		skip("the kernel has no rdpmc setting");
	set_setting(setting.gl_pathv[0], "0");
	assert_contains(field(info_output(), "RDPMC"), "rdpmc setting is 0");
	become_member();
	assert_contains(field(info_output(), "RDPMC"), "rdpmc setting may be 0");
}

TEST(info_does_not_blame_the_setting_while_rdpmc_is_withheld, "")
{
	struct perfctr_options cpus = { .size = sizeof(cpus), .target = PERFCTR_TARGET_CPUS };

	need_root();
	need_direct("RDPMC");
	ck_assert_ptr_nonnull(perfctr_open("branches", &cpus, NULL));
	become_member();
	assert_contains(field(info_output(), "RDPMC"), "while another set counts CPUs");
}

TEST(info_shows_what_the_caller_may_count, "")
{
	need_root();
	assert_contains(field(info_output(), "Access"), "user and kernel mode");
	become_member();
	assert_contains(field(info_output(), "Access"), "needs CAP_PERFMON");
}

TEST(a_denied_device_is_diagnosed_and_the_tables_are_still_shown, "")
{
	char *type = format("%s", perfctr_find_cpu_type(NULL, NULL)), *out;

	become_outsider();
	out = assert_status(RUN_TOOL("info"), 1).out;
	assert_contains(field(out, "Module"), "usermod -aG perfctr");
	assert_contains(field(out, "CPU type"), type);
	assert_contains(RUN_OK(tool_path(), "list").out, format("CPU type %s\n", type));
}

TEST(a_missing_module_is_diagnosed, "")
{
	char *out;

	need_rig("it unloads the module");
	undo_with(LOAD_MODULE);
	RUN_OK("rmmod", "perfctr");
	out = assert_status(RUN_TOOL("info"), 1).out;
	assert_contains(field(out, "Module"), "sudo modprobe perfctr");
	assert_contains(field(out, "Event tables"),
			perfctr_event_table(NULL, PERFCTR_CORE_MAIN, 0));
}

static const char *text_of(struct json_object *object, const char *key)
{
	return json_object_get_string(json_object_object_get(object, key));
}

static void hold_the_lease(void *unused)
{
	(void)unused;
	perfctr_open("instructions", NULL, NULL);
}

static void assert_opens_as_listed(struct json_object *events, bool memory)
{
	struct perfctr_options sampling = { .size = sizeof(sampling),
					    .period = 100000,
					    .sample_type = PERFCTR_SAMPLE_IP };

	for (size_t i = 0; i < json_object_array_length(events); i++) {
		struct json_object *event = json_object_array_get_idx(events, i);
		bool listed = !strcmp(text_of(event, "supported"), "true") &&
			      !strcmp(text_of(event, "stat_only"), "false");
		struct perfctr_error error = { .message = "it opens" };
		struct perfctr *set;

		if (memory == !!strcmp(text_of(event, "kind"), "memory"))
			continue;
		set = perfctr_open(text_of(event, "name"), memory ? &sampling : NULL, &error);
		if (listed != !!set)
			ck_abort_msg("%s is listed as %ssupported, but %s", text_of(event, "name"),
				     listed ? "" : "un", error.message);
		perfctr_close(set);
	}
}

TEST(list_calls_supported_exactly_what_the_module_accepts, "cpu")
{
	struct json_object *root = json_tokener_parse(RUN_OK(tool_path(), "list", "-j").out);
	struct json_object *events = json_object_object_get(root, "events");
	unsigned int reason = raw_info(PERFCTR_INFO_PROBE).lease.reason;

	if (reason == PERFCTR_DEAD_PMU || reason == PERFCTR_FAULTY_PMU)
		skip("only a lease shows that the PMU is broken, and list takes none");
	ck_assert_str_eq(text_of(root, "cpu_type"), raw_info(0).cpu_type);
	ck_assert_uint_ge(json_object_array_length(events), 58);

	/* Memory events may need shared mode. The many others need not take the lease each. */
	assert_opens_as_listed(events, true);
	puppet_call(puppet_process(), hold_the_lease, NULL);
	assert_opens_as_listed(events, false);
}
