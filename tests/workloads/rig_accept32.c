// SPDX-License-Identifier: GPL-2.0
/*
 * What tests/vm/accept runs on the CPUs that Linux has no driver for, and most of which can't run
 * Python. It programs their counters through the msr driver, and compares them with a known loop
 * and the truth leaf.
 */
#include <cpuid.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define TRUTH_LEAF 0x40000f00
#define LAPS 1000000U
#define NONE (-1)
#define KERNEL 0x40
#define USER 0x80

enum event {
	INSTRUCTIONS,
	CYCLES,
	BRANCHES,
	LOADS,
	STORES,
	ACCESSES,
	FAST,
	EVENTS
};

static const unsigned int per_lap[EVENTS] = { 6, 6, 2, 3, 1, 4, 6 };

static const struct cpu {
	const char *name;
	uint32_t select, first_counter;
	int counters, width;
	uint32_t select_bits;
	bool modes, rdpmc, keeps_tsc;
	int code[EVENTS];
} cpus[] = {
	/* clang-format off */
	{ "p5", 0x11, 0x12, 2, 40, 0x3ff03ff, true, false, true,
	  { 0x16, NONE, 0x12, 0x00, 0x01, 0x28, 0x3f } },
	{ "p5mmx", 0x11, 0x12, 2, 40, 0x3ff03ff, true, true, true,
	  { 0x16, 0x30, 0x12, 0x00, 0x01, 0x28, 0x3f } },
	{ "mii", 0x11, 0x12, 2, 48, 0x7ff07ff, true, true, true,
	  { 0x16, NONE, 0x12, 0x00, 0x01, 0x28, 0x3f } },
	{ "winchip", 0x11, 0x12, 2, 40, 0xff00ff, false, true, false,
	  { 0x02, 0x00, NONE, NONE, NONE, NONE, 0xbf } },
	{ "winchip2", 0x11, 0x12, 2, 40, 0xff00ff, false, true, false,
	  { 0x16, 0x3f, NONE, 0x00, 0x01, 0x28, 0xbf } },
	{ "c3", 0x187, 0xc2, 1, 32, 0x1ff, false, true, true,
	  { 0xc0, 0x79, NONE, NONE, NONE, NONE, 0xbf } },
	/* clang-format on */
}, *cpu;

static int msr_device;

static bool readable(uint32_t msr, uint64_t *value)
{
	return pread(msr_device, value, sizeof(*value), msr) == sizeof(*value);
}

static uint64_t rdmsr(uint32_t msr)
{
	uint64_t value;

	return readable(msr, &value) ? value : UINT64_MAX;
}

static bool wrmsr(uint32_t msr, uint64_t value)
{
	return pwrite(msr_device, &value, sizeof(value), msr) == sizeof(value);
}

static uint64_t truth(void)
{
	uint32_t eax, ebx, ecx, edx;

	__cpuid_count(TRUTH_LEAF, 0, eax, ebx, ecx, edx);
	return (uint64_t)edx << 32 | eax;
}

static bool in_rig(void)
{
	uint32_t eax, words[3];

	__cpuid_count(TRUTH_LEAF, 0x100, eax, words[0], words[1], words[2]);
	return !memcmp(words, "perfctr-rig!", sizeof(words));
}

struct run {
	uint64_t count;
	uint64_t inner,
		outer; /* the CPU's instructions, without and with the counter's two reads */
};

static __attribute__((noipa)) struct run run_loop(int counter, uint32_t laps)
{
	uint64_t outer = truth(), count = rdmsr(cpu->first_counter + counter), inner = truth();
	uint32_t word = 0, sum;

	asm volatile("1: mov %1, %2; add %1, %2; add %2, %1; jmp 2f\n"
		     "2: dec %0; jnz 1b"
		     : "+r"(laps), "+m"(word), "=&r"(sum)
		     :
		     : "cc");
	inner = truth() - inner;
	count = (rdmsr(cpu->first_counter + counter) - count) & ((1ULL << cpu->width) - 1);
	return (struct run){ count, inner, truth() - outer };
}

static bool choose(int counter, uint32_t select)
{
	return wrmsr(cpu->select, 0) && wrmsr(cpu->select, select << 16 * counter);
}

/* Another task can only add to a count. */
static uint64_t least_count(int counter, uint32_t laps)
{
	uint64_t least = UINT64_MAX;

	for (int attempt = 0; attempt < 3; attempt++) {
		uint64_t count = run_loop(counter, laps).count;

		least = count < least ? count : least;
	}
	return least;
}

/* What is left of a longer run after a shorter one is the loop alone. */
static uint64_t user_count(int counter, uint32_t code)
{
	choose(counter, USER | code);
	return least_count(counter, 2 * LAPS) - least_count(counter, LAPS);
}

