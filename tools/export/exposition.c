// SPDX-License-Identifier: LGPL-2.1-or-later
/* The ledger in Prometheus's text format. A metric's lines must stand together, after its type. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <wchar.h>

#include "exposition.h"

#define FORMAT_VERSION 1

/* The number of bytes in the first character, or 0 if Prometheus wouldn't take them as UTF-8. */
static size_t character_length(const char *text)
{
	mbstate_t state = {};
	wchar_t character;
	size_t length = mbrtowc(&character, text, MB_CUR_MAX, &state);

	if (length > 4 || character > 0x10ffff || (character >= 0xd800 && character <= 0xdfff))
		return 0;
	return length;
}

/* One bad label, or two alike, would make node_exporter drop the file. Bytes are spelt as in URLs. */
char *label_value(const char *text)
{
	char *value = must(malloc(3 * strlen(text) + 1)), *out = value;

	while (*text) {
		size_t length = character_length(text);
		unsigned char byte = *text;

		if (!length || byte < ' ' || byte == '\177' || byte == '%') {
			out += sprintf(out, "%%%02X", byte);
			text++;
			continue;
		}
		if (byte == '"' || byte == '\\')
			*out++ = '\\';
		out = mempcpy(out, text, length);
		text += length;
	}
	*out = '\0';
	return value;
}

static void print_heading(FILE *out, const char *prefix, const char *name, const char *help)
{
	fprintf(out, "# HELP %s%s %s\n# TYPE %s%s %s\n", prefix, name, help, prefix, name,
		strstr(name, "_total") ? "counter" : "gauge");
}

/* The machine, or all the cgroups. */
struct scope {
	const char *prefix;
	struct account *const *accounts;
	unsigned int nr;
	char **labels; /* of each account; empty for the machine */
	char **events; /* the label of each event */
};

static void print_event_metric(FILE *out, const struct scope *scope, const char *name,
			       const char *help,
			       long double (*value)(const struct event_account *event))
{
	print_heading(out, scope->prefix, name, help);
	for (unsigned int a = 0; a < scope->nr; a++)
		for (unsigned int i = 0; i < scope->accounts[a]->nr_events; i++)
			fprintf(out, "%s%s{%s%sevent=\"%s\"} %.0Lf\n", scope->prefix, name,
				scope->labels[a], *scope->labels[a] ? "," : "", scope->events[i],
				value(&scope->accounts[a]->event[i]));
}

static long double count_of(const struct event_account *event)
{
	return event->count.sum;
}

static long double marked_intervals_of(const struct event_account *event)
{
	return event->marked_intervals;
}

static void print_scope(FILE *out, const struct scope *scope)
{
	print_event_metric(out, scope, "events_total", "Occurrences of the event.", count_of);
	print_event_metric(out, scope, "marked_intervals_total",
			   "Intervals in which some of the event's occurrences were missed.",
			   marked_intervals_of);
	print_heading(out, scope->prefix, "cpu_seconds_total",
		      "Time in which events were counted, summed over the CPUs.");
	for (unsigned int a = 0; a < scope->nr; a++) {
		const char *labels = scope->labels[a];

		fprintf(out, "%scpu_seconds_total%s%s%s %.9Lf\n", scope->prefix, *labels ? "{" : "",
			labels, *labels ? "}" : "", scope->accounts[a]->time_ns.sum / NSEC_PER_SEC);
	}
}

/* Rules can then match an event however it was typed. */
static char *event_label(const char *name)
{
	char *lower = must(strdup(name)), *label;

	for (char *c = lower; *c; c++)
		*c = tolower((unsigned char)*c);
	label = label_value(lower);
	free(lower);
	return label;
}

static char *cgroup_labels(const struct account *account)
{
	char *name = label_value(account->name);
	char *labels = format_text("cgroup=\"%s\",depth=\"%u\"", name, account->depth);

	free(name);
	return labels;
}

static void print_accounts(FILE *out, const struct ledger *ledger)
{
	const struct perfctr_events *names = perfctr_set_events(ledger->set);
	char **labels = must(calloc(ledger->nr_cgroups + 1, sizeof(*labels)));
	char *events[PERFCTR_MAX_EVENTS], *no_labels = (char[]){ "" };

	for (unsigned int i = 0; i < names->nr; i++)
		events[i] = event_label(names->name[i]);
	for (unsigned int a = 0; a < ledger->nr_cgroups; a++)
		labels[a] = cgroup_labels(ledger->cgroups[a]);

	print_scope(out, &(struct scope){ "perfctr_", &ledger->machine, 1, &no_labels, events });
	if (ledger->nr_cgroups)
		print_scope(out, &(struct scope){ "perfctr_cgroup_", ledger->cgroups,
						  ledger->nr_cgroups, labels, events });

	for (unsigned int i = 0; i < names->nr; i++)
		free(events[i]);
	for (unsigned int a = 0; a < ledger->nr_cgroups; a++)
		free(labels[a]);
	free(labels);
}

static void print_status(FILE *out, const char *name, const char *help, double value, int decimals)
{
	print_heading(out, "perfctr_export_", name, help);
	fprintf(out, "perfctr_export_%s %.*f\n", name, decimals, value);
}

void exposition_print(FILE *out, const struct ledger *ledger, uint64_t failed_writes)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	fprintf(out, EXPOSITION_SIGNATURE "%d\n", FORMAT_VERSION);
	if (ledger->set)
		print_accounts(out, ledger);
	print_status(out, "counting", "1 while it counts, and 0 while it waits for the counters.",
		     !!ledger->set, 0);
	print_status(out, "cgroups_left_out",
		     "Cgroups that exist within the depth, and aren't counted.", ledger->left_out,
		     0);
	print_status(out, "failed_writes_total", "Intervals whose file could not be written.",
		     failed_writes, 0);
	print_status(out, "timestamp_seconds", "When this file was written, since 1970.",
		     now.tv_sec + (double)now.tv_nsec / NSEC_PER_SEC, 3);
}
