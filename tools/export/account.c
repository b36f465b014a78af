// SPDX-License-Identifier: LGPL-2.1-or-later
/* Turns a row's values into totals that never fall, and counts the intervals that are not exact. */
#include <stdlib.h>
#include <string.h>

#include "account.h"

struct account *account_new(const char *name, unsigned int depth, unsigned int nr_events)
{
	struct account *account =
		must(calloc(1, sizeof(*account) + nr_events * sizeof(*account->event)));

	account->name = must(strdup(name));
	account->depth = depth;
	account->row_id = NO_ROW;
	account->nr_events = nr_events;
	return account;
}

void account_free(struct account *account)
{
	free(account->name);
	free(account);
}

static void advance(struct total *total, uint64_t value)
{
	int64_t growth = value - total->last;

	if (growth <= 0)
		return;
	total->sum += growth;
	total->last = value;
}

/*
 * The module's marks stay for good. In shared mode they come from perf taking a counter for a while,
 * and the times tell in which intervals it did.
 */
static bool is_marked_now(const struct event_account *event, const struct perfctr_value *value,
			  bool shared)
{
	uint64_t uncounted_ns = value->time_enabled - value->time_running;

	return value->marks &&
	       (!shared || !event->has_marks || uncounted_ns != event->uncounted_ns);
}

void account_update(struct account *account, const struct perfctr_value *values, bool shared)
{
	advance(&account->time_ns, values->time_enabled);
	for (unsigned int i = 0; i < account->nr_events; i++) {
		struct event_account *event = &account->event[i];

		advance(&event->count, values[i].count);
		event->marked_intervals += is_marked_now(event, &values[i], shared);
		event->has_marks = values[i].marks;
		event->uncounted_ns = values[i].time_enabled - values[i].time_running;
	}
}

void account_resume(struct account *account, int row_id)
{
	account->row_id = row_id;
	account->time_ns.last = 0;
	for (unsigned int i = 0; i < account->nr_events; i++) {
		account->event[i].count.last = 0;
		account->event[i].has_marks = false;
		account->event[i].uncounted_ns = 0;
		account->event[i].marked_intervals++;
	}
}
