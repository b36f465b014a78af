// SPDX-License-Identifier: GPL-2.0
/* Requests that CONFIGURE refuses for what they ask, whoever asks. */
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "actors.h"
#include "probes.h"

/* The event is the second of its set, to show that the refusal names it. */
#define assert_event_refused(bad, error, reason)                                                \
	({                                                                                      \
		struct perfctr_refusal refusal_ = assert_refused(RAW_CONFIG(TICKS, bad), error, \
								 reason);                       \
		ck_assert_int_eq(refusal_.event, 1);                                            \
		refusal_.detail;                                                                \
	})

#define assert_bad_request(field, value)                              \
	do {                                                          \
		struct perfctr_config config_ = RAW_CONFIG(TICKS);    \
		config_.field = value;                                \
		assert_refused(config_, EINVAL, PERFCTR_BAD_REQUEST); \
	} while (0)

static struct perfctr_event sampling(struct perfctr_event event, uint64_t period, uint32_t flags)
{
	event.period = period;
	event.flags |= flags;
	return event;
}

TEST(unknown_flags_and_reserved_fields_are_a_bad_request, "")
{
	assert_bad_request(flags, PERFCTR_SET_NO_KERNEL_FRAMES << 1);
	assert_bad_request(flags, PERFCTR_SET_DIRECT | PERFCTR_SET_SHARED);
	assert_bad_request(target, PERFCTR_TARGET_CGROUPS + 1);
	assert_bad_request(records, PERFCTR_RECORD_SWITCHES << 1);
	assert_bad_request(stack_size, 12);
	assert_bad_request(stack_size, PERFCTR_MAX_STACK_SIZE + 8);
	assert_bad_request(max_frames, PERFCTR_MAX_STACK + 1);
	assert_bad_request(clock, PERFCTR_CLOCK_TAI + 1);
	assert_bad_request(sample_type, 1ULL << 9);
	assert_bad_request(reserved, 1);
	assert_bad_request(nr_events, 0);
}

TEST(options_that_do_not_go_together_are_a_bad_request, "")
{
	struct perfctr_config config = RAW_CONFIG(
		sampling(SOFTWARE_EVENT(PERFCTR_TASK_CLOCK), 1000000, PERFCTR_EVENT_SIGNAL));

	need_root();
	assert_refused(with_flags(PERFCTR_SET_INHERIT, on_cpus(0, RAW_CONFIG(TICKS))), EINVAL,
		       PERFCTR_BAD_REQUEST);
	assert_refused(with_flags(PERFCTR_SET_START_ON_EXEC, on_cpus(0, RAW_CONFIG(TICKS))), EINVAL,
		       PERFCTR_BAD_REQUEST);
	config.signal = SIGUSR1;
	raw_create(config);
	assert_refused(with_flags(PERFCTR_SET_INHERIT, config), EINVAL, PERFCTR_BAD_REQUEST);
	assert_refused(on_cpus(0, config), EINVAL, PERFCTR_BAD_REQUEST);
	config.signal = 1000;
	assert_refused(config, EINVAL, PERFCTR_BAD_REQUEST);
}

TEST(an_unknown_event_is_refused_by_its_index, "")
{
	const uint32_t user = PERFCTR_EVENT_USER;
	struct perfctr_event bad[] = {
		RAW_EVENT(2, 0, user),
		RAW_EVENT(PERFCTR_TYPE_SOFTWARE, PERFCTR_MAJOR_FAULTS + 1, user),
		RAW_EVENT(PERFCTR_TYPE_SOFTWARE, 1ULL << 32, user),
		RAW_EVENT(PERFCTR_TYPE_SOFTWARE, PERFCTR_TASK_CLOCK, 0),
		RAW_EVENT(PERFCTR_TYPE_GENERIC, PERFCTR_INSTRUCTIONS, 0),
		RAW_EVENT(PERFCTR_TYPE_GENERIC, PERFCTR_CYCLES, user | PERFCTR_EVENT_SIGNAL << 1),
		USER_EVENT(PERFCTR_REF_CYCLES + 1),
		USER_EVENT(1ULL << 32),
		RAW_EVENT(PERFCTR_TYPE_CACHE, PERFCTR_CACHE_EVENT(7, 0, 0), user),
		RAW_EVENT(PERFCTR_TYPE_CACHE, PERFCTR_CACHE_EVENT(0, 3, 0), user),
		RAW_EVENT(PERFCTR_TYPE_CACHE, PERFCTR_CACHE_EVENT(0, 0, 2), user),
		RAW_EVENT(PERFCTR_TYPE_TOPDOWN, PERFCTR_TOPDOWN_BACKEND_BOUND + 1, user),
		{ .flags = user, .cores = 1 << PERFCTR_MAX_CORE_TYPES },
		{ .flags = user, .reserved = 1 },
	};
	int fd = raw_open();

	need_pmu();
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		struct perfctr_config config = RAW_CONFIG(TICKS, bad[i]);
		int result = raw_ioctl(fd, PERFCTR_CONFIGURE, &config);

		ck_assert_msg(result == -EINVAL && config.refusal.event == 1 &&
				      config.refusal.reason == PERFCTR_BAD_EVENT,
			      "case %zu: result %d, reason %u, event %d", i, result,
			      config.refusal.reason, config.refusal.event);
	}
}

