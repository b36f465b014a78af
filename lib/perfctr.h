/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * libperfctr: x86 performance counters through /dev/perfctr.
 *
 * A function that returns int gives 0, or a count, on success and a negative errno on failure.
 * One that takes a struct perfctr_error, which may be NULL, also explains its failure there.
 */
#ifndef PERFCTR_H
#define PERFCTR_H

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include <perfctr_abi.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

struct perfctr;
struct perfctr_events;
struct perfctr_meter;

struct perfctr_error {
	int code;			/* an errno */
	struct perfctr_refusal refusal; /* the module's reason, and the event's index or -1 */
	char message[492];		/* the cause and the next step, with no final newline */
};

/* Set size; every other field defaults to 0. perfctr_abi.h describes the fields of these names. */
struct perfctr_options {
	size_t size; /* sizeof(struct perfctr_options) */
	enum perfctr_target target;
	pid_t pid;
	const char *cpus;     /* a list such as "0,2-5"; NULL is every CPU */
	uint32_t flags;	      /* PERFCTR_SET_* */
	uint32_t records;     /* PERFCTR_RECORD_* */
	uint64_t sample_type; /* PERFCTR_SAMPLE_* */
	uint64_t period;      /* for each event with no period= or freq= term of its own */
	uint64_t frequency;   /* instead of period */
	uint32_t watermark;
	int signal; /* sent when any sampling event overflows */
	uint32_t stack_size;
	uint16_t max_frames;
	uint16_t clock; /* enum perfctr_clock */
};

/* The size of the options in the first release. Any size from this one up is accepted. */
#define PERFCTR_OPTIONS_SIZE_V1 (offsetof(struct perfctr_options, signal) + sizeof(int))

/* Counting */

/* Opens a stopped set. `events` is a list such as "cycles,instructions:u,{r00c0,branches}". */
struct perfctr *perfctr_open(const char *events, const struct perfctr_options *options,
			     struct perfctr_error *error);

/*
 * Gives a stopped set other events or another target. On failure it stays as it was. No other
 * thread may use the set during this call or perfctr_close(); the rest are safe in any thread.
 */
int perfctr_configure(struct perfctr *set, const char *events,
		      const struct perfctr_options *options, struct perfctr_error *error);

/*
 * Gives the counters back, even if forked children still hold the set. In such a child it frees
 * only the child's copy.
 */
void perfctr_close(struct perfctr *set);

int perfctr_start(struct perfctr *set);
int perfctr_stop(struct perfctr *set);
int perfctr_reset(struct perfctr *set);

/*
 * Reads the totals: by RDPMC where that is right, else by system call. Safe in a signal handler.
 * The function is also a macro, whose usual path is inline.
 */
int perfctr_read(struct perfctr *set, struct perfctr_snapshot *snapshot);

/* after - before. Fails with -ESTALE across a reset or a new configuration, -ERANGE if swapped. */
int perfctr_diff(const struct perfctr_snapshot *before, const struct perfctr_snapshot *after,
		 struct perfctr_snapshot *difference);

/* Values with their marks, times and sample totals. Row r, event e: values[r * nr_events + e]. */
struct perfctr_table {
	unsigned int nr_rows, nr_events;
	uint32_t epoch;
	uint64_t lost_records;
	struct perfctr_row *rows;
	struct perfctr_value *values;
};

int perfctr_read_table(struct perfctr *set, enum perfctr_split split, struct perfctr_table **table);
void perfctr_table_free(struct perfctr_table *table);

/*
 * Returns 1 if the set counts through perf's kernel counters (shared mode), and 0 if it has the
 * counters to itself or needs none. PERFCTR_SET_DIRECT or PERFCTR_SET_SHARED demands a mode.
 */
int perfctr_is_shared(const struct perfctr *set);

/*
 * Has a set of PERFCTR_TARGET_CGROUPS count the cgroup v2 folder at `path`, and those below it.
 * Returns the id of its row in a table that is split by targets.
 */
