/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_H
#define BENCH_H

#include <err.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include <perfctr.h>

#define NR_EVENTS 4
#define RING_PAGES 256
#define PAGE_BYTES 4096

/* A figure for work that wasn't done is worse than none, so a doubt ends the run. */
#define require(condition, ...)               \
	do {                                  \
		if (!(condition))             \
			errx(2, __VA_ARGS__); \
	} while (0)

#define must(call)                           \
	do {                                 \
		if ((call) < 0)              \
			err(2, "%s", #call); \
	} while (0)

typedef void operation(void);

/* meter.c */

struct cost {
	double work; /* instructions in the rig, else TSC cycles */
	double wrmsr, rdmsr;
};

enum source {
	WORK,
	WRMSR,
	RDMSR,
	NR_SOURCES
};

#define RUNS 201

void meter_init(bool use_cycles);
bool meter_counts_instructions(void);

/* The median cost of `op` on this CPU. `prepare`, or NULL, runs unmeasured before each run. */
struct cost measure_runs(operation *op, operation *prepare, int runs);
struct cost measure(operation *op);

/* The same with what other CPUs do for it. On hardware that shows only as the caller's wait. */
struct cost measure_all_cpus(operation *op);

/* A runner runs `op` once, and adds what each source rose by. run_here() looks at this CPU. */
typedef void runner(operation *op, int64_t *rise);

runner run_here;
uint64_t read_source(enum source source);
struct cost measure_by(runner *run, operation *op, int runs);

struct cost cost_less(struct cost cost, struct cost base);
struct cost cost_per(struct cost cost, double divisor);

/* busy.c: as measure_all_cpus(), for an operation that interrupts the others and never sleeps. */
struct cost measure_busy_cpus(operation *op);

/* tasks.c */

void take_first_cpu(void);
int nr_cpus(void);
int cpu_number(int index);
void move_to_cpu(int index);
void spin(unsigned long instructions);

/* perf leaves its scheduler hooks on for a second after its last event. */
void await_idle_hooks(void);

/* Forks a child that runs `op`, or NULL, and waits for it. */
void run_child(operation *op);
void fork_exit(void);

/* The cost of a yield to another task and back. */
struct cost measure_yield(void);

/* The same with a new thread as that task. The thread runs `last`, or NULL, before it ends. */
struct cost measure_sibling_yield(operation *last);

/* Forks a process that runs `setup`, or NULL, and then repeats `op`, or blocks if that is NULL. */
struct partner *partner_start(operation *setup, operation *op);
pid_t partner_pid(const struct partner *partner);

/* Lets a blocked partner run once, which switches the address space there and back. */
void partner_visit(struct partner *partner);

/* Has the partner run `check`, or NULL, and end. */
void partner_stop(struct partner *partner, operation *check);

/* The two sides */

/* Both interfaces number the generic and cache events, and the sample fields, alike. */
struct event {
	uint32_t type;
	uint64_t config, extra;
};

struct request {
	const struct event *events;
	int nr_events;
	bool mapped; /* with the pages for RDPMC */
	bool inherit, all_cpus, precise;
	uint64_t period, sample_type;
};

/* Each side has one set at a time. Counting is in user mode, and by raw system calls. */
struct side {
	const char *name;
	bool (*open)(const struct request *request); /* false if the CPU lacks the event */
	operation *close, *start, *stop, *start_stop;
	operation *read_syscall, *read_all_cpus;
	operation *read_mapped; /* by the mapped pages, as the interface's header describes it */
	int (*fd)(int index);	/* -1 past the last */
	uint64_t (*value)(int cpu, int event); /* as last read */
	void *(*ring)(void);
};

extern const struct side perf_side, perfctr_side;
extern const struct event usual_events[NR_EVENTS], other_events[NR_EVENTS];

#define INSTRUCTIONS 0 /* in usual_events */
#define USUAL_NAMES "instructions:u,cycles:u,branches:u,branch-misses:u"
#define USUAL_PAPI_NAMES "perf::INSTRUCTIONS,perf::CYCLES,perf::BRANCHES,perf::BRANCH-MISSES"

/* perf.c: read_mapped for a known number of events. */
operation perf_read_4, perf_read_1;

/* perf's cheapest read of the open group and the thread's clock, which becomes value NR_EVENTS. */
operation *perf_clock_reader(void);

/* perfctr.c: whether the state page of the open set allows RDPMC. */
bool state_page_offers_rdpmc(void);

/* checks.c */

void open_set(const struct side *side, struct request request);
void require_counting(const struct side *side, operation *read, int nr_events);

/* Between these two, a read that falls back to a system call fails. */
void hide_descriptors(int (*fd)(int index));
void restore_descriptors(int (*fd)(int index));

/* worker.c */

/* In each workload the worker's tasks spin twice for this long, so that a tool has much to show. */
#define WORKER_TASK_INSTRUCTIONS 30000000

enum workload {
	SIBLINGS, /* two threads yield to each other */
	STRANGER, /* a lone thread yields to a process that the tool doesn't count */
	FORKS,
};

/* Shared by the benchmark, the worker and the stranger, which take turns on one CPU. */
struct job {
	enum workload workload;
	bool use_cycles, stranger_runs, done;
	sem_t wake_stranger;
	struct cost cost;
};

/* `descriptor` is the number of an inherited file that holds the job. */
int run_worker(const char *descriptor);

/* regions.c: `words` are a side's name, "nested" or "outermost", and "cycles" or "instructions". */
int run_region_worker(char **words);

/* papi.c: NULL, or why PAPI can't be compared on this machine. */
const char *what_papi_lacks(void);

/* tools.c and tool_checks.c */

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Returns what the command printed, in a file that the caller closes. */
FILE *run_tool(const char *const *argv, int expected_status);
void show_output(FILE *output);
void require_in_table(FILE *table, const char *event, uint64_t least);
void require_samples_of_two_threads(const char *tool, const char *path);

/* The rows */

typedef struct cost row_fn(const struct side *side);

/* A row that can't run returns one of these. Only skipped() fails a row that has a bound. */
struct cost skipped(const char *reason);
struct cost left_out(const char *reason); /* for an optional part that is not installed */

row_fn row_stat_siblings, row_record_siblings, row_stat_switch, row_stat_fork;
row_fn row_siblings, row_switch, row_switch_unmapped, row_switch_both, row_switch_shared;
row_fn row_bystander, row_start_stop, row_start_stop_unmapped, row_fork_exit;
row_fn row_lifecycle, row_lifecycle_warm, row_lifecycle_all_cpus;
row_fn row_read_fast, row_read_fast_1, row_read_clock, row_read_papi;
row_fn row_region, row_region_nested;
row_fn row_read_syscall, row_read_all_cpus;
row_fn row_switch_cgroups, row_sample_dwarf;
row_fn row_sample, row_mem_sample, row_mem_sample_single, row_mem_sample_own;

/* Ratios of perf's instructions to ours, or 0 for none. A row fails below its target or floor. */
struct bounds {
	double target, goal, floor;
	bool limits_wrmsr;
	int max_wrmsr;
};

#define MSR_WRITES(most) .limits_wrmsr = true, .max_wrmsr = (most)

struct row {
	const char *name;
	row_fn *measure;
	struct bounds skylake, zen4;
};

extern const struct row rows[]; /* the last has no name */

/* compare.c */

enum verdict {
	PASSED,
	FAILED,
	SKIPPED,
	NR_VERDICTS
};

void print_comparison_heading(void);

/* With no bounds, a row passes if both sides did their work. */
enum verdict compare(const struct row *row, const struct bounds *bounds);

/* cgroups.c: our side of that row, with so many cgroups. */
double switch_among_cgroups(int nr);

/* growth.c */

/* The figure at ten times `size` may be at most `limit` times the figure at `size`. */
struct growth_row {
	const char *name;
	double (*measure)(int size);
	int size;
	double limit;
};

extern const struct growth_row growth_rows[]; /* the last has no name */

void print_growth_heading(void);
enum verdict show_growth(const struct growth_row *row, bool judging);

#endif
