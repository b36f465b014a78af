// SPDX-License-Identifier: LGPL-2.1-or-later
/* Starts and stops the sampling in mid-run, by the times of -D and the commands of --control. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

#include "arguments.h"
#include "recording.h"

static __attribute__((format(printf, 2, 3))) void say(const struct recording *recording,
						      const char *format, ...)
{
	va_list args;

	va_start(args, format);
	if (!recording->request->quiet)
		vfprintf(stderr, format, args);
	va_end(args);
}

static void change_events(struct recording *recording, uint64_t events, bool enable)
{
	if (!recording->summary.write_failed)
		sources_mute(recording,
			     enable ? recording->muted & ~events : recording->muted | events);
}

static void change_all(struct recording *recording, bool enable)
{
	change_events(recording, ALL_EVENTS, enable);
	say(recording, "Events %s\n", enable ? "enabled" : "disabled");
}

static void change_named(struct recording *recording, const char *name, bool enable)
{
	uint64_t events = 0;

	for (unsigned int i = 0; i < recording->plan.nr_events; i++)
		if (!strcasecmp(name, recording->plan.events[i].name))
			events |= 1ULL << i;
	if (!events) {
		notice(recording->request,
		       "--control: no event is named '%.80s'; evlist shows them", name);
		return;
	}
	change_events(recording, events, enable);
	say(recording, "Event %s %s\n", name, enable ? "enabled" : "disabled");
}

static void list_events(const struct plan *plan, const char *flag)
{
	for (unsigned int i = 0; i < plan->nr_events; i++) {
		const struct planned_event *event = &plan->events[i];
		unsigned int size = is_word(flag, "-g") ? plan->events[event->leader].nr_members :
							  1;
		bool is_last = size == 1 || i == event->leader + size - 1;

		fprintf(stderr, "%s%s", size > 1 && i == event->leader ? "{" : "", event->name);
		if (is_word(flag, "-F") || is_word(flag, "-v"))
			fprintf(stderr, ": sample_%s=%" PRIu64,
				event->event.flags & PERFCTR_EVENT_FREQUENCY ? "freq" : "period",
				(uint64_t)event->event.period);
		fputs(!is_last ? "," : size > 1 ? "}\n" : "\n", stderr);
	}
}

static void obey(struct recording *recording, const char *command)
{
	size_t length = strcspn(command, SPACES);
	const char *argument = command + length + strspn(command + length, SPACES);
	char *verb = trimmed_copy(command, length);
	bool switches = is_word(verb, "enable") || is_word(verb, "disable");

	if (switches && *argument)
		change_named(recording, argument, is_word(verb, "enable"));
	else if (switches)
		change_all(recording, is_word(verb, "enable"));
	else if (is_word(verb, "evlist"))
		list_events(&recording->plan, argument);
	else if (is_word(verb, "stop"))
		recording->must_end = true;
	else if (!is_word(verb, "ping"))
		notice(recording->request,
		       "--control: '%.80s' is ignored; the commands are enable, disable, stop, ping and evlist",
		       command);
	free(verb);
	control_acknowledge(&recording->control);
}

uint64_t steering_deadline(const struct recording *recording)
{
	const struct delay *delay = &recording->request->delay;

	if (recording->delays_done == delay->nr)
		return UINT64_MAX;
	return recording->run.start_ns + delay->ns[recording->delays_done];
}

void steering_follow(struct recording *recording)
{
	struct control *control = &recording->control;
	const char *command;

	if (now_ns() >= steering_deadline(recording)) {
		bool enable = recording->delays_done++ % 2 == 0;

		change_all(recording, enable);
		/* As in perf, the recording ends with the last range. */
		recording->must_end |= !enable && steering_deadline(recording) == UINT64_MAX;
	}
	if (run_is_readable(&recording->run, WATCH_CONTROL)) {
		control_receive(control);
		while ((command = control_next(control)))
			obey(recording, command);
	}
	run_watch_at(&recording->run, WATCH_CONTROL, control->fd);
}