int perfctr_add_cgroup(struct perfctr *set, const char *path, struct perfctr_error *error);
int perfctr_remove_cgroup(struct perfctr *set, int id);

/* The descriptor, for poll and the ioctls. It belongs to the set. */
int perfctr_fd(const struct perfctr *set);

/* The set's events as they were configured, with the names to show. They belong to the set. */
const struct perfctr_events *perfctr_set_events(const struct perfctr *set);

/* Asks the module about the machine. Set info->size and info->flags first. */
int perfctr_get_info(struct perfctr_info *info, struct perfctr_error *error);

/* Puts a refusal into words, such as info->lease or one from a raw PERFCTR_CONFIGURE. */
void perfctr_explain(const struct perfctr_refusal *refusal, struct perfctr_error *error);

const char *perfctr_version(void);

/* Measuring small things */

/* As perfctr_read(), but earlier instructions finish before it and later ones start after it. */
int perfctr_read_serialized(struct perfctr *set, struct perfctr_snapshot *snapshot);

/* Starts the set. A meter keeps the costs of a block's repeats; use it in the counted thread. */
struct perfctr_meter *perfctr_meter_new(struct perfctr *set);
void perfctr_meter_free(struct perfctr_meter *meter);

/*
 * void perfctr_begin(struct perfctr_meter *meter);
 * int perfctr_end(struct perfctr_meter *meter, struct perfctr_snapshot *cost);
 *
 * These macros bracket one repeat, and don't nest. `cost`, which may be NULL, gets what the code
 * between them cost, less what an empty bracket does. perfctr_end() fails with -ENODATA if the set
 * was stopped, and with -ESRCH if it is another thread's or the parent's own set.
 */

/*
 * Returns the number of repeats since the last summary, or -ENODATA. `minimum` and `median`, which
 * may be NULL, get the marks of all those repeats.
 */
int perfctr_meter_summary(struct perfctr_meter *meter, struct perfctr_snapshot *minimum,
			  struct perfctr_snapshot *median);

/* Event names; these need no module */

struct perfctr_events {
	unsigned int nr;
	struct perfctr_event *event;
	char **name; /* to show: as typed but trimmed, or the name= term; with an implied ":u" */
	char **spec; /* text that parses to this one event again */
};

#define PERFCTR_PARSE_USER_ONLY (1U << 0) /* an event with no modifier becomes ":u" */
#define PERFCTR_PARSE_SAMPLED (1U << 1)	  /* all will get a period, so context-switches does too */

/* `cpu_type` is a name from perfctr_cpu_type_name(), or NULL for this machine. */
struct perfctr_events *perfctr_parse(const char *events, const char *cpu_type, unsigned int flags,
				     struct perfctr_error *error);
void perfctr_events_free(struct perfctr_events *events);

#define PERFCTR_DEFAULT_LDLAT 30
#define PERFCTR_MEMORY_NAME_SIZE 48

/*
 * Writes a memory event's full name, such as "cpu/mem-loads,ldlat=30/P", and gives its length.
 * `ldlat` is a load's threshold in cycles, or 0 for the default. Modifiers may be appended.
 */
int perfctr_memory_name(enum perfctr_memory event, unsigned int ldlat, char *name, size_t size);

/* How one core type counts an event. */
struct perfctr_encoding {
	const char *vendor_name; /* of a generic, cache, memory or top-down event; else NULL */
	uint64_t select, extra;	 /* as in a raw event */
	uint32_t general, fixed; /* bit N: counter N can count it */
};

struct perfctr_entry {
	const char *name;
	const char *alias; /* or NULL; for a memory event, its full name */
	const char *description;
	enum perfctr_event_type type; /* a vendor's event is raw */
	enum perfctr_reason reason;   /* PERFCTR_OK if the CPU supports it */
	const struct perfctr_encoding
		*encoding[PERFCTR_MAX_CORE_TYPES]; /* NULL where it has none */
	const char *source; /* the imported list that a walk over all names found it in, or NULL */
};

/*
 * Visits each of `events`, or with NULL every event that has a name. An entry lasts for its visit.
 * A visit that doesn't return 0 ends the walk, which then returns that.
 */
