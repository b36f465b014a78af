// SPDX-License-Identifier: GPL-2.0
/* The rules that all ioctls share: sizes, reserved fields, pointers and 32-bit callers. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "probes.h"

#define EXTRA 16

/* The ioctls that take a growing struct. Those from ROWS on need a configured set. */
enum {
	INFO,
	CONFIG,
	ROWS,
	PERIOD,
	RINGS,
	NR_KINDS
};

static const size_t first_size[NR_KINDS] = { PERFCTR_INFO_SIZE_V1, PERFCTR_CONFIG_SIZE_V1,
					     PERFCTR_ROWS_SIZE_V1, PERFCTR_PERIOD_SIZE_V1,
					     PERFCTR_RINGS_SIZE_V1 };

/* A valid request of each growing kind, with room behind it. */
struct request {
	unsigned long number;
	size_t size;
	union {
		uint32_t size_field;
		struct perfctr_info info;
		struct perfctr_config config;
		struct perfctr_rows rows;
		struct perfctr_period period;
		struct perfctr_rings rings;
		unsigned char bytes[sizeof(struct perfctr_info) + 2 * EXTRA];
	};
};

static struct request make_request(int kind)
{
	static struct perfctr_row row;
	static struct perfctr_value value;
	struct request request;

	memset(&request, 0, sizeof(request));
	if (kind == INFO) {
		request.number = PERFCTR_INFO;
		request.info.size = sizeof(request.info);
	} else if (kind == CONFIG) {
		request.number = PERFCTR_CONFIGURE;
		request.config = copies_of(TICKS, 1);
	} else if (kind == ROWS) {
		request.number = PERFCTR_READ_ROWS;
		request.rows = (struct perfctr_rows){ sizeof(request.rows),
						      PERFCTR_SPLIT_NONE,
						      (uintptr_t)&row,
						      (uintptr_t)&value,
						      sizeof(row),
						      sizeof(value),
						      1,
						      0,
						      0 };
	} else if (kind == RINGS) {
		request.number = PERFCTR_MAKE_RINGS;
		request.rings = (struct perfctr_rings){ sizeof(request.rings), 1 };
	} else {
		request.number = PERFCTR_SET_PERIOD;
		request.period = (struct perfctr_period){ sizeof(request.period), 0, 1000000 };
	}
	request.size = request.size_field;
	return request;
}

/* A set for which each of those requests is valid. */
static int clock_set(void)
{
	struct perfctr_event clock = RAW_EVENT(PERFCTR_TYPE_SOFTWARE, PERFCTR_TASK_CLOCK,
					       PERFCTR_EVENT_USER);
	struct perfctr_config config = raw_config(&clock, 1);

	clock.period = 1000000;
	config.sample_type = PERFCTR_SAMPLE_IP;
	return raw_create(config);
}

static int send_sized(int kind, size_t size, unsigned char last_extra_byte)
{
	struct request request = make_request(kind);
	int fd = clock_set(), result;

	request.size_field = size;
	request.bytes[request.size + EXTRA - 1] = last_extra_byte;
	request.bytes[request.size + EXTRA] = 0x55;
	result = raw_ioctl(fd, request.number, request.bytes);
	ck_assert_uint_eq(request.bytes[request.size + EXTRA], 0x55);
	close(fd);
	return result;
}

TEST(a_struct_may_be_longer_if_the_rest_is_zero_but_not_shorter, "")
{
	for (int kind = 0; kind < NR_KINDS; kind++) {
		size_t size = make_request(kind).size;

		ck_assert_int_eq(send_sized(kind, size, 1), 0);
		ck_assert_int_eq(send_sized(kind, size + EXTRA, 0), 0);
		ck_assert_int_eq(send_sized(kind, size + EXTRA, 1), -E2BIG);
		ck_assert_int_eq(send_sized(kind, UINT32_MAX, 0), -E2BIG);
		ck_assert_int_eq(send_sized(kind, first_size[kind] - 1, 0), -EINVAL);
		ck_assert_int_eq(send_sized(kind, 0, 0), -EINVAL);
	}
}

/* An access beyond the caller's size would fail with EFAULT. */
TEST(every_size_from_the_first_released_one_is_accepted_and_not_exceeded, "")
{
	for (int kind = 0; kind < NR_KINDS; kind++) {
		struct request request = make_request(kind);
		int fd = clock_set();

		for (size_t size = first_size[kind]; size <= request.size + EXTRA; size++) {
			void *copy = at_end_of_page(size);

			request.size_field = size;
			memcpy(copy, request.bytes, size);
			ck_assert_int_eq(raw_ioctl(fd, request.number, copy), 0);
			ck_assert_mem_eq(copy, &request.size_field, sizeof(request.size_field));
		}
		close(fd);
	}
}

