// SPDX-License-Identifier: GPL-2.0
/* How perfctr's costs grow: each row is measured at a usual size and at ten times that. */
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench.h"

#define CGROUPS "/sys/fs/cgroup"
#define GROUP CGROUPS "/perfctr-bench"

#define STACK_BYTES 65536
#define OPEN_RUNS 21
#define PLAN_RUNS 3

static int nr_threads;
static operation *thread_setup;

static void *set_up_and_sleep(void *unused)
{
	if (thread_setup)
		thread_setup();
	pause();
	return unused;
}

/* Under SCHED_FIFO the yield lets each new thread run until it sleeps. */
static void start_threads(void)
{
	struct rlimit files = { nr_threads + 100, nr_threads + 100 };
	pthread_attr_t small;
	pthread_t thread;

	if (thread_setup)
		must(setrlimit(RLIMIT_NOFILE, &files));
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, STACK_BYTES);
	pthread_attr_setguardsize(&small, 0);
	for (int i = 0; i < nr_threads; i++) {
		require(!pthread_create(&thread, &small, set_up_and_sleep, NULL),
			"can't start %d threads", nr_threads);
		sched_yield();
	}
}

static struct partner *start_sleeping_threads(int count, operation *setup)
{
	nr_threads = count;
	thread_setup = setup;
	return partner_start(start_threads, NULL);
}

static void open_usual_set(void)
{
	open_set(&perfctr_side, (struct request){});
}

static double open_beside(int sets)
{
	struct partner *holder = start_sleeping_threads(sets, open_usual_set);
	struct cost cost;

	open_usual_set();
	cost = measure_runs(open_usual_set, perfctr_side.close, OPEN_RUNS);
	perfctr_side.start();
	require_counting(&perfctr_side, perfctr_side.read_syscall, NR_EVENTS);
	perfctr_side.close();
	partner_stop(holder, NULL);
	return cost.work;
}

static const char **plan_command;

/* The command doesn't exist, so `stat` plans every pass and then ends with status 127. */
static void plan(void)
{
	fclose(run_tool(plan_command, 127));
}

static double plan_events(int events)
{
	const char *words[2 * events + 5];
	char names[events][24];
	int nr = 0;

	words[nr++] = "perfctr";
	words[nr++] = "stat";
	words[nr++] = "--passes";
	for (int i = 0; i < events; i++) {
		snprintf(names[i], sizeof(names[i]), "r%02x%02x:u", 1 + i % 200, 0x24 + i / 200);
		words[nr++] = "-e";
		words[nr++] = names[i];
	}
	words[nr++] = "/no/such/command";
	words[nr] = NULL;
	plan_command = words;
	return measure_runs(plan, NULL, PLAN_RUNS).work;
}

static double plan_passes(int events)
{
	return plan_events(events) - plan_events(1);
}

static void write_setting(const char *path, const char *value)
{
	FILE *file = fopen(path, "w");

	if (!file || fputs(value, file) < 0 || fclose(file))
		err(2, "%s", path);
}

/* The kernel adds up the CPUs' shares of a cgroup's figures every two seconds. */
static double kernel_bytes(void)
{
	double bytes = -1;
	char line[128];
	FILE *figures;

	sleep(3);
	figures = fopen(GROUP "/memory.stat", "r");
	while (figures && fgets(line, sizeof(line), figures))
		sscanf(line, "kernel %lf", &bytes);
	require(bytes >= 0, GROUP "/memory.stat doesn't give the kernel's memory");
	fclose(figures);
	return bytes;
}

static struct perfctr_options attach_options;
static struct perfctr *attached;

static void attach(void)
{
	struct perfctr_error error;

	attached = perfctr_open(USUAL_NAMES, &attach_options, &error);
	require(attached, "%s", error.message);
	must(perfctr_start(attached));
}

static void require_row_for_each(int threads)
{
	struct perfctr_table *table;

	require(!perfctr_read_table(attached, PERFCTR_SPLIT_TARGETS, &table) &&
			table->nr_rows > (unsigned int)threads,
		"the attach missed some of %d threads", threads);
	perfctr_table_free(table);
}

struct attach_cost {
	int threads;
	double work, bytes;
};

static struct attach_cost *attach_result; /* shared with the child that attaches */

static void attach_from_own_cgroup(void)
{
	double before;

	write_setting(GROUP "/cgroup.procs", "0");
	before = kernel_bytes();
	attach_result->work = measure_runs(attach, NULL, 1).work;
	attach_result->bytes = kernel_bytes() - before;
	require_row_for_each(nr_threads);
	perfctr_close(attached);
	attach_result->threads = nr_threads;
}

/* Starting the threads takes long, so two rows share each attach. Only a first attach is measured. */
static const struct attach_cost *attach_to(int threads)
{
	static struct attach_cost known[2];
	struct attach_cost *cost = known;
	struct partner *target;

	if (cost->threads && cost->threads != threads)
		cost++;
	if (cost->threads == threads)
		return cost;

	attach_result = mmap(NULL, sizeof(*attach_result), PROT_READ | PROT_WRITE,
			     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	require(attach_result != MAP_FAILED, "out of memory");
	target = start_sleeping_threads(threads, NULL);
	attach_options = (struct perfctr_options){
		.size = sizeof(attach_options),
		.target = PERFCTR_TARGET_PROCESS,
		.pid = partner_pid(target),
		.flags = PERFCTR_SET_INHERIT,
	};
	write_setting(CGROUPS "/cgroup.subtree_control", "+memory");
	must(mkdir(GROUP, 0755));
	run_child(attach_from_own_cgroup);
	must(rmdir(GROUP));
	partner_stop(target, NULL);
	*cost = *attach_result;
	munmap(attach_result, sizeof(*attach_result));
	require(cost->threads == threads, "the attach to %d threads failed", threads);
	return cost;
}

static double attach_work(int threads)
{
	return attach_to(threads)->work;
}

static double bytes_per_thread(int threads)
{
	return attach_to(threads)->bytes / threads;
}

const struct growth_row growth_rows[] = {
	{ "grow_open", open_beside, 100, 1.2 },
	{ "grow_passes", plan_passes, 30, 15 },
	{ "grow_attach", attach_work, 1000, 12 },
	{ "grow_memory", bytes_per_thread, 1000, 1.2 },
	{ "grow_cgroups", switch_among_cgroups, 20, 1.1 },
	{},
};

void print_growth_heading(void)
{
	puts("\nrow\tsize\tat_size\tat_ten_times\tratio");
	fprintf(stderr, "%-20s %6s %11s %11s %6s\n", "growth", "size", "at size", "at 10 times",
		"ratio");
}

enum verdict show_growth(const struct growth_row *row, bool judging)
{
	double usual = row->measure(row->size), tenfold = row->measure(10 * row->size);
	double ratio = tenfold / usual;
	bool met = ratio <= row->limit;

	require(usual > 0 && tenfold > 0, "%s measured nothing", row->name);
	printf("%s\t%d\t%.0f\t%.0f\t%.3f\n", row->name, row->size, usual, tenfold, ratio);
	fprintf(stderr, "%-20s %6d %11.0f %11.0f %6.2f", row->name, row->size, usual, tenfold,
		ratio);
	if (judging)
		fprintf(stderr, "  limit %.3g %s", row->limit, met ? "met" : "MISSED");
	fputc('\n', stderr);
	return met || !judging ? PASSED : FAILED;
}
