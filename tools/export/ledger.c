// SPDX-License-Identifier: LGPL-2.1-or-later
/* Keeps an account, and a row in the set, for each cgroup that the limits allow. */
#include <stdlib.h>
#include <string.h>

#include "cgroups.h"
#include "ledger.h"
#include "row_index.h"

/* The index of the account with this name, or the index at which to insert it. */
static unsigned int find_position(const struct ledger *ledger, const char *name)
{
	unsigned int low = 0, high = ledger->nr_cgroups;

	while (low < high) {
		unsigned int middle = (low + high) / 2;

		if (strcmp(ledger->cgroups[middle]->name, name) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void insert_account(struct ledger *ledger, unsigned int at, const struct cgroup_entry *entry,
			   int row_id)
{
	struct account **slot = &ledger->cgroups[at];

	memmove(slot + 1, slot, (ledger->nr_cgroups++ - at) * sizeof(*slot));
	*slot = account_new(entry->name, entry->depth, ledger->machine->nr_events);
	(*slot)->row_id = row_id;
}

static void leave_out(struct ledger *ledger, const char *cause)
{
	ledger->left_out++;
	if (!ledger->said_left_out)
		warnx("%s; perfctr_export_cgroups_left_out says how many are left out", cause);
	ledger->said_left_out = true;
}

static void adopt(struct ledger *ledger, const struct cgroup_entry *entry)
{
	unsigned int at = find_position(ledger, entry->name);
	bool known = at < ledger->nr_cgroups && !strcmp(ledger->cgroups[at]->name, entry->name);
	struct perfctr_error error;
	int row_id;

	if (known && ledger->cgroups[at]->row_id != NO_ROW)
		return;
	if (!known && ledger->nr_cgroups == ledger->options->max_cgroups) {
		leave_out(ledger, "there are more cgroups than --max-cgroups allows");
		return;
	}
	row_id = perfctr_add_cgroup(ledger->set, entry->path, &error);
	if (row_id >= 0 && known)
		account_resume(ledger->cgroups[at], row_id);
	else if (row_id >= 0)
		insert_account(ledger, at, entry, row_id);
	else if (!cgroup_error_means_gone(error.code))
		leave_out(ledger, error.message);
}

struct level {
	struct ledger *ledger;
	unsigned int depth;
	bool has_cgroups;
};

static void visit_cgroup(const struct cgroup_entry *entry, void *context)
{
	struct level *level = context;

	if (entry->depth != level->depth)
		return;
	level->has_cgroups = true;
	adopt(level->ledger, entry);
}

/*
 * Goes level by level, so that at the limit it is the deepest that are left out. A folder that can't
 * be listed can't be counted either, and is among those.
 */
static void find_cgroups(struct ledger *ledger)
{
	ledger->left_out = 0;
	for (unsigned int depth = 1; depth <= ledger->options->depth; depth++) {
		struct level level = { ledger, depth, false };

		cgroup_walk(depth, visit_cgroup, &level);
		if (!level.has_cgroups)
			break;
	}
}

void ledger_start(struct ledger *ledger, struct perfctr *set, const struct export_options *options)
{
	struct perfctr_error error;
	int ret;

	*ledger = (struct ledger){
		.options = options,
		.set = set,
		.shared = perfctr_is_shared(set) > 0,
		.machine = account_new("/", 0, perfctr_set_events(set)->nr),
		.cgroups = must(calloc(options->max_cgroups, sizeof(*ledger->cgroups))),
	};
	if (options->depth) {
		ledger->machine->row_id = perfctr_add_cgroup(set, cgroup_mount(), &error);
		if (ledger->machine->row_id < 0)
			die("%s", error.message);
	}
	find_cgroups(ledger);
	ret = perfctr_start(set);
	if (ret)
		die("cannot start the counters: %s", strerror(-ret));
}

static void update_account(const struct ledger *ledger, struct account *account,
			   const struct row_index *rows)
{
	const struct perfctr_row *row = row_index_find(rows, account->row_id);

	if (!row)
		return;
	account_update(account, row_index_values(rows, row), ledger->shared);
	if (!(row->flags & PERFCTR_ROW_GONE) || account == ledger->machine)
		return;
	perfctr_remove_cgroup(ledger->set, account->row_id);
	account->row_id = NO_ROW;
	account->writes_left = ledger->options->keep_ns / ledger->options->interval_ns + 1;
}

static int update_machine_alone(const struct ledger *ledger)
{
	struct perfctr_table *table;
	int ret = perfctr_read_table(ledger->set, PERFCTR_SPLIT_NONE, &table);

	if (!ret)
		account_update(ledger->machine, table->values, ledger->shared);
	perfctr_table_free(table);
	return ret;
}

int ledger_update(struct ledger *ledger)
{
	struct row_index rows;
	int ret;

	if (!ledger->options->depth)
		return update_machine_alone(ledger);
	ret = row_index_read(&rows, ledger->set);
	if (ret)
		return ret;
	update_account(ledger, ledger->machine, &rows);
	for (unsigned int i = 0; i < ledger->nr_cgroups; i++)
		if (ledger->cgroups[i]->row_id != NO_ROW)
			update_account(ledger, ledger->cgroups[i], &rows);
	row_index_free(&rows);
	find_cgroups(ledger);
	return 0;
}

void ledger_note_write(struct ledger *ledger)
{
	unsigned int kept = 0;

	for (unsigned int i = 0; i < ledger->nr_cgroups; i++) {
		struct account *account = ledger->cgroups[i];

		if (account->row_id == NO_ROW && !--account->writes_left)
			account_free(account);
		else
			ledger->cgroups[kept++] = account;
	}
	ledger->nr_cgroups = kept;
}