TEST(success_clears_an_earlier_refusal, "")
{
	struct perfctr_config config = RAW_CONFIG(TICKS);

	config.refusal = (struct perfctr_refusal){ .reason = PERFCTR_BAD_EVENT, 5, 5 };
	config.nr_rings = 5;
	ck_assert_int_eq(raw_ioctl(raw_open(), PERFCTR_CONFIGURE, &config), 0);
	ck_assert_uint_eq(config.refusal.reason, PERFCTR_OK);
	ck_assert_int_eq(config.refusal.event, -1);
	ck_assert_uint_eq(config.nr_rings, 0);
}

TEST(too_many_events_are_refused_before_they_are_read, "")
{
	assert_refused(copies_of(TICKS, PERFCTR_MAX_EVENTS + 1), E2BIG, PERFCTR_TOO_MANY_EVENTS);
	assert_refused(raw_config(NULL, UINT32_MAX), E2BIG, PERFCTR_TOO_MANY_EVENTS);
}

TEST(an_event_that_the_model_lacks_is_unsupported, "cpu")
{
	/* No CPU writes to its instruction cache. */
	uint64_t config = PERFCTR_CACHE_EVENT(PERFCTR_CACHE_L1I, PERFCTR_CACHE_WRITE,
					      PERFCTR_CACHE_MISS);

	need_pmu();
	assert_event_refused(RAW_EVENT(PERFCTR_TYPE_CACHE, config, PERFCTR_EVENT_USER), EOPNOTSUPP,
			     PERFCTR_UNSUPPORTED_EVENT);
	ck_assert(!(raw_info(0).features & PERFCTR_HAS_LEASE));
}

TEST(a_task_that_is_gone_or_a_kernel_thread_is_no_task, "")
{
	struct perfctr_config config = RAW_CONFIG(TICKS);
	struct puppet *puppet = puppet_process();

	need_root();
	puppet_exit(puppet);
	assert_refused(on_thread(puppet->tid, 0, config), ESRCH, PERFCTR_NO_TASK);
	assert_refused(on_process(puppet->tid, 0, config), ESRCH, PERFCTR_NO_TASK);
	wait_status(puppet->tid);
	assert_refused(on_thread(puppet->tid, 0, config), ESRCH, PERFCTR_NO_TASK);
	assert_refused(on_process(-1, 0, config), ESRCH, PERFCTR_NO_TASK);
	if (strcmp(read_file("/proc/2/comm"), "kthreadd\n"))
		skip("no kernel thread is in sight");
	assert_refused(on_thread(2, 0, config), ESRCH, PERFCTR_NO_TASK);
}

TEST(a_mask_must_name_cpus_that_can_exist, "")
{
	struct perfctr_config config = on_cpus(0, RAW_CONFIG(TICKS));
	int beyond = raw_info(0).cpu_ids;
	cpu_set_t mask[16] = { 0 };

	need_root();
	config.cpus = (uintptr_t)mask;
	config.cpus_size = sizeof(mask);
	ck_assert_int_eq(assert_refused(config, EINVAL, PERFCTR_BAD_CPU).detail, -1);
	CPU_SET(0, mask);
	raw_create(config);
	CPU_SET_S(9000, sizeof(mask), mask);
	ck_assert_int_eq(assert_refused(config, EINVAL, PERFCTR_BAD_CPU).detail, 9000);
	CPU_SET_S(beyond, sizeof(mask), mask);
	ck_assert_int_eq(assert_refused(config, EINVAL, PERFCTR_BAD_CPU).detail, beyond);

	memset(mask, 0, sizeof(mask));
	memset(mask, 0xff, 2);
	*(unsigned char *)mask = 1;
	config.cpus_size = 1;
	ck_assert_uint_eq(raw_read_rows(raw_create(config), PERFCTR_SPLIT_TARGETS).nr_rows, 1);
}

TEST_LOOP(a_thread_or_a_cpu_takes_a_limited_number_of_sets, "", 2)
{
	struct perfctr_config config = RAW_CONFIG(TICKS);
	int fd;

	if (_i) {
		need_root();
		config = on_cpus(1, config);
	}
	for (int i = 0; i < PERFCTR_MAX_SETS; i++)
		raw_start(fd = raw_create(config));
	assert_refused(config, EMFILE, PERFCTR_TOO_MANY_SETS);
	raw_stop(fd);
	ck_assert_int_eq(raw_ioctl(fd, PERFCTR_CONFIGURE, &config), 0);
	close(fd);
	raw_count_loop(fd = raw_create(config), LOOP);
	ck_assert_uint_gt(raw_value(fd, 0), 0);
}

