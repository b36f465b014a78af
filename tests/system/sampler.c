// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "sampler.h"

#define TRAILER_FIELDS                                                                       \
	(PERFCTR_SAMPLE_TID | PERFCTR_SAMPLE_TIME | PERFCTR_SAMPLE_ID | PERFCTR_SAMPLE_CPU | \
	 PERFCTR_SAMPLE_IDENTIFIER)

struct perfctr_config with_fields(uint64_t sample_type, struct perfctr_config config)
{
	config.sample_type |= sample_type;
	return config;
}

void *map_ring(int fd, unsigned int ring, size_t pages)
{
	return mmap(NULL, (pages + 1) * PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
		    PERFCTR_RING_OFFSET(ring));
}

struct sampler sampler_open(struct perfctr_config config, unsigned int pages)
{
	struct sampler sampler = { .fd = raw_open(), .sample_type = config.sample_type };
	int ret = raw_ioctl(sampler.fd, PERFCTR_CONFIGURE, &config);

	ck_assert_msg(!ret, "CONFIGURE: %s (reason %u, event %d)", strerror(-ret),
		      config.refusal.reason, config.refusal.event);
	sampler.nr_rings = config.nr_rings;
	sampler.ring = calloc(sampler.nr_rings, sizeof(*sampler.ring));
	for (unsigned int i = 0; i < sampler.nr_rings; i++) {
		sampler.ring[i] = map_ring(sampler.fd, i, pages);
		ck_assert_msg(sampler.ring[i] != MAP_FAILED, "ring %u: %s", i, strerror(errno));
		ck_assert_uint_eq(sampler.ring[i]->data_offset, PAGE);
		ck_assert_uint_eq(sampler.ring[i]->data_size, pages * PAGE);
	}
	return sampler;
}

void sampler_close(struct sampler *sampler)
{
	for (unsigned int i = 0; i < sampler->nr_rings; i++)
		munmap(sampler->ring[i], PAGE + sampler->ring[i]->data_size);
	free(sampler->ring);
	close(sampler->fd);
}

static uint64_t word_if(const uint64_t **next, uint64_t wanted)
{
	return wanted ? *(*next)++ : 0;
}

static void parse_task(struct record *record, uint64_t word)
{
	record->pid = word;
	record->tid = word >> 32;
}

static const uint64_t *parse_sample(struct record *record, uint64_t type)
{
	const uint64_t *next = record->body;

	record->identifier = word_if(&next, type & PERF_SAMPLE_IDENTIFIER);
	record->ip = word_if(&next, type & PERF_SAMPLE_IP);
	parse_task(record, word_if(&next, type & PERF_SAMPLE_TID));
	record->time = word_if(&next, type & PERF_SAMPLE_TIME);
	record->addr = word_if(&next, type & PERF_SAMPLE_ADDR);
	record->id = word_if(&next, type & PERF_SAMPLE_ID);
	record->cpu = word_if(&next, type & PERF_SAMPLE_CPU);
	record->period = word_if(&next, type & PERF_SAMPLE_PERIOD);
	if (type & PERF_SAMPLE_READ) {
		record->read = next;
		next += 3 + 2 * next[0];
	}
	record->nr_frames = word_if(&next, type & PERF_SAMPLE_CALLCHAIN);
	record->frames = next;
	next += record->nr_frames;
	record->weight = word_if(&next, type & PERF_SAMPLE_WEIGHT);
	record->source.val = word_if(&next, type & PERF_SAMPLE_DATA_SRC);
	return next;
}

static void parse_trailer(struct record *record, uint64_t type, const uint64_t *end)
{
	const uint64_t *next = end - __builtin_popcountll(type & TRAILER_FIELDS);

	parse_task(record, word_if(&next, type & PERF_SAMPLE_TID));
	record->time = word_if(&next, type & PERF_SAMPLE_TIME);
	record->id = word_if(&next, type & PERF_SAMPLE_ID);
	record->cpu = word_if(&next, type & PERF_SAMPLE_CPU);
	record->identifier = word_if(&next, type & PERF_SAMPLE_IDENTIFIER);
}

static struct record *append(struct record **records, size_t *nr)
{
	if (!(*nr & (*nr - 1)))
		*records = reallocarray(*records, 2 * *nr + 1, sizeof(**records));
	return &(*records)[(*nr)++];
}

/* Returns the record's size. */
static size_t keep_record(struct sampler *sampler, unsigned int ring, const char *bytes,
			  size_t left)
{
	const struct perf_event_header *header = (const void *)bytes;
	const uint64_t *end = (const void *)(bytes + header->size);
	struct record record = { .header = *header, .body = header + 1, .ring = ring };

	if (!header->size || header->size % 8 || header->size > left)
		ck_abort_msg("a record of type %u has size %u, with %zu bytes left", header->type,
			     header->size, left);
	if (header->type != PERF_RECORD_SAMPLE) {
		parse_trailer(&record, sampler->sample_type, end);
		*append(&sampler->other, &sampler->nr_others) = record;
	} else if (parse_sample(&record, sampler->sample_type) == end) {
		*append(&sampler->sample, &sampler->nr_samples) = record;
	} else {
		ck_abort_msg("a sample's fields don't fill its %u bytes", header->size);
	}
	return header->size;
}

