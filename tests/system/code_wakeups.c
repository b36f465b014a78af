// SPDX-License-Identifier: GPL-2.0
/* PERFCTR_RECORD_WAKE_AT_CODE */
#include <poll.h>
#include <sys/epoll.h>
#include <sys/mman.h>

#include "probes.h"
#include "sampler.h"

#define MAPS (PERFCTR_RECORD_CODE_MAPS | PERFCTR_RECORD_DATA_MAPS)
#define PATIENCE_MS 20000

static struct sampler watch_mappings(uint32_t records, uint32_t flags)
{
	struct perfctr_config config = with_flags(flags, RAW_CONFIG(TICKS));

	config.records = records;
	return sampler_open(config, RING_PAGES);
}

static void map_a_page(int protection)
{
	ck_assert_ptr_ne(mmap(NULL, PAGE, protection, MAP_SHARED | MAP_ANONYMOUS, -1, 0),
			 MAP_FAILED);
}

static bool is_readable(const struct sampler *sampler)
{
	struct pollfd request = { .fd = sampler->fd, .events = POLLIN };

	return poll(&request, 1, 0) == 1 && request.revents == POLLIN;
}

static void assert_drains_mappings(struct sampler *sampler, size_t least)
{
	size_t before = count_others(sampler, PERF_RECORD_MMAP2);

	sampler_drain(sampler);
	ck_assert_uint_ge(count_others(sampler, PERF_RECORD_MMAP2), before + least);
}

/* With one ring, and with one for each CPU. epoll reports a file only if it was woken. */
TEST_LOOP(poll_wakes_for_each_mapping_of_code_until_it_is_read, "", 2)
{
	struct sampler sampler = watch_mappings(MAPS | PERFCTR_RECORD_WAKE_AT_CODE,
						_i ? PERFCTR_SET_INHERIT : 0);
	struct epoll_event event = { .events = EPOLLIN };
	int epoll = epoll_create1(0);

	ck_assert_int_eq(epoll_ctl(epoll, EPOLL_CTL_ADD, sampler.fd, &event), 0);
	for (int round = 0; round < 4; round++) {
		pin_to_cpu(round % online_cpus());
		map_a_page(PROT_READ);
		ck_assert(!is_readable(&sampler));
		ck_assert_int_eq(epoll_wait(epoll, &event, 1, 0), 0);

		map_a_page(PROT_READ | PROT_EXEC);
		ck_assert_int_eq(epoll_wait(epoll, &event, 1, PATIENCE_MS), 1);
		map_a_page(PROT_READ);
		ck_assert(is_readable(&sampler));
		assert_drains_mappings(&sampler, 3);
		ck_assert(!is_readable(&sampler));
	}
}

TEST(without_the_flag_a_mapping_of_code_waits_for_the_watermark, "")
{
	struct sampler sampler = watch_mappings(PERFCTR_RECORD_CODE_MAPS, 0);

	map_a_page(PROT_READ | PROT_EXEC);
	ck_assert(!is_readable(&sampler));
	assert_drains_mappings(&sampler, 1);
}
