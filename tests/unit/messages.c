// SPDX-License-Identifier: GPL-2.0
/* The library's sentences, and what it refuses before it asks the module. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"
#undef PRINTF_LIKE
#include "harness.h"

#define LAST_REASON PERFCTR_TSC_IN_USE

static struct perfctr_error explain(struct perfctr_config config, const char *list)
{
	struct perfctr_error error;

	ck_assert_int_eq(pfc_explain_refusal(EIO, &config, perfctr_parse(list, NULL, 0, NULL),
					     &error),
			 -EIO);
	return error;
}

/* The list's second event is the one at fault. */
static struct perfctr_error refuse(enum perfctr_reason reason, int detail, const char *list)
{
	return explain((struct perfctr_config){ .refusal = { .reason = reason, 1, detail } }, list);
}

TEST(every_reason_has_its_own_cause_and_a_next_step_and_names_the_event, "")
{
	static struct perfctr_error errors[LAST_REASON + 1];

	for (int reason = 1; reason <= LAST_REASON; reason++) {
		const char *step;

		errors[reason] = refuse(reason, 7, "cycles,branches:u");
		ck_assert_int_eq(errors[reason].refusal.reason, reason);
		ck_assert_int_eq(errors[reason].refusal.event, 1);
		assert_contains(errors[reason].message, "cannot count 'branches:u': ");
		step = strstr(errors[reason].message, "; ");
		ck_assert_msg(step && step[-1] != ' ' && strlen(step) > 12 &&
				      !strstr(step, "(null)") &&
				      !strstr(step, "upgrade libperfctr"),
			      "%s", errors[reason].message);
		for (int other = 1; other < reason; other++)
			ck_assert_str_ne(errors[reason].message, errors[other].message);
	}
}

TEST(a_reason_from_a_newer_module_asks_for_an_upgrade, "")
{
	assert_contains(refuse(LAST_REASON + 1, 0, "cycles,cycles").message, "upgrade libperfctr");
	assert_contains(refuse(-1, 0, "cycles,cycles").message, "upgrade libperfctr");
}

TEST(a_lack_of_counters_names_their_holder_where_it_may, "")
{
	assert_contains(refuse(PERFCTR_NO_COUNTER, getppid(), "cycles,cycles").message,
			format("process %d (unit)", getppid()));
	assert_contains(refuse(PERFCTR_NO_COUNTER, getpid(), "cycles,cycles").message,
			"this process has another set open");
	assert_contains(refuse(PERFCTR_NO_COUNTER, -1, "cycles,cycles").message, "another user's");
	assert_contains(refuse(PERFCTR_NO_COUNTER, 0, "cycles,cycles").message, "--multiplex");
}

TEST(a_refusal_by_perf_gives_perfs_error, "")
{
	assert_contains(refuse(PERFCTR_PERF_REFUSED, ENODATA, "cycles,cycles").message,
			strerror(ENODATA));
}

TEST(a_limit_is_given_in_the_unit_that_was_asked_for, "")
{
	assert_contains(refuse(PERFCTR_BAD_PERIOD, 32, "cycles,cycles/period=1/").message,
			"period must be from 32");
	assert_contains(refuse(PERFCTR_BAD_PERIOD, 50000, "cycles,cycles/freq=999999/").message,
			"frequency must be from 1 to 50000");
}

TEST(a_precise_period_has_its_own_upper_limit, "")
{
	struct perfctr_config config = {
		.refusal = { .reason = PERFCTR_BAD_PERIOD, .detail = 32, .period_bits = 31 },
	};

	assert_contains(explain(config, "cycles/period=3000000000/p").message,
			"from 32 to 2147483647 ");
}

static const struct {
	const char *list;
	int event, holder;
	uint32_t flags;
	const char *step;
} crowded_lists[] = {
	{ "{r1,r2},{r3,r4}", 3, 0, 0, "count fewer at once, or take turns" },
	{ "{r1,r2},{r3,r4}", 3, 0, PERFCTR_SET_MULTIPLEX, "put fewer events into its group" },
	{ "cs,{r1,r2}", 2, 0, 0, "put fewer events into its group" },
	{ "r1,r2,cycles/period=1000/", 1, 0, 0, "sample fewer at once" },
	{ "r1,r2", 1, 0, PERFCTR_SET_MULTIPLEX, "count it in another run" },
	{ "cs,r1", 1, 0, 0, "choose another event" },
	{ "cs,r1", 1, -1, 0, "wait for it" },
	{ "r1,r2", 1, -1, 0, "count fewer events, or wait for it" },
};

TEST_LOOP(a_lack_of_counters_gets_a_step_that_can_work_for_the_list, "", ARRAY_SIZE(crowded_lists))
{
	struct perfctr_config config = {
		.flags = crowded_lists[_i].flags,
		.refusal = { .reason = PERFCTR_NO_COUNTER,
			     .event = crowded_lists[_i].event,
			     .detail = crowded_lists[_i].holder },
	};

	assert_contains(explain(config, crowded_lists[_i].list).message,
			format("; %s", crowded_lists[_i].step));
}

TEST(a_target_that_never_holds_still_is_not_blamed_on_the_installation, "")
{
	struct perfctr_error error;

	pfc_explain_refusal(EAGAIN, &(struct perfctr_config){ .refusal.event = -1 }, NULL, &error);
	assert_contains(error.message, "kept creating threads or calling exec; try again");
}

TEST(a_long_event_name_leaves_room_for_the_next_step, "")
{
	char *list = format("cycles,cycles/name=%0230d/", 0);

	assert_contains(refuse(PERFCTR_NO_COUNTER, 0, list).message, "--multiplex)");
}