TEST(events_rows_and_values_of_every_size_from_the_first_are_accepted_and_not_exceeded, "")
{
	for (size_t extra = 0; extra <= EXTRA; extra++) {
		struct perfctr_config config = RAW_CONFIG(TICKS, TICKS);
		struct perfctr_rows rows = make_request(ROWS).rows;
		char *events, *values;
		uint64_t second;
		int fd;

		config.event_size = PERFCTR_EVENT_SIZE_V1 + extra;
		events = at_end_of_page(2 * config.event_size);
		for (int i = 0; i < 2; i++)
			memcpy(events + i * config.event_size, &TICKS, PERFCTR_EVENT_SIZE_V1);
		config.events = (uintptr_t)events;
		fd = raw_create(config);
		raw_count_loop(fd, LOOP);

		rows.row_size = PERFCTR_ROW_SIZE_V1 + extra;
		rows.value_size = PERFCTR_VALUE_SIZE_V1 + extra;
		values = at_end_of_page(2 * rows.value_size);
		rows.rows = (uintptr_t)at_end_of_page(rows.row_size);
		rows.values = (uintptr_t)values;
		ck_assert_int_eq(raw_ioctl(fd, PERFCTR_READ_ROWS, &rows), 0);
		memcpy(&second, values + rows.value_size, sizeof(second));
		ck_assert(second && second == raw_value(fd, 1));
		close(fd);
	}
}

TEST(events_may_be_longer_if_the_rest_is_zero_but_not_shorter, "")
{
	struct {
		struct perfctr_event event;
		uint64_t more;
	} events[] = { { TICKS, 0 }, { TICKS, 0 } };
	struct perfctr_config config = raw_config(&events[0].event, 2);
	int fd;

	config.event_size = sizeof(events[0]);
	fd = raw_create(config);
	raw_count_loop(fd, LOOP);
	ck_assert_uint_gt(raw_value(fd, 1), 0);
	events[1].more = 1;
	ck_assert_int_eq(raw_ioctl(fd, PERFCTR_CONFIGURE, &config), -E2BIG);
	config.event_size = PERFCTR_EVENT_SIZE_V1 - 1;
	ck_assert_int_eq(raw_ioctl(fd, PERFCTR_CONFIGURE, &config), -EINVAL);
}

TEST(longer_rows_and_values_are_padded_with_zeros, "")
{
	struct {
		struct perfctr_value value;
		uint64_t more;
	} values[3];
	struct {
		struct perfctr_row row;
		uint64_t more;
	} row;
	struct perfctr_rows rows = make_request(ROWS).rows;
	int fd = RAW_SELF(TICKS, TICKS);

	memset(values, 0xff, sizeof(values));
	memset(&row, 0xff, sizeof(row));
	rows.rows = (uintptr_t)&row;
	rows.values = (uintptr_t)values;
	rows.row_size = sizeof(row);
	rows.value_size = sizeof(values[0]);
	raw_count_loop(fd, LOOP);
	ck_assert_int_eq(raw_ioctl(fd, PERFCTR_READ_ROWS, &rows), 0);
	ck_assert_uint_eq(rows.epoch, raw_read(fd).stamp.epoch);
	ck_assert_uint_eq(values[1].value.value, raw_value(fd, 1));
	ck_assert(!row.more && !row.row.reserved && !values[0].more && !values[1].more);
	ck_assert_uint_eq(values[2].value.value, UINT64_MAX);

	rows.value_size = PERFCTR_VALUE_SIZE_V1 - 1;
	ck_assert_int_eq(raw_ioctl(fd, PERFCTR_READ_ROWS, &rows), -EINVAL);
	rows.value_size = sizeof(values[0]);
	rows.row_size = 0;
	ck_assert_int_eq(raw_ioctl(fd, PERFCTR_READ_ROWS, &rows), -EINVAL);
}

TEST(too_few_rows_fail_and_tell_how_many_there_are, "")
{
	struct perfctr_rows rows = make_request(ROWS).rows;
	int fd;

	need_root();
	need_cpus(2);
	fd = raw_create(on_cpus(3, RAW_CONFIG(TICKS)));
	rows.split = PERFCTR_SPLIT_TARGETS;
	ck_assert_int_eq(raw_ioctl(fd, PERFCTR_READ_ROWS, &rows), -ENOSPC);
	ck_assert_uint_eq(rows.nr_rows, 2);
	rows.split = PERFCTR_SPLIT_CORE_TYPES + 1;
	ck_assert_int_eq(raw_ioctl(fd, PERFCTR_READ_ROWS, &rows), -EINVAL);
}

