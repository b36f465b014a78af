// SPDX-License-Identifier: LGPL-2.1-or-later
/* Counts a loop with the kernel ABI alone, by system call and by RDPMC. It needs no library. */
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <perfctr_abi.h>

#define ROUNDS 500000

static void loop(void)
{
	unsigned long left = ROUNDS;

	__asm__ volatile("1: dec %0; jnz 1b" : "+r"(left) : : "cc");
}

static int open_set(void)
{
	struct perfctr_event event = {
		.type = PERFCTR_TYPE_GENERIC,
		.flags = PERFCTR_EVENT_USER,
		.code[0].config = PERFCTR_INSTRUCTIONS,
	};
	struct perfctr_config config = {
		.size = sizeof(config),
		.target = PERFCTR_TARGET_SELF,
		.events = (uintptr_t)&event,
		.nr_events = 1,
		.event_size = sizeof(event),
	};
	int fd = open(PERFCTR_DEVICE, O_RDWR | O_CLOEXEC);

	if (fd < 0)
		err(1, PERFCTR_DEVICE);
	if (ioctl(fd, PERFCTR_CONFIGURE, &config))
		err(1, "PERFCTR_CONFIGURE (enum perfctr_reason %u)", config.refusal.reason);
	return fd;
}

static uint64_t read_by_ioctl(int fd)
{
	struct perfctr_snapshot snapshot;

	if (ioctl(fd, PERFCTR_READ, &snapshot))
		err(1, "PERFCTR_READ");
	return snapshot.value[0];
}

/*
 * Right only in the thread that the set counts. perfctr_abi.h says how a program with threads or
 * forks can tell which one that is.
 */
static uint64_t read_by_page(int fd, const volatile struct perfctr_state *state)
{
	const int unused_bits = 64 - PERFCTR_RDPMC_BITS;
	uint32_t sequence;
	uint64_t value;

	do {
		sequence = state->sequence;
		if (state->mode != PERFCTR_MODE_RDPMC)
			return read_by_ioctl(fd);
		/* The page may change at any time. Unlike .index, .rdpmc never makes RDPMC fault. */
		value = __builtin_ia32_rdpmc(state->counter[0].rdpmc);
		value = ((int64_t)(value << unused_bits) >> unused_bits) + state->counter[0].base;
	} while (state->sequence != sequence);
	return value;
}

int main(void)
{
	int fd = open_set();
	struct perfctr_state *state = mmap(NULL, sizeof(*state), PROT_READ, MAP_SHARED, fd, 0);
	uint64_t before, cost;

	if (state == MAP_FAILED)
		err(1, "mmap");
	if (ioctl(fd, PERFCTR_START))
		err(1, "PERFCTR_START");

	before = read_by_ioctl(fd);
	loop();
	cost = read_by_ioctl(fd) - before;
	printf("%llu instructions by ioctl\n", (unsigned long long)cost);

	before = read_by_page(fd, state);
	loop();
	cost = read_by_page(fd, state) - before;
	printf("%llu instructions by %s\n", (unsigned long long)cost,
	       state->mode == PERFCTR_MODE_RDPMC ? "RDPMC" : "ioctl, since RDPMC is off");

	munmap(state, sizeof(*state));
	close(fd);
	return 0;
}
