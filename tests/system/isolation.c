// SPDX-License-Identifier: GPL-2.0
/* What a member can do with the state page and RDPMC, beyond reading its own counts. */
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "actors.h"
#include "probes.h"

static bool can_map(int fd, size_t pages, int protection, int flags)
{
	return mmap(NULL, pages * getpagesize(), protection, flags, fd, 0) != MAP_FAILED;
}

TEST(the_state_page_cannot_be_written_or_stretched, "")
{
	size_t size = getpagesize();
	int fd, ends[2];
	void *page;

	become_member();
	fd = RAW_SELF(TICKS);
	ck_assert(!can_map(fd, 1, PROT_READ | PROT_WRITE, MAP_SHARED));
	ck_assert(!can_map(fd, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE));
	ck_assert(!can_map(fd, 2, PROT_READ, MAP_SHARED));

	page = (void *)raw_map_state(fd);
	ck_assert_int_eq(mprotect(page, size, PROT_READ | PROT_WRITE), -1);
	ck_assert_ptr_eq(mremap(page, size, 2 * size, MREMAP_MAYMOVE), MAP_FAILED);
	ck_assert(!pipe(ends) && write(ends[1], "x", 1) == 1);
	ck_assert(read(ends[0], page, 1) < 0 && errno == EFAULT);
}

/* The kernel looks at the permission again when it switches address spaces. */
static bool rdpmc_is_allowed_after_a_switch(void)
{
	pin_to_cpu(0);
	RUN_OK(workload_path("loop"));
	return rdpmc_is_allowed();
}

static void need_rdpmc_off(void)
{
	need_pmu();
	if (rdpmc_is_allowed())
		skip("RDPMC is on for everybody");
}

TEST(a_page_without_a_hardware_event_gives_no_rdpmc, "")
{
	int fd;

	need_rdpmc_off();
	become_member();
	fd = RAW_SELF(TICKS);
	raw_map_state(fd);
	raw_read(fd);
	ck_assert(!rdpmc_is_allowed_after_a_switch());
}

static void drop_the_page(void *page)
{
	munmap(page, getpagesize());
}

TEST(moving_and_copying_the_mapping_keeps_the_rdpmc_permission_balanced, "")
{
	size_t size = getpagesize();
	void *page, *second, *place;
	int fd;

	need_direct("RDPMC");
	need_rdpmc_off();
	become_member();
	fd = RAW_SELF(USER_INSTRUCTIONS);
	page = (void *)raw_map_state(fd);
	raw_read(fd);
	second = (void *)raw_map_state(fd);
	raw_read(fd);
	place = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (mremap(page, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, place) != MAP_FAILED)
		page = place;
	run_in_child(drop_the_page, page);
	munmap(second, size);
	close(fd);
	ck_assert(rdpmc_is_allowed_after_a_switch());
	munmap(page, size);
	ck_assert(!rdpmc_is_allowed_after_a_switch());
}

struct owner {
	int fd;
	unsigned int nr_counters;
	uint32_t index[PERFCTR_MAX_EVENTS];
};

static void count_on_every_counter(void *argument)
{
	const volatile struct perfctr_state *state;
	struct owner *owner = argument;

	become_user(TEST_UID + 1, true);
	owner->fd = raw_create(copies_of(RAW_INSTRUCTIONS, owner->nr_counters));
	state = raw_map_state(owner->fd);
	raw_start(owner->fd);
	raw_read(owner->fd);
	ck_assert_uint_eq(state->mode, PERFCTR_MODE_RDPMC);
	for (unsigned int i = 0; i < owner->nr_counters; i++)
		owner->index[i] = state->counter[i].index;
}

TEST(one_owners_values_are_cleared_before_the_next_owners_set_runs, "cpu")
{
	struct owner *other = shared_memory(sizeof(*other));
	const volatile struct perfctr_state *state;
	uint64_t first[PERFCTR_MAX_EVENTS];
	struct puppet *puppet;
	int fd;

	need_direct("RDPMC");
	need_root();
	other->nr_counters = general_counters();
	pin_to_cpu(0);
	puppet = puppet_process();
	puppet_call(puppet, count_on_every_counter, other);

	become_member();
	fd = RAW_SELF(USER_BRANCHES);
	state = raw_map_state(fd);
	raw_start(fd);
	raw_read(fd);
	/* What this thread sees in the counters that are not its own must not follow the other. */
	for (int round = 0; round < 2; round++) {
		puppet_run(puppet, LOOP);
		for (unsigned int i = 0; i < other->nr_counters; i++) {
			if (other->index[i] == state->counter[0].index)
				continue;
			if (round)
				ck_assert_uint_eq(read_counter(other->index[i]), first[i]);
			else
				first[i] = read_counter(other->index[i]);
		}
	}
}

TEST(a_threads_counters_stand_still_while_it_is_off_its_cpu, "cpu")
{
	struct owner *other = shared_memory(sizeof(*other));
	uint64_t before;
	int fd;

	need_root();
	need_direct("RDPMC");
	other->nr_counters = 1;
	pin_to_cpu(0);
	fd = RAW_SELF(USER_BRANCHES);
	raw_map_state(fd);
	raw_read(fd);
	puppet_call(puppet_process(), count_on_every_counter, other);
	before = read_counter(other->index[0]);
	spin(LOOP);
	ck_assert_uint_eq(read_counter(other->index[0]), before);
}