int perfctr_list(const char *events, const char *cpu_type,
		 int (*visit)(const struct perfctr_entry *entry, void *context), void *context,
		 struct perfctr_error *error);

/* Each gives a static string, or NULL if there is none. Depth 0 is a core type's own table. */
const char *perfctr_cpu_type_name(unsigned int index);
const char *perfctr_find_cpu_type(const char *cpu_type, struct perfctr_error *error);
const char *perfctr_event_table(const char *cpu_type, enum perfctr_core_type core,
				unsigned int depth);

/* The type for a CPUID, with a vendor such as "GenuineIntel". NULL if the model has no table. */
const char *perfctr_cpu_type_of(const char *vendor, unsigned int family, unsigned int model,
				unsigned int stepping);

/* The vendors' lists, which `perfctr import` turns into tables */

#define PERFCTR_TABLE_VERSION 1
#define PERFCTR_SYSTEM_DATA "/var/lib/perfctr"

/* Writes the first folder that is searched for tables, and gives its length. */
int perfctr_data_folder(char *path, size_t size);

/* The texts last as long as the process. Later versions may add fields at the end. */
struct perfctr_metric {
	const char *name;
	const char *groups;  /* with ';' between them */
	const char *formula; /* in the syntax of perf's metrics */
	const char *scale;   /* a factor and a unit, such as "100%", or empty */
	const char *description, *source;
	enum perfctr_core_type core;
};

/* Visits each imported metric, as perfctr_list() visits events. */
int perfctr_list_metrics(const char *cpu_type,
			 int (*visit)(const struct perfctr_metric *metric, void *context),
			 void *context, struct perfctr_error *error);

/*
 * Sets a function, for the whole process, that the parser asks for a vendor's name of this machine
 * that it doesn't know while no list is imported. It returns 0 and a raw code, or -ENOENT.
 */
typedef int perfctr_name_source(const char *name, enum perfctr_core_type core,
				struct perfctr_code *code);
void perfctr_set_name_source(perfctr_name_source *source);

/* Top-down level 1: the shares of the issue slots, which add up to 1. */
struct perfctr_fractions {
	double retiring, bad_speculation, frontend_bound, backend_bound;
};

/* Count the static list that the first gives, and pass the values, in its order, to the second. */
const char *perfctr_topdown_events(const char *cpu_type, struct perfctr_error *error);
int perfctr_topdown_fractions(const char *cpu_type, const __u64 *counts,
			      struct perfctr_fractions *fractions);

/* Sampling */

int perfctr_set_period(struct perfctr *set, unsigned int event, uint64_t period);

/* Allows the next overflow signal. Safe in a signal handler. */
int perfctr_rearm(struct perfctr *set);

struct perfctr_reader;
struct perf_event_header; /* in <linux/perf_event.h>, with the layout of each record */

/*
 * Maps the set's rings, each with `pages` of data: a power of two, or 0 for a default that fits
 * RLIMIT_MEMLOCK. Open it before the set starts, use it from one thread at a time, close it first.
 */
struct perfctr_reader *perfctr_reader_open(struct perfctr *set, unsigned int pages,
					   struct perfctr_error *error);
void perfctr_reader_close(struct perfctr_reader *reader);

/*
 * Returns 1 and a whole record, which is valid until the next call of this function or of
 * perfctr_reader_wait(). Returns 0 after one pass over all the rings. Records are in order within
 * a ring only. -EBADMSG says that the process overwrote a ring; reading can go on after it.
 */
int perfctr_reader_next(struct perfctr_reader *reader, const struct perf_event_header **record);

/* Returns POLLIN at a watermark, POLLHUP once the target is gone, or 0 after the timeout. */
int perfctr_reader_wait(struct perfctr_reader *reader, int timeout_ms);