TEST(read_writes_no_more_values_than_the_set_has, "")
{
	struct perfctr_snapshot snapshot;

	memset(&snapshot, 0xff, sizeof(snapshot));
	ck_assert_int_eq(raw_ioctl(RAW_SELF(TICKS, TICKS), PERFCTR_READ, &snapshot), 0);
	ck_assert_uint_eq(snapshot.value[1], 0);
	ck_assert_uint_eq(snapshot.value[2], UINT64_MAX);
}

TEST(a_set_holds_the_most_events, "")
{
	int fd = raw_create(copies_of(TICKS, PERFCTR_MAX_EVENTS));

	raw_count_loop(fd, LOOP);
	ck_assert_uint_eq(raw_read(fd).stamp.nr_events, PERFCTR_MAX_EVENTS);
	ck_assert_uint_gt(raw_value(fd, PERFCTR_MAX_EVENTS - 1), 0);
}

TEST(a_set_that_was_never_configured_has_no_data, "")
{
	static const unsigned long numbers[] = { PERFCTR_START,	       PERFCTR_STOP,
						 PERFCTR_RESET,	       PERFCTR_READ,
						 PERFCTR_REARM,	       PERFCTR_DETACH,
						 PERFCTR_COUNTS_CALLER };
	struct perfctr_snapshot snapshot;
	int fd = raw_open();

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		ck_assert_int_eq(raw_ioctl(fd, numbers[i], &snapshot), -ENODATA);
	for (int kind = ROWS; kind < NR_KINDS; kind++) {
		struct request request = make_request(kind);

		ck_assert_int_eq(raw_ioctl(fd, request.number, request.bytes), -ENODATA);
	}
}

TEST(an_unknown_ioctl_is_told_from_a_failed_one, "")
{
	ck_assert_int_eq(raw_ioctl(RAW_SELF(TICKS), _IO(PERFCTR_IOCTL_MAGIC, 0xff), NULL), -ENOTTY);
	ck_assert_int_eq(raw_ioctl(raw_open(), _IO(PERFCTR_IOCTL_MAGIC, 0xff), NULL), -ENOTTY);
}

TEST(a_bad_address_is_a_fault_wherever_it_is, "")
{
	void *nowhere = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct perfctr_config config = on_cpus(1, copies_of(TICKS, 1));
	struct perfctr_rows rows = make_request(ROWS).rows;
	int fd = clock_set();

	for (int kind = 0; kind < NR_KINDS; kind++)
		ck_assert_int_eq(raw_ioctl(fd, make_request(kind).number, nowhere), -EFAULT);
	ck_assert_int_eq(raw_ioctl(fd, PERFCTR_READ, nowhere), -EFAULT);
	rows.values = (uintptr_t)nowhere;
	ck_assert_int_eq(raw_ioctl(fd, PERFCTR_READ_ROWS, &rows), -EFAULT);
	assert_refused(raw_config(nowhere, 1), EFAULT, PERFCTR_OK);
	need_root();
	config.cpus = (uintptr_t)nowhere;
	assert_refused(config, EFAULT, PERFCTR_OK);
}

TEST(info_describes_this_machine, "cpu")
{
	struct perfctr_info info = raw_info(PERFCTR_INFO_PROBE);
	unsigned int cpus = 0;

	ck_assert_uint_eq(info.abi_version, PERFCTR_ABI_VERSION);
	ck_assert_str_eq(format("%s\n", info.version), read_file("/sys/module/perfctr/version"));
	assert_between(strnlen(info.cpu_type, sizeof(info.cpu_type)), 1, sizeof(info.cpu_type) - 1);
	ck_assert_uint_eq(info.cpus_online, online_cpus());
	assert_between(info.cpus_available, info.cpus_online, info.cpu_ids);
	ck_assert_int_eq(!!(info.features & PERFCTR_HAS_PRIVILEGE), !geteuid());
	ck_assert(!(raw_info(0).features & PERFCTR_HAS_LEASE));
	ck_assert(info.max_tasks && info.max_sample_rate);
	for (int type = 0; type < PERFCTR_MAX_CORE_TYPES; type++) {
		if (!(info.core_types >> type & 1))
			continue;
		cpus += info.core[type].nr_cpus;
		if (info.lease.reason == PERFCTR_OK)
			assert_between(info.core[type].general_width, PERFCTR_RDPMC_BITS, 64);
	}
	ck_assert_uint_eq(cpus, info.cpus_online);

	info = (struct perfctr_info){ .size = sizeof(info), .flags = PERFCTR_INFO_PROBE << 1 };
	ck_assert_int_eq(raw_ioctl(raw_open(), PERFCTR_INFO, &info), -EINVAL);
}

TEST(a_32_bit_caller_counts_exactly, "")
{
	need_pmu();
	assert_count(strtoull(RUN_OK(workload_path("ioctls32")).out, NULL, 16), LOOP);
}
