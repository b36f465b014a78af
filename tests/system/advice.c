// SPDX-License-Identifier: GPL-2.0
/*
 * Each test provokes a refusal through the library, checks the cause that its message names, and
 * then does what the message says. tests/unit/messages.c has the refusals that no guest can give.
 */
#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "actors.h"
#include "lib_helpers.h"
#include "probes.h"
#include "sampler.h"

#define YAMA_SCOPE "/proc/sys/kernel/yama/ptrace_scope"
#define MAX_TASKS "/sys/module/perfctr/parameters/max_tasks"

#define ON_PROCESS(id) OPTIONS(.target = PERFCTR_TARGET_PROCESS, .pid = id)

/* Opening must fail with a message that holds `cause` and then `step`. Returns the message. */
static char *assert_told(const char *events, const struct perfctr_options *options,
			 const char *cause, const char *step)
{
	struct perfctr_error error;

	ck_assert_msg(!perfctr_open(events, options, &error), "'%s' was accepted", events);
	assert_contains(error.message, cause);
	assert_contains(strstr(error.message, cause), step);
	return format("%s", error.message);
}

static void assert_opens(const char *events, const struct perfctr_options *options)
{
	perfctr_close(lib_open(events, options));
}

static char *list_of(const char *event, unsigned int copies)
{
	return copies > 1 ? format("%s,%s", event, list_of(event, copies - 1)) :
			    format("%s", event);
}

static const struct {
	const char *refused, *cause, *step, *mended;
} bad_events[] = {
	{ "tsc:u", "can't tell user from kernel", "leave out its :u", "tsc" },
	{ "migrations/period=9/", "only counts", "page-faults", "page-faults/period=9/" },
	{ "cpu-clock/period=9/", "from 20000 to", "that range", "cpu-clock/period=20000/" },
	{ "cpu-clock/period=99999/p", "precisely", "its :p", "cpu-clock/period=99999/" },
	{ "r2000c0:u", "reserved", "any-thread bits", "rc0:u" },
	{ "r8000000000c0:u", "reserved on this CPU", "check its code", "rc0:u" },
	{ "cpu/event=0xc0,offcore_rsp=1/u", "second register", "leave it out", "cpu/event=0xc0/u" },
};

TEST_LOOP(a_bad_event_is_accepted_once_mended_as_told, "", ARRAY_SIZE(bad_events))
{
	need_pmu();
	if (is_amd() && strstr(bad_events[_i].refused, "offcore"))
		skip("AMD has no second registers");
	assert_told(bad_events[_i].refused, NULL, bad_events[_i].cause, bad_events[_i].step);
	assert_opens(bad_events[_i].mended, NULL);
}

TEST(options_that_do_not_go_together_are_named, "")
{
	need_root();
	assert_told("cs", OPTIONS(.pid = getpid()), "takes no pid", "PERFCTR_TARGET_PROCESS");
	assert_opens("cs", ON_PROCESS(getpid()));

	assert_told("cs", OPTIONS(.target = PERFCTR_TARGET_CPUS, .flags = PERFCTR_SET_INHERIT),
		    "doesn't follow tasks", "leave out PERFCTR_SET_INHERIT");
	assert_opens("cs", OPTIONS(.target = PERFCTR_TARGET_CPUS));

	assert_told("faults/period=9/", OPTIONS(.flags = PERFCTR_SET_INHERIT, .signal = SIGURG),
		    "one thread alone", "leave out the signal");
	assert_opens("faults/period=9/", OPTIONS(.flags = PERFCTR_SET_INHERIT));

	assert_told("faults/period=9/", OPTIONS(.signal = NSIG), "no signal", "kill -l");
	assert_opens("faults/period=9/", OPTIONS(.signal = SIGRTMAX));
}

static uint64_t number_after(const char *text, const char *label)
{
	assert_contains(text, label);
	return strtoull(strstr(text, label) + strlen(label), NULL, 10);
}