/* A field that the set's sample_type leaves out is 0. Later versions may add fields at the end. */
struct perfctr_sample {
	unsigned int event; /* its index, from PERFCTR_SAMPLE_ID or PERFCTR_SAMPLE_IDENTIFIER */
	unsigned int cpu;
	pid_t pid, tid;
	uint64_t ip, time, addr, period, weight, data_src;
	uint64_t time_enabled, time_running;
	unsigned int nr_values, nr_frames;
	const uint64_t *values; /* one for each event */
	const uint64_t *frames; /* innermost first; each mode starts with a PERF_CONTEXT_* mark */
	uint64_t regs_abi;	/* enum perf_sample_regs_abi */
	const uint64_t *regs;	/* those of PERFCTR_USER_REGS from the lowest bit up, or NULL */
	const void *stack;	/* what the user stack held, from its pointer up */
	uint64_t stack_size;	/* the bytes of it that could be copied */
	uint64_t cgroup;
};

/* NULL unless the record is a whole sample. Valid as long as the record, or until the next call. */
const struct perfctr_sample *perfctr_reader_decode(struct perfctr_reader *reader,
						   const struct perf_event_header *record);

/* What follows serves the macros above. Programs don't name it. */

void perfctr_meter_enter(struct perfctr_meter *meter);
void perfctr_meter_leave(void);
int perfctr_meter_record(struct perfctr_meter *meter, struct perfctr_snapshot *cost);

/*
 * At any level of optimisation, only the block lies between perfctr_meter_enter() and
 * perfctr_meter_leave(): the second takes no argument, and the barriers keep the caller's other
 * code out. Two empty brackets come first, compiled and linked just like the block's. The first
 * warms the path up, and the second gives the cost to subtract.
 */
#define perfctr_begin(meter)                                    \
	__extension__({                                         \
		struct perfctr_meter *perfctr_meter_ = (meter); \
		PERFCTR_EMPTY_BRACKET(perfctr_meter_);          \
		PERFCTR_EMPTY_BRACKET(perfctr_meter_);          \
		PERFCTR_BARRIER();                              \
		perfctr_meter_enter(perfctr_meter_);            \
	})
#define perfctr_end(meter, cost)                   \
	__extension__({                            \
		perfctr_meter_leave();             \
		PERFCTR_BARRIER();                 \
		perfctr_meter_record(meter, cost); \
	})
#define PERFCTR_EMPTY_BRACKET(meter)        \
	__extension__({                     \
		PERFCTR_BARRIER();          \
		perfctr_meter_enter(meter); \
		perfctr_meter_leave();      \
	})
#define PERFCTR_BARRIER() __asm__ __volatile__("" : : : "memory")

/*
 * A set starts with the address of its state page. PERFCTR_OWNER_OFFSET bytes further on, in a page
 * that fork zeroes, is the owner word: the token of the thread that may use RDPMC, less
 * PERFCTR_UNROLLED. The inline read computes nr_rdpmc + owner word - the caller's token. For the
 * owner that is the number of events less PERFCTR_UNROLLED, and selects the code for so many. For
 * any other thread, or in another mode, it is out of range, and the function does the read. The
 * exception is a set whose last event is a clock: the code reads that, and goes on with
 * nr_before_clock in place of nr_rdpmc.
 */
#define PERFCTR_OWNER_OFFSET 4096
#define PERFCTR_UNROLLED 4

extern __thread uint64_t perfctr_thread_token __attribute__((__tls_model__("initial-exec")));

#define PERFCTR_INLINE static __inline__ __attribute__((__always_inline__))

#if defined(__x86_64__) && defined(__GCC_ASM_FLAG_OUTPUTS__)

/*
 * Reads one event. `counter` and `value` address it in the state page and in the snapshot. RDPMC
 * leaves bits 32 to 39 in DL, whose sign is extended.
 */
#define PERFCTR_RDPMC(counter, value)                                              \
	"movl 76+" counter ", %%ecx; rdpmc; movsbq %%dl, %%rdx; shlq $32, %%rdx\n" \
	"addq %%rdx, %%rax; addq 64+" counter ", %%rax; movq %%rax, 8+" value "\n"