TEST(a_bare_refusal_gets_its_errno_and_sentence, "")
{
	struct perfctr_error error;

	perfctr_explain(&(struct perfctr_refusal){ .reason = PERFCTR_DEAD_PMU, .event = 3 },
			&error);
	ck_assert_int_eq(error.code, ENODEV);
	assert_contains(error.message, "never move");
	perfctr_explain(&(struct perfctr_refusal){ .reason = PERFCTR_OK }, &error);
	ck_assert_int_eq(error.code, 0);
}

static const struct {
	int code;
	struct device_facts facts;
	const char *step;
} device_cases[] = {
	{ ENOENT, {}, "make install" },
	{ ENOENT, { .installed = true }, "not loaded: run 'sudo modprobe perfctr'" },
	{ ENODEV, { .installed = true }, "not loaded: run 'sudo modprobe perfctr'" },
	{ ENOENT, { .installed = true, .needs_signature = true }, "mokutil --import" },
	{ ENOENT, { .loaded = true }, "--device /dev/perfctr" },
	{ EACCES, { .loaded = true, .open_to_a_group = true }, "usermod -aG perfctr" },
	{ EACCES, { .loaded = true }, "udev rule" },
	{ EPERM, { .loaded = true }, "DeviceAllow" },
	{ EMFILE, { .loaded = true }, "ulimit -n" },
};

TEST_LOOP(each_trouble_with_the_device_has_its_own_next_step, "", ARRAY_SIZE(device_cases))
{
	struct perfctr_error error;
	int code = device_cases[_i].code;

	ck_assert_int_eq(pfc_explain_device(code, &device_cases[_i].facts, &error), -code);
	assert_contains(error.message, device_cases[_i].step);
}

static const struct {
	struct perfctr_options options;
	const char *message;
} bad_options[] = {
	{ { .period = 1000, .frequency = 10 }, "not both" },
	{ { .cpus = "0" }, "needs the target" },
	{ { .target = PERFCTR_TARGET_CPUS, .cpus = " , " }, "is empty" },
	{ { .target = PERFCTR_TARGET_CPUS, .cpus = "3-1" }, "'3-1' is not a list" },
	{ { .target = PERFCTR_TARGET_CPUS, .cpus = "-1" }, "'-1' is not a list" },
	{ { .target = PERFCTR_TARGET_CPUS, .cpus = "0-" }, "'0-' is not a list" },
	{ { .target = PERFCTR_TARGET_CPUS, .cpus = "1x" }, "'1x' is not a list" },
	{ { .target = PERFCTR_TARGET_CPUS, .cpus = "0-99999999999" }, "no CPU 99999999999" },
};

TEST_LOOP(bad_options_are_refused_with_their_cause, "", ARRAY_SIZE(bad_options))
{
	struct perfctr_options options = bad_options[_i].options;
	struct perfctr_error error;

	options.size = sizeof(options);
	ck_assert_ptr_null(perfctr_open("cycles", &options, &error));
	assert_contains(error.message, bad_options[_i].message);
	ck_assert(!perfctr_open("cycles", &options, NULL) && errno == EINVAL);
}

TEST(options_of_the_wrong_size_are_refused, "")
{
	struct {
		struct perfctr_options known;
		uint64_t future;
	} longer = { { .size = sizeof(longer) }, 1 };
	struct perfctr_error error;

	ck_assert_ptr_null(perfctr_open("cycles", &longer.known, &error));
	assert_contains(error.message, "newer libperfctr");
	ck_assert_ptr_null(perfctr_open("cycles", &(struct perfctr_options){}, &error));
	assert_contains(error.message, "options.size");
	for (int i = 0; i < 2; i++) {
		longer.known.size = i ? SIZE_MAX : PERFCTR_OPTIONS_SIZE_V1 - 1;
		ck_assert_ptr_null(perfctr_open("cycles", &longer.known, &error));
		assert_contains(error.message, "options.size");
	}
}

TEST(a_list_of_cpus_may_have_gaps_spaces_and_a_newline, "")
{
	cpu_set_t *mask;
	size_t size;

	ck_assert_int_eq(pfc_parse_cpus(" 0, 2 - 4,,511\r\n", &mask, &size, NULL), 0);
	ck_assert_int_eq(size, 512 / 8);
	ck_assert_int_eq(CPU_COUNT_S(size, mask), 5);
	ck_assert(CPU_ISSET_S(3, size, mask) && CPU_ISSET_S(511, size, mask));
	ck_assert(!CPU_ISSET_S(1, size, mask));
}

TEST(a_difference_is_never_near_2_to_the_64, "")
{
	struct perfctr_snapshot early = { { 5, 2, 0 }, { 10, 20 } },
				late = { { 5, 2, 0 }, { 11, 25 } };
	struct perfctr_snapshot difference;

	ck_assert_int_eq(perfctr_diff(&early, &late, &difference), 0);
	ck_assert(difference.value[0] == 1 && difference.value[1] == 5);
	ck_assert_int_eq(perfctr_diff(&late, &early, &difference), -ERANGE);

	late.stamp.marks = PERFCTR_MARK_ESTIMATED;
	ck_assert_int_eq(perfctr_diff(&late, &early, &difference), 0);
	ck_assert_int_eq(difference.value[1], 0);
	ck_assert_int_eq(difference.stamp.marks, PERFCTR_MARK_ESTIMATED);

	late.stamp.epoch++;
	ck_assert_int_eq(perfctr_diff(&early, &late, &difference), -ESTALE);
}