TEST(both_ends_of_the_range_that_is_offered_for_a_period_are_accepted, "cpu")
{
	const char *event = "instructions:pu", *message;
	uint64_t least, most;

	need_pmu();
	if (!raw_info(0).core[0].pebs_format) {
		assert_told(event, OPTIONS(.period = PERIOD), is_amd() ? "precise" : "PEBS", " :p");
		assert_opens("instructions:u", OPTIONS(.period = PERIOD));
		return;
	}
	message = assert_told(event, OPTIONS(.period = 1ULL << 50), "period must be", "that range");
	least = number_after(message, "from ");
	most = number_after(message, " to ");
	assert_opens(event, OPTIONS(.period = least));
	assert_opens(event, OPTIONS(.period = most));
	ck_assert_str_eq(assert_told(event, OPTIONS(.period = least - 1), "", ""), message);
	ck_assert_str_eq(assert_told(event, OPTIONS(.period = most + 1), "", ""), message);

	message = assert_told(event, OPTIONS(.frequency = 1 << 30), "frequency must", "that range");
	assert_opens(event, OPTIONS(.frequency = number_after(message, " to ")));
}

TEST(a_list_that_is_too_long_gets_the_step_that_suits_it, "")
{
	const struct perfctr_options *multiplex = OPTIONS(.flags = PERFCTR_SET_MULTIPLEX);
	const char *fitting = list_of("branches:u", general_counters());
	const char *too_many = format("%s,%s", fitting, fitting);

	assert_told(too_many, NULL, "beside the events before it", "take turns");
	assert_opens(too_many, multiplex);

	assert_told(format("{%s}", too_many), NULL, "no counter", "fewer events into its group");
	assert_told(format("{%s}", too_many), multiplex, "no counter", "into its group");
	assert_opens(format("{%s},{%s}", fitting, fitting), multiplex);

	assert_told(too_many, OPTIONS(.period = PERIOD), "no counter", "sample fewer at once");
	assert_told(too_many, OPTIONS(.flags = PERFCTR_SET_MULTIPLEX, .period = PERIOD),
		    "can't sample", "use fewer events");
	assert_opens(fitting, OPTIONS(.flags = PERFCTR_SET_MULTIPLEX, .period = PERIOD));
}

TEST(the_advice_on_second_registers_works, "")
{
	const char *list = "LLC-loads:u,LLC-load-misses:u,LLC-stores:u";

	need_rig("it counts on Skylake's two offcore registers");
	if (strncmp(raw_info(0).cpu_type, "skylake", strlen("skylake")))
		skip("needs Skylake");
	assert_told(list, NULL, "second register can't hold", "take turns");
	assert_opens(list, OPTIONS(.flags = PERFCTR_SET_MULTIPLEX));

	assert_told("r01cd:pu", OPTIONS(.period = PERIOD), "no threshold", "ldlat=3");
	assert_opens("cpu/event=0xcd,umask=1,ldlat=3/pu", OPTIONS(.period = PERIOD));
}

TEST(a_process_that_holds_the_counters_itself_is_not_told_to_wait, "")
{
	struct perfctr *own = lib_open(list_of("branches:u", general_counters()), NULL);

	assert_told("branch-misses:u", NULL, "this process has another set open",
		    "; close that set");
	perfctr_close(own);
	assert_opens("branch-misses:u", NULL);
}

static void hold_every_counter(void *target)
{
	lib_open(list_of("branches:u", general_counters()), ON_PROCESS(*(pid_t *)target));
}

static void hold_every_counter_from_a_brief_thread(void *target)
{
	run_in_thread(hold_every_counter, target);
}

TEST_LOOP(a_members_own_other_process_is_named_as_the_holder, "", 2)
{
	struct puppet *target, *holder;

	need_pmu();
	become_member();
	target = puppet_process();
	holder = puppet_process();
	puppet_call(holder, _i ? hold_every_counter_from_a_brief_thread : hold_every_counter,
		    &target->tid);
	assert_told("branch-misses:u", ON_PROCESS(target->tid),
		    format("while process %d (system) is counting", holder->tid), "; wait for it");
	puppet_kill(holder);
	assert_opens("branch-misses:u", ON_PROCESS(target->tid));
}

