// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "checks.h"
#include "compare.h"
#include "journal.h"
#include "shortcut_probes.h"
#include "shortcuts.h"

#define MOST_TO_READ 50000 /* instructions, with the dynamic linker's for a first call */

const volatile struct perfctr_state *mapped_page[NR_SETS];

static unsigned long page_reads, rdpmc_reads;

static void demand_success(const char *how, const struct set *set, long result)
{
	if (result < 0)
		walk_fail("%s of set %d: %s", how, set->index, strerror(-result));
}

/* PERFCTR_READ */

static void snapshot_was_read(const struct op *op)
{
	demand_success("PERFCTR_READ", op->set, op->result);
	compare_snapshot("PERFCTR_READ", op->set, op->data);
}

static void read_snapshot(struct set *set)
{
	void *snapshot = script_buffer(sizeof(struct perfctr_snapshot));
	struct op *op = SCRIPT_SYSCALL(SYS_ioctl, set->fd, PERFCTR_READ, (long)snapshot);

	op->effect = snapshot_was_read;
	op->set = set;
	op->data = snapshot;
}

/* The inline read and the page */

struct fast_read {
	struct set *set; /* NULL ends the list */
	struct perfctr *handle;
	int fd;
	const volatile struct perfctr_state *page; /* or NULL */
	int result;
	bool by_rdpmc;
	bool shows_clock, clock_is_last; /* what the page said throughout both reads */
	struct perfctr_snapshot from_library, from_page;
};

/* In the actor. */
static long read_fast(void *list)
{
	for (struct fast_read *read = list; read->set; read++) {
		const volatile struct perfctr_state *page = read->page;
		uint32_t sequence = page ? page->sequence : 0;

		if (page)
			read->by_rdpmc = read_state_and_clocks(read->fd, page, &read->from_page) &&
					 page->counter[0].index < PERFCTR_INDEX_TSC;
		read->result = perfctr_read(read->handle, &read->from_library);
		read->clock_is_last = page && page->nr_before_clock;
		read->shows_clock = page && page->clock_events && page->sequence == sequence;
	}
	return 0;
}

static void fast_reads_were_made(const struct op *op)
{
	for (struct fast_read *read = op->data; read->set; read++) {
		if (read->page) {
			compare_snapshot("the state page", read->set, &read->from_page);
			page_reads++;
			rdpmc_reads += read->by_rdpmc;
		}
		demand_success("perfctr_read()", read->set, read->result);
		compare_snapshot("perfctr_read()", read->set, &read->from_library);
		if (read->shows_clock) {
			shortcut_reached(CLOCK_BY_PROTOCOL);
			shortcut_reached(read->clock_is_last ? CLOCK_INLINE : CLOCK_BY_FUNCTION);
		}
	}
}

static void add_fast_reads(struct actor *actor)
{
	struct fast_read *list = script_buffer((NR_SETS + 1) * sizeof(*list)), *read = list;

	for_each_set(set) {
		bool is_own = set->request.target == PERFCTR_TARGET_SELF &&
			      set->request.actor == actor;

		if (actor->is_process && set->serial > actor->born)
			continue;
		if (!is_own && !one_in(4)) /* the library then makes the ioctl */
			continue;
		read->set = set;
		read->handle = set->handle;
		read->fd = set->fd;
		read->page = is_own ? mapped_page[set->index] : NULL;
		read++;
	}
	read->set = NULL;
	if (read != list)
		script_call(read_fast, list, MOST_TO_READ)->effect = fast_reads_were_made;
}

/* PERFCTR_READ_ROWS */

static void rows_were_read(const struct op *op)
{
	demand_success("PERFCTR_READ_ROWS", op->set, op->result);
	compare_table(op->set, op->data);
}

static void read_rows(struct set *set, enum perfctr_split split)
{
	struct table *table = script_buffer(sizeof(*table) + MOST_UNITS * set->request.nr_events *
								     sizeof(*table->value));
	struct op *op = SCRIPT_SYSCALL(SYS_ioctl, set->fd, PERFCTR_READ_ROWS, (long)table);

	table->request = (struct perfctr_rows){
		.size = sizeof(table->request),
		.split = split,
		.rows = (uintptr_t)table->row,
		.values = (uintptr_t)table->value,
		.row_size = sizeof(*table->row),
		.value_size = sizeof(*table->value),
		.nr_rows = MOST_UNITS,
	};
	op->effect = rows_were_read;
	op->set = set;
	op->data = table;
}

/* getrusage() */

static void usage_was_read(const struct op *op)
{
	compare_usage(op->actor, op->data);
}

static void read_usage(void)
{
	void *usage = script_buffer(sizeof(struct rusage));
	struct op *op = SCRIPT_SYSCALL(SYS_getrusage, RUSAGE_THREAD, (long)usage);

	op->effect = usage_was_read;
	op->data = usage;
}

/*
 * The rows come after the fast reads, to take away the slack of that compiled code. PERFCTR_READ
 * mostly comes before them, where the model is exact; but not always, since it may rewrite the page.
 */
void check_sets(void)
{
	struct actor *actor = script_actor();
	bool ioctl_first = !one_in(3);

	for_each_set(set)
		if (ioctl_first)
			read_snapshot(set);
	if (actor->can_call)
		add_fast_reads(actor);
	for_each_set(set) {
		read_rows(set, PERFCTR_SPLIT_TARGETS);
		if (!ioctl_first)
			read_snapshot(set);
		if (one_in(8))
			read_rows(set, one_in(2) ? PERFCTR_SPLIT_NONE : PERFCTR_SPLIT_CORE_TYPES);
	}
	if (one_in(2))
		read_usage();
}

char *check_strictness(void)
{
	char *summary = format("%lu of %lu reads of a page used RDPMC", rdpmc_reads, page_reads);

	if (rdpmc_reads <= page_reads / 20 && !model.shared)
		walk_fail("the fast path was hardly taken: %s", summary);
	return format("%s; %s; %s", compare_strictness(), summary, check_shortcuts());
}