/* The protocol of struct perfctr_state, in assembly so that no compiler makes it longer. */
PERFCTR_INLINE int perfctr_read_inline(struct perfctr *set, struct perfctr_snapshot *snapshot)
{
	const struct perfctr_state *page = *(const struct perfctr_state **)(void *)set;
	uint64_t n, seq;
	int done;

	/* clang-format off */
	__asm__ __volatile__("movl (%[page]), %k[seq]; movl 16(%[page]), %k[n]\n"
			     "addq %c[owner](%[set]), %[n]; subq %[token], %[n]\n"
			     "7: jz 4f; cmpq $-3, %[n]; je 1f; cmpq $-4, %[n]; jne 6f\n"
			     "movl 20(%[page]), %k[n]; cmpl $1, %k[n]; jb 9f\n"
			     "rdtsc; shlq $32, %%rdx; orq %%rdx, %%rax; mulq 32(%[page])\n"
			     "shrdq $28, %%rdx, %%rax; leaq (%[n],%[n]), %%rcx\n"
			     "addq 64(%[page],%%rcx,8), %%rax; movq %%rax, 8(%[out],%[n],8)\n"
			     "subq $4, %[n]; jmp 7b\n"
			     "6: cmpq $-2, %[n]; je 2f; cmpq $-1, %[n]; je 3f\n"
			     "cmpq $60, %[n]; ja 9f; addq %[n], %[n]\n"
			     "5:" PERFCTR_RDPMC("48(%[page],%[n],8)", "24(%[out],%[n],4)")
			     "subq $2, %[n]; jnz 5b\n"
			     "4:" PERFCTR_RDPMC("48(%[page])", "24(%[out])")
			     "3:" PERFCTR_RDPMC("32(%[page])", "16(%[out])")
			     "2:" PERFCTR_RDPMC("16(%[page])", "8(%[out])")
			     "1:" PERFCTR_RDPMC("0(%[page])", "0(%[out])")
			     "movq 8(%[page]), %%rax; movq %%rax, (%[out])\n"
			     "cmpl (%[page]), %k[seq]\n"
			     "9:"
			     : "=@ccz"(done), "=m"(*snapshot), [n] "=&r"(n), [seq] "=&r"(seq)
			     : [set] "r"(set), [page] "r"(page), [out] "r"(snapshot),
			       [token] "m"(perfctr_thread_token), [owner] "i"(PERFCTR_OWNER_OFFSET)
			     : "rax", "rcx", "rdx", "memory");
	/* clang-format on */
	return __builtin_expect(done, 1) ? 0 : perfctr_read(set, snapshot);
}

#define perfctr_read(set, snapshot) perfctr_read_inline(set, snapshot)

#elif defined(__i386__)

/*
 * A base takes two loads here. If the page changes between them, so does its sequence, and the
 * function reads again. The function also serves a set with a clock.
 */
PERFCTR_INLINE int perfctr_read_inline(struct perfctr *set, struct perfctr_snapshot *snapshot)
{
	const volatile struct perfctr_state *page = *(const struct perfctr_state **)(void *)set;
	uint64_t owner = *(const volatile uint64_t *)((uintptr_t)set + PERFCTR_OWNER_OFFSET);
	uint32_t sequence = page->sequence, n = page->nr_rdpmc, low, high;

	if (__builtin_expect(!n || owner + PERFCTR_UNROLLED != perfctr_thread_token, 0))
		return perfctr_read(set, snapshot);
	while (n--) {
		__asm__ __volatile__("rdpmc; movsbl %%dl, %%edx"
				     : "=a"(low), "=d"(high)
				     : "c"(page->counter[n].rdpmc)
				     : "memory");
		snapshot->value[n] = page->counter[n].base + ((uint64_t)high << 32 | low);
	}
	snapshot->stamp.epoch = page->stamp.epoch;
	snapshot->stamp.nr_events = page->stamp.nr_events;
	snapshot->stamp.marks = page->stamp.marks;
	return __builtin_expect(page->sequence == sequence, 1) ? 0 : perfctr_read(set, snapshot);
}

#define perfctr_read(set, snapshot) perfctr_read_inline(set, snapshot)
#endif

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