TEST(a_busy_pmu_is_free_once_each_user_that_was_named_has_gone, "")
{
	const struct perfctr_options *demand = OPTIONS(.flags = PERFCTR_SET_DIRECT);
	int perf;

	need_direct("lease");
	set_setting(LEASE_PARAMETER, "idle");
	set_watchdog(true);
	perf = perf_open(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, true);
	assert_told("cycles", demand, "nmi_watchdog=0", format("process %d", getpid()));
	set_watchdog(false);
	assert_told("cycles", demand, format("process %d", getpid()),
		    "use shared mode, or end that");
	assert_opens("cycles", OPTIONS(.flags = PERFCTR_SET_SHARED));
	close(perf);
	assert_opens("cycles", demand);
}

TEST(a_forbidden_lease_is_allowed_as_told, "")
{
	const struct perfctr_options *demand = OPTIONS(.flags = PERFCTR_SET_DIRECT);

	need_pmu();
	set_setting(LEASE_PARAMETER, "never");
	assert_told("cycles", demand, "lease=never", "'pause' to " LEASE_PARAMETER);
	set_setting(LEASE_PARAMETER, "pause");
	assert_opens("cycles", demand);
}

TEST(the_limits_on_sets_and_threads_give_way_as_told, "")
{
	struct perfctr *last;

	puppet_thread();
	set_setting(MAX_TASKS, "1");
	assert_told("cs", ON_PROCESS(getpid()), "more than 1 threads", MAX_TASKS);
	set_setting(MAX_TASKS, "2");
	assert_opens("cs", ON_PROCESS(getpid()));

	for (int i = 0; i < PERFCTR_MAX_SETS; i++)
		last = lib_open("cs", NULL);
	assert_told("cs", NULL, "at most 16 sets", "close one");
	perfctr_close(last);
	assert_opens("cs", NULL);
}

TEST(a_task_that_ps_still_shows_is_said_to_have_exited, "")
{
	struct puppet *zombie = puppet_process();

	puppet_exit(zombie);
	assert_told("cs", ON_PROCESS(zombie->tid), "has exited", "ps");
}

static void forbid_tracing(void *unused __attribute__((unused)))
{
	prctl(PR_SET_DUMPABLE, 0);
}

TEST(yama_is_not_blamed_for_a_task_that_is_out_of_reach_without_it, "")
{
	struct puppet *protected;

	set_setting(YAMA_SCOPE, "1");
	become_member();
	assert_told("cs", ON_PROCESS(getppid()), "it is another user's", "run as root");
	protected = puppet_process();
	puppet_call(protected, forbid_tracing, NULL);
	assert_told("cs", ON_PROCESS(protected->tid), "protected from tracing", "run as root");
}

static void join_the_group(void *unused __attribute__((unused)))
{
	become_member();
}

static void be_told_of_yama(void *sibling)
{
	become_member();
	assert_told("cs", ON_PROCESS(*(pid_t *)sibling), "Yama", "kernel.yama.ptrace_scope=0");
	assert_opens("cs", ON_PROCESS(puppet_process()->tid));
}

static void attach_as_a_member(void *sibling)
{
	become_member();
	assert_opens("cs", ON_PROCESS(*(pid_t *)sibling));
}

TEST(yama_allows_descendants_alone_until_it_is_turned_off_as_told, "")
{
	struct puppet *sibling = puppet_process();

	set_setting(YAMA_SCOPE, "1");
	puppet_call(sibling, join_the_group, NULL);
	run_in_child(be_told_of_yama, &sibling->tid);
	set_setting(YAMA_SCOPE, "0");
	run_in_child(attach_as_a_member, &sibling->tid);
}

