/* SPDX-License-Identifier: GPL-2.0 */
/* Rings through the ABI alone, with a parser that shares nothing with the library's. */
#ifndef SAMPLER_H
#define SAMPLER_H

#include <linux/perf_event.h>

#include "raw.h"

#define PAGE 4096UL
#define PERIOD 100000
#define RING_PAGES 64
#define KERNEL_SPACE (1ULL << 63)

#define BASIC_FIELDS                                                          \
	(PERFCTR_SAMPLE_IDENTIFIER | PERFCTR_SAMPLE_IP | PERFCTR_SAMPLE_TID | \
	 PERFCTR_SAMPLE_TIME | PERFCTR_SAMPLE_CPU | PERFCTR_SAMPLE_PERIOD)

/* For a record other than a sample, the fields are those of its trailer. */
struct record {
	struct perf_event_header header;
	const void *body;
	unsigned int ring;
	uint32_t pid, tid, cpu;
	uint64_t identifier, id, ip, time, addr, period, weight, nr_frames;
	union perf_mem_data_src source;
	const uint64_t *read, *frames;
};

struct sampler {
	int fd;
	uint64_t sample_type;
	unsigned int nr_rings;
	struct perfctr_ring_control **ring;
	struct record *sample, *other; /* all that was drained so far */
	size_t nr_samples, nr_others;
};

static inline struct perfctr_event every(uint64_t period, struct perfctr_event event)
{
	event.period = period;
	return event;
}

static inline struct perfctr_event flagged(uint32_t flags, struct perfctr_event event)
{
	event.flags |= flags;
	return event;
}

/* A request for samples of the calling thread, with BASIC_FIELDS. */
#define SAMPLING(...) with_fields(BASIC_FIELDS, RAW_CONFIG(__VA_ARGS__))
struct perfctr_config with_fields(uint64_t sample_type, struct perfctr_config config);

/* A stopped set with all its rings mapped. */
struct sampler sampler_open(struct perfctr_config config, unsigned int pages);
void sampler_close(struct sampler *sampler);
void *map_ring(int fd, unsigned int ring, size_t pages); /* MAP_FAILED and errno on failure */

/* Takes every record out of the rings. Fails the test unless each is whole and well formed. */
void sampler_drain(struct sampler *sampler);

/* Starts the set, runs about this many instructions in spin_here(), stops and drains. */
void sample_spin(struct sampler *sampler, uint64_t instructions);
void sampler_finish(struct sampler *sampler); /* stops and drains */

size_t samples_of_event(const struct sampler *sampler, unsigned int event);
size_t samples_of_thread(const struct sampler *sampler, pid_t tid);
size_t count_others(const struct sampler *sampler, uint32_t type);
struct perfctr_value totals(const struct sampler *sampler, unsigned int event);

/* Samples, lost and throttled must come to the event's count divided by its period. */
void assert_accounted(const struct sampler *sampler, unsigned int event, uint64_t period);

/* spin(), in a function with a frame, at an address that in_spin_here() knows. */
void spin_here(uint64_t instructions);
bool in_spin_here(uint64_t ip);

uint64_t clock_ns(clockid_t clock);
void spin_for_ms(unsigned int cpu_time);

/* A child that waits for release_child(), then calls work() and exits. */
pid_t fork_waiting(void (*work)(void));
void release_child(pid_t child); /* also reaps it */

/* An emulated CPU may be too slow to reach the module's own limit, and a real one too fast. */
#define LOW_SAMPLE_RATE 2000
#define TOP_SAMPLE_RATE 1000000
void set_sample_rate(unsigned int rate); /* needs root */

/* Skips the test unless this CPU can sample the event with PEBS. */
void need_pebs(enum perfctr_memory event);
struct perfctr_event memory_event(enum perfctr_memory event, uint64_t ldlat, uint64_t period);

#endif