static bool counts_exactly(int counter, enum event event)
{
	uint64_t rate = event == FAST ? 1ULL << (cpu->width - 29) : 1, loop = per_lap[event] * LAPS;
	struct run run;

	if (cpu->modes && user_count(counter, cpu->code[event]) != rate * loop)
		return false;
	choose(counter, (cpu->modes ? KERNEL | USER : 0) | cpu->code[event]);
	run = run_loop(counter, LAPS);
	if (per_lap[event] == per_lap[INSTRUCTIONS])
		return run.count >= rate * run.inner && run.count <= rate * run.outer;
	/* The kernel's share is unknown, but an instruction seldom makes over two accesses. */
	return run.count >= loop &&
	       run.count <= loop + 2 * (run.outer - per_lap[INSTRUCTIONS] * LAPS);
}

static bool events_are_exact_on_each_counter(void)
{
	for (int counter = 0; counter < cpu->counters; counter++) {
		for (enum event event = 0; event < EVENTS; event++) {
			/* The Pentium MMX has another event under that code on counter 1. */
			bool expected = !(event == CYCLES && cpu->modes && counter == 1);

			if (cpu->code[event] != NONE && counts_exactly(counter, event) != expected)
				return false;
		}
	}
	return true;
}

static bool a_counter_wraps_at_its_width(void)
{
	uint64_t top = 1ULL << cpu->width;

	choose(0, (cpu->modes ? USER : 0) | cpu->code[INSTRUCTIONS]);
	if (wrmsr(cpu->first_counter, top) || !wrmsr(cpu->first_counter, top - LAPS))
		return false;
	run_loop(0, LAPS);
	return rdmsr(cpu->first_counter) < top / 2;
}

static bool only_a_counter_with_modes_stops(void)
{
	choose(0, cpu->code[INSTRUCTIONS]);
	return !run_loop(0, LAPS).count == cpu->modes;
}

static bool only_a_counter_without_modes_takes_a_new_event_while_it_runs(void)
{
	uint32_t modes = cpu->modes ? USER : 0;

	choose(0, modes | cpu->code[INSTRUCTIONS]);
	return wrmsr(cpu->select, modes | cpu->code[FAST]) != cpu->modes;
}

static bool reserved_bits_fault(void)
{
	for (int bit = 0; bit < 64; bit++) {
		if (wrmsr(cpu->select, 1ULL << bit) != ((uint64_t)cpu->select_bits >> bit & 1))
			return false;
	}
	return true;
}

static bool the_registers_of_other_families_fault(void)
{
	uint64_t value;

	return !readable(cpu->select == 0x11 ? 0x187 : 0x11, &value) && !readable(0xc3, &value) &&
	       !readable(0x300, &value) && !readable(0x38f, &value);
}

/* The signal that kills a child which runs RDTSC or RDPMC, or 0. */
static int signal_of(bool rdtsc)
{
	int status;

	if (fork() == 0) {
		if (rdtsc)
			asm volatile("rdtsc" ::: "eax", "edx");
		else
			asm volatile("rdpmc" : : "c"(1) : "eax", "edx");
		_exit(0);
	}
	wait(&status);
	return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

static bool rdpmc_is_privileged_or_unknown(void)
{
	return signal_of(false) == (cpu->rdpmc ? SIGSEGV : SIGILL);
}

static bool rdtsc_faults_only_on_a_winchip_that_counts(void)
{
	return choose(0, cpu->code[INSTRUCTIONS]) &&
	       signal_of(true) == (cpu->keeps_tsc ? 0 : SIGSEGV) && choose(0, 0) &&
	       !signal_of(true);
}

static int passed, failed;

static void report(const char *name, bool ok)
{
	printf("%s ... %s\n", name, ok ? "ok" : "FAIL");
	passed += ok;
	failed += !ok;
	wrmsr(cpu->select, 0);
}

#define CHECK(test) report(#test, test())

int main(int argc, char **argv)
{
	for (size_t i = 0; argc == 2 && i < sizeof(cpus) / sizeof(*cpus); i++) {
		if (!strcasecmp(argv[1], cpus[i].name))
			cpu = &cpus[i];
	}
	/* The tests write MSRs, which must never happen on a real machine. */
	if (!cpu || !in_rig()) {
		fputs("usage: tests/vm/run --no-module --cpu CPU -- tests/vm/accept CPU\n", stderr);
		return 2;
	}
	msr_device = open("/dev/cpu/0/msr", O_RDWR);
	if (msr_device < 0) {
		perror("/dev/cpu/0/msr");
		return 2;
	}
	/* The counters would count the other tasks too. */
	pthread_setschedparam(pthread_self(), SCHED_FIFO,
			      &(struct sched_param){ .sched_priority = 1 });

	CHECK(events_are_exact_on_each_counter);
	CHECK(a_counter_wraps_at_its_width);
	CHECK(only_a_counter_with_modes_stops);
	CHECK(only_a_counter_without_modes_takes_a_new_event_while_it_runs);
	CHECK(reserved_bits_fault);
	CHECK(the_registers_of_other_families_fault);
	CHECK(rdpmc_is_privileged_or_unknown);
	CHECK(rdtsc_faults_only_on_a_winchip_that_counts);
	printf("%d passed, %d failed, 0 skipped\n", passed, failed);
	return failed > 0;
}