TEST(the_root_of_a_user_namespace_is_not_just_told_to_run_as_root, "")
{
	become_member();
	if (unshare(CLONE_NEWUSER))
		skip("users may not create namespaces");
	write_file("/proc/self/uid_map", format("0 %d 1", TEST_UID));
	assert_told("faults:k", NULL, "CAP_PERFMON", "outside any container or user namespace");
	assert_opens("faults:u", NULL);
	assert_told("cs", OPTIONS(.target = PERFCTR_TARGET_CPUS), "whole CPUs", "outside any");
}

TEST(under_lockdown_nobody_is_told_that_root_may_count_kernel_mode, "lockdown")
{
	const char *path = "/sys/kernel/security/lockdown", *message;

	need_root();
	if (in_rig() && !strcmp(getenv("CK_INCLUDE_TAGS") ?: "", "lockdown"))
		try_write_file(path, "confidentiality");
	if (access(path, R_OK) || !strstr(read_file(path), "[confidentiality]"))
		skip("needs a locked-down kernel, or a guest of its own");
	assert_told("faults:k", NULL, "lockdown forbids", "(:u)");
	become_member();
	message = assert_told("faults:k", NULL, "CAP_PERFMON", "(:u)");
	/* Some kernels show the state of lockdown to root alone. */
	ck_assert(access(path, R_OK) || !strstr(message, "root"));
	assert_opens("faults:u", NULL);
}

TEST(an_event_that_is_unsafe_beside_a_sibling_counts_without_smt, "smt")
{
	const char *event = "r81d0:u";

	if (strcmp(raw_info(0).cpu_type, "haswell") || !(raw_info(0).features & PERFCTR_HAS_SMT))
		skip("needs Haswell with SMT");
	assert_told(event, NULL, "corrupts the sibling", "nosmt");
	set_setting("/sys/devices/system/cpu/smt/control", "off");
	assert_opens(event, NULL);
}

TEST(a_set_that_has_had_a_reader_is_told_that_stopping_is_not_enough, "")
{
	const struct perfctr_options *options = OPTIONS(.records = PERFCTR_RECORD_TASKS);
	struct perfctr *set = lib_open("cs", options);
	struct perfctr_error error;

	perfctr_reader_close(perfctr_reader_open(set, 1, NULL));
	ck_assert_int_eq(perfctr_configure(set, "tsc", options, &error), -EBUSY);
	assert_contains(error.message, "once it has had a reader, open a new set");
	assert_opens("tsc", options);
}

TEST(rings_that_are_refused_can_be_had_as_told, "")
{
	const unsigned int pages = 16;
	struct rlimit limit = { 0, (pages + 1) * PAGE * raw_info(0).cpu_ids };
	struct perfctr_error error;
	struct perfctr *set;

	need_cpus(2);
	ck_assert_int_eq(setrlimit(RLIMIT_MEMLOCK, &limit), 0);
	become_member();
	set = lib_open("cs",
		       OPTIONS(.flags = PERFCTR_SET_INHERIT, .records = PERFCTR_RECORD_TASKS));
	ck_assert_ptr_null(perfctr_reader_open(set, 0, &error));
	assert_contains(error.message, "leaves: raise the limit");

	/* At twice the size the first ring fits, and a later one doesn't. */
	limit.rlim_cur = limit.rlim_max;
	ck_assert_int_eq(setrlimit(RLIMIT_MEMLOCK, &limit), 0);
	ck_assert_ptr_null(perfctr_reader_open(set, 2 * pages, &error));
	assert_contains(error.message, "ask for fewer pages");
	ck_assert_msg(perfctr_reader_open(set, pages, &error), "%s", error.message);

	ck_assert_ptr_null(perfctr_reader_open(set, 1, &error));
	assert_contains(error.message, "ask for 0 pages");
	ck_assert_msg(perfctr_reader_open(set, 0, &error), "%s", error.message);
}