TEST(a_period_out_of_range_is_refused_with_the_limit, "")
{
	struct perfctr_event clock = SOFTWARE_EVENT(PERFCTR_CPU_CLOCK);
	int rate = raw_info(0).max_sample_rate, detail;

	need_root();
	detail = assert_event_refused(sampling(clock, PERFCTR_MIN_CLOCK_PERIOD - 1, 0), ERANGE,
				      PERFCTR_BAD_PERIOD);
	ck_assert_int_eq(detail, PERFCTR_MIN_CLOCK_PERIOD);
	assert_event_refused(sampling(clock, PERFCTR_MAX_PERIOD + 1, 0), ERANGE,
			     PERFCTR_BAD_PERIOD);
	need_pmu();
	detail = assert_event_refused(sampling(USER_BRANCHES, PERFCTR_MIN_PERIOD - 1, 0), ERANGE,
				      PERFCTR_BAD_PERIOD);
	ck_assert_int_ge(detail, PERFCTR_MIN_PERIOD);
	detail = assert_event_refused(sampling(USER_BRANCHES, rate + 1, PERFCTR_EVENT_FREQUENCY),
				      ERANGE, PERFCTR_BAD_PERIOD);
	ck_assert_int_eq(detail, rate);
}

TEST(an_event_is_refused_what_it_cannot_do, "")
{
	need_root();
	assert_event_refused(sampling(TICKS, 1000000, 0), EOPNOTSUPP, PERFCTR_CANNOT_SAMPLE);
	assert_event_refused(sampling(SOFTWARE_EVENT(PERFCTR_CPU_MIGRATIONS), 1000, 0), EOPNOTSUPP,
			     PERFCTR_CANNOT_SAMPLE);
	assert_event_refused(RAW_EVENT(PERFCTR_TYPE_SOFTWARE, PERFCTR_TSC, PERFCTR_EVENT_USER),
			     EOPNOTSUPP, PERFCTR_CANNOT_FILTER);
	need_pmu();
	assert_refused(with_flags(PERFCTR_SET_MULTIPLEX,
				  copies_of(sampling(USER_BRANCHES, LOOP, 0), 12)),
		       EINVAL, PERFCTR_MIXED_MULTIPLEX);
}

TEST(a_precise_event_is_refused_without_pebs, "cpu")
{
	need_pmu();
	if (raw_info(0).core[0].pebs_format || raw_info(0).features & PERFCTR_HAS_IBS)
		skip("this CPU has PEBS or IBS");
	assert_event_refused(sampling(USER_INSTRUCTIONS, LOOP, PERFCTR_EVENT_PRECISE), EOPNOTSUPP,
			     is_amd() ? PERFCTR_NO_IBS : PERFCTR_NO_PEBS);
}

TEST(a_set_that_is_started_or_has_a_ring_cannot_be_reconfigured, "")
{
	struct perfctr_config config = RAW_CONFIG(TICKS);
	int fd;

	config.records = PERFCTR_RECORD_TASKS;
	fd = raw_create(config);
	raw_start(fd);
	ck_assert_int_eq(raw_ioctl(fd, PERFCTR_CONFIGURE, &config), -EBUSY);
	ck_assert_uint_eq(config.refusal.reason, PERFCTR_SET_IN_USE);
	raw_stop(fd);
	ck_assert_int_eq(raw_ioctl(fd, PERFCTR_CONFIGURE, &config), 0);
	ck_assert_ptr_ne(mmap(NULL, 2 * getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, fd,
			      PERFCTR_RING_OFFSET(0)),
			 MAP_FAILED);
	ck_assert_int_eq(raw_ioctl(fd, PERFCTR_CONFIGURE, &config), -EBUSY);
	ck_assert_uint_eq(config.refusal.reason, PERFCTR_SET_IN_USE);
}

static void hog_cpu(void *started)
{
	pin_to_cpu(1);
	sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 99 });
	*(volatile bool *)started = true;
	spin(UINT64_MAX - 1);
}

TEST(a_cpu_that_a_real_time_task_never_leaves_hangs_nobody, "")
{
	volatile bool *started = shared_memory(sizeof(*started));
	struct perfctr_config config = RAW_CONFIG(USER_INSTRUCTIONS);
	int fd = raw_open(), result;
	pid_t hog;

	need_pmu();
	need_cpus(2);
	set_setting("/proc/sys/kernel/sched_rt_runtime_us", "-1");
	pin_to_cpu(0);
	hog = fork_call(hog_cpu, (void *)started);
	while (!*started)
		usleep(1000);
	result = raw_ioctl(fd, PERFCTR_CONFIGURE, &config);
	kill(hog, SIGKILL);
	if (result) {
		ck_assert_int_eq(result, -EBUSY);
		ck_assert_uint_eq(config.refusal.reason, PERFCTR_CPU_STARVED);
		ck_assert_int_eq(config.refusal.detail, 1);
	}
	wait_status(hog);
	assert_module_counts();
}