void sampler_drain(struct sampler *sampler)
{
	for (unsigned int i = 0; i < sampler->nr_rings; i++) {
		struct perfctr_ring_control *ring = sampler->ring[i];
		uint64_t head = __atomic_load_n(&ring->head, __ATOMIC_ACQUIRE);
		size_t size = head - ring->tail;
		uint64_t *copy;

		if (size > ring->data_size || size % 8)
			ck_abort_msg("ring %u holds %zu bytes", i, size);
		if (!size)
			continue;
		copy = malloc(size);
		for (size_t at = 0; at < size; at += 8)
			memcpy(&copy[at / 8],
			       (char *)ring + PAGE + (ring->tail + at) % ring->data_size, 8);
		__atomic_store_n(&ring->tail, head, __ATOMIC_RELEASE);
		for (size_t at = 0; at < size;)
			at += keep_record(sampler, i, (char *)copy + at, size - at);
	}
}

void sampler_finish(struct sampler *sampler)
{
	raw_stop(sampler->fd);
	sampler_drain(sampler);
}

void sample_spin(struct sampler *sampler, uint64_t instructions)
{
	raw_start(sampler->fd);
	spin_here(instructions);
	sampler_finish(sampler);
}

size_t samples_of_event(const struct sampler *sampler, unsigned int event)
{
	size_t nr = 0;

	for (size_t i = 0; i < sampler->nr_samples; i++)
		nr += sampler->sample[i].identifier == event + 1;
	return nr;
}

size_t samples_of_thread(const struct sampler *sampler, pid_t tid)
{
	size_t nr = 0;

	for (size_t i = 0; i < sampler->nr_samples; i++)
		nr += sampler->sample[i].tid == (uint32_t)tid;
	return nr;
}

size_t count_others(const struct sampler *sampler, uint32_t type)
{
	size_t nr = 0;

	for (size_t i = 0; i < sampler->nr_others; i++)
		nr += sampler->other[i].header.type == type;
	return nr;
}

struct perfctr_value totals(const struct sampler *sampler, unsigned int event)
{
	return raw_read_rows(sampler->fd, PERFCTR_SPLIT_NONE).value[event];
}

void assert_accounted(const struct sampler *sampler, unsigned int event, uint64_t period)
{
	struct perfctr_value value = totals(sampler, event);
	uint64_t sum = value.samples + value.lost + value.throttled, periods = value.count / period;

	ck_assert_uint_eq(samples_of_event(sampler, event), value.samples);
	ck_assert_msg(sum <= periods && sum + 1 >= periods,
		      "%llu samples + %llu lost + %llu throttled, but %lu periods", value.samples,
		      value.lost, value.throttled, periods);
}

/* In assembly, so that its frame and its length don't depend on the compiler's flags. */
#define SPIN_HERE_SIZE 12
/* clang-format off */
asm(".pushsection .text\n"
	".globl spin_here\n"
	".type spin_here, @function\n"
	"spin_here: push %rbp; mov %rsp, %rbp\n"
	"1: sub $2, %rdi; ja 1b\n"
	"pop %rbp; ret\n"
	".size spin_here, . - spin_here\n"
	".popsection");
/* clang-format on */

bool in_spin_here(uint64_t ip)
{
	return ip - (uintptr_t)spin_here < SPIN_HERE_SIZE;
}

uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

void spin_for_ms(unsigned int cpu_time)
{
	uint64_t end = clock_ns(CLOCK_THREAD_CPUTIME_ID) + cpu_time * 1000000ULL;

	while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < end)
		spin_here(1000000);
}

pid_t fork_waiting(void (*work)(void))
{
	pid_t child = fork();

	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		raise(SIGSTOP);
		work();
		_exit(0);
	}
	ck_assert_int_eq(waitpid(child, NULL, WUNTRACED), child);
	return child;
}

void release_child(pid_t child)
{
	kill(child, SIGCONT);
	ck_assert_int_eq(wait_status(child), 0);
}

void set_sample_rate(unsigned int rate)
{
	need_root();
	set_setting("/sys/module/perfctr/parameters/max_sample_rate", format("%u", rate));
}

struct perfctr_event memory_event(enum perfctr_memory event, uint64_t ldlat, uint64_t period)
{
	struct perfctr_event result = RAW_EVENT(PERFCTR_TYPE_MEMORY, event, PERFCTR_EVENT_USER);

	result.code[0].extra = ldlat;
	return every(period, result);
}

void need_pebs(enum perfctr_memory event)
{
	struct perfctr_config config =
		SAMPLING(memory_event(event, event == PERFCTR_MEM_LOADS ? 3 : 0, PERIOD));
	int fd = raw_open();

	need_pmu();
	if (!raw_info(0).core[PERFCTR_CORE_MAIN].pebs_format)
		skip("no PEBS");
	raw_ioctl(fd, PERFCTR_CONFIGURE, &config);
	close(fd);
	if (config.refusal.reason == PERFCTR_UNSUPPORTED_EVENT ||
	    config.refusal.reason == PERFCTR_PEBS_FORMAT)
		skip("this CPU can't sample %s", event == PERFCTR_MEM_LOADS ? "loads" : "stores");
	if (config.refusal.reason == PERFCTR_PERF_REFUSED && config.refusal.detail == ENODATA)
		skip("shared mode has no groups, and perf wants one with this CPU's auxiliary event");
}
