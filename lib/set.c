// SPDX-License-Identifier: LGPL-2.1-or-later
/* A set's life: open, configure, control, close. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "internal.h"

/* Stands in for the state page of a set that has none, and sends every read to the ioctl. */
static const struct perfctr_state no_state = { .mode = PERFCTR_MODE_IOCTL };

/* The module has the same limit. A larger size is taken for an uninitialised one. */
#define MAX_OPTIONS_SIZE 4096

static int copy_options(struct perfctr *next, const struct perfctr_options *options,
			struct perfctr_error *error)
{
	if (!options) {
		next->options = (struct perfctr_options){ .size = sizeof(*options) };
		return 0;
	}
	if (options->size < PERFCTR_OPTIONS_SIZE_V1 || options->size > MAX_OPTIONS_SIZE)
		return pfc_fail(error, EINVAL,
				"set options.size to sizeof(struct perfctr_options)");
	for (size_t i = sizeof(*options); i < options->size; i++)
		if (((const char *)options)[i])
			return pfc_fail(error, E2BIG,
					"these options need a newer libperfctr than %s",
					PERFCTR_VERSION);
	if (options->period && options->frequency)
		return pfc_fail(error, EINVAL, "give a period or a frequency, not both");

	/* The fields that an older caller lacks stay zero. */
	memcpy(&next->options, options, MIN(options->size, sizeof(*options)));
	next->options.size = sizeof(*options);
	next->options.cpus = NULL;
	if (!options->cpus)
		return 0;
	if (!pfc_counts_cpus(options->target))
		return pfc_fail(
			error, EINVAL,
			"a list of CPUs needs the target PERFCTR_TARGET_CPUS or PERFCTR_TARGET_CGROUPS");
	return pfc_parse_cpus(options->cpus, &next->cpus, &next->cpus_size, error);
}

static int parse_events(struct perfctr *next, const char *list, unsigned int parse_flags,
			struct perfctr_error *error)
{
	const struct perfctr_options *options = &next->options;

	if (options->period || options->frequency)
		parse_flags |= PERFCTR_PARSE_SAMPLED;
	perfctr_events_free(next->events);
	next->events = perfctr_parse(list, NULL, parse_flags, error);
	if (!next->events)
		return -errno;

	for (unsigned int i = 0; i < next->events->nr; i++) {
		struct perfctr_event *event = &next->events->event[i];

		if (!event->period) {
			event->period = options->period ?: options->frequency;
			if (options->frequency)
				event->flags |= PERFCTR_EVENT_FREQUENCY;
		}
		if (event->period && options->signal)
			event->flags |= PERFCTR_EVENT_SIGNAL;
	}
	return 0;
}

static struct perfctr_config make_config(const struct perfctr *next)
{
	return (struct perfctr_config){
		.size = sizeof(struct perfctr_config),
		.flags = next->options.flags,
		.target = next->options.target,
		.pid = next->options.pid,
		.events = (uintptr_t)next->events->event,
		.nr_events = next->events->nr,
		.event_size = sizeof(struct perfctr_event),
		.cpus = (uintptr_t)next->cpus,
		.cpus_size = next->cpus_size,
		.records = next->options.records,
		.sample_type = next->options.sample_type,
		.watermark = next->options.watermark,
		.signal = next->options.signal,
		.stack_size = next->options.stack_size,
		.max_frames = next->options.max_frames,
		.clock = next->options.clock,
	};
}

/*
 * Sends the request as it is. If the module denies kernel mode, tries again with ":u" on the events
 * that have no modifier; if it denies the task, tries again with PERFCTR_SET_IF_TRACEABLE.
 */
static int configure_within_rights(struct perfctr *next, const char *list,
				   struct perfctr_error *error)
{
	bool user_only = false, if_traceable = false;

	for (;;) {
		struct perfctr_config config = make_config(next);
		int result, ret;
		__u32 reason;

		if (if_traceable)
			config.flags |= PERFCTR_SET_IF_TRACEABLE;
		result = pfc_ioctl(next->fd, PERFCTR_CONFIGURE, &config);
		next->nr_rings = config.nr_rings;
		if (!result)
			return 0;

		reason = config.refusal.reason;
		if (!user_only &&
		    (reason == PERFCTR_KERNEL_DENIED || reason == PERFCTR_LOCKED_DOWN)) {
			user_only = true;
			ret = parse_events(next, list, PERFCTR_PARSE_USER_ONLY, error);
			if (ret)
				return ret;
		} else if (!if_traceable && reason == PERFCTR_TARGET_DENIED && config.pid) {
			if_traceable = true;
		} else {
			return pfc_explain_refusal(-result, &config, next->events, error);
		}
	}
}

static void unmap_state(struct perfctr *set)
{
	if (set->state != &no_state)
		munmap((void *)set->state, sizeof(*set->state));
	set->state = &no_state;
}

/* Without the page, reads are slower but just as right, so failing to map it is no error. */
static void prepare_reads(struct perfctr *set)
{
	bool lone_self = set->options.target == PERFCTR_TARGET_SELF &&
			 !(set->options.flags & PERFCTR_SET_INHERIT);

	pfc_set_owner(set, lone_self);
	if (!lone_self) {
		unmap_state(set);
	} else if (set->state == &no_state) {
		void *page = mmap(NULL, sizeof(*set->state), PROT_READ, MAP_SHARED, set->fd, 0);

		if (page != MAP_FAILED)
			set->state = page;
	}
}

static void free_events_and_cpus(struct perfctr *set)
{
	perfctr_events_free(set->events);
	free(set->cpus);
}

int perfctr_configure(struct perfctr *set, const char *events,
		      const struct perfctr_options *options, struct perfctr_error *error)
{
	struct perfctr next = { .state = set->state, .fd = set->fd };
	int ret;

	/* The parent would go on reading with RDPMC, although the set no longer counted it. */
	if (pfc_set_is_forked(set))
		return pfc_fail(error, EPERM,
				"this set is the parent's: open a new one after fork");

	/* The device is opened last, so that a misspelt event is reported even with no module. */
	ret = copy_options(&next, options, error) ?: parse_events(&next, events, 0, error);
	if (!ret && set->fd < 0) {
		next.fd = pfc_open_device(error);
		set->fd = next.fd;
		ret = next.fd < 0 ? next.fd : 0;
	}
	if (!ret)
		ret = configure_within_rights(&next, events, error);
	if (ret) {
		free_events_and_cpus(&next);
		return ret;
	}
	free_events_and_cpus(set);
	*set = next;
	prepare_reads(set);
	return 0;
}

struct perfctr *perfctr_open(const char *events, const struct perfctr_options *options,
			     struct perfctr_error *error)
{
	struct perfctr *set = pfc_alloc_set();
	int ret;

	if (!set) {
		errno = -pfc_fail(error, errno, "cannot allocate a set: %m");
		return NULL;
	}
	set->state = &no_state;
	set->fd = -1;
	ret = perfctr_configure(set, events, options, error);
	if (ret) {
		perfctr_close(set);
		errno = -ret;
		return NULL;
	}
	return set;
}

void perfctr_close(struct perfctr *set)
{
	if (!set)
		return;

	/*
	 * Closing the descriptor isn't enough to give the counters back, since a forked child may
	 * hold a copy. Such a child, in turn, must not end its parent's counting.
	 */
	if (set->events && !pfc_set_is_forked(set))
		pfc_ioctl(set->fd, PERFCTR_DETACH, NULL);
	unmap_state(set);
	if (set->fd >= 0)
		close(set->fd);
	free_events_and_cpus(set);
	pfc_free_set(set);
}

int perfctr_start(struct perfctr *set)
{
	return pfc_ioctl(set->fd, PERFCTR_START, NULL);
}

int perfctr_stop(struct perfctr *set)
{
	return pfc_ioctl(set->fd, PERFCTR_STOP, NULL);
}

int perfctr_reset(struct perfctr *set)
{
	return pfc_ioctl(set->fd, PERFCTR_RESET, NULL);
}

int perfctr_set_period(struct perfctr *set, unsigned int event, uint64_t period)
{
	struct perfctr_period request = { .size = sizeof(request),
					  .event = event,
					  .period = period };

	return pfc_ioctl(set->fd, PERFCTR_SET_PERIOD, &request);
}

int perfctr_rearm(struct perfctr *set)
{
	return pfc_ioctl(set->fd, PERFCTR_REARM, NULL);
}

int perfctr_is_shared(const struct perfctr *set)
{
	return pfc_ioctl(set->fd, PERFCTR_IS_SHARED, NULL);
}

int perfctr_fd(const struct perfctr *set)
{
	return set->fd;
}

const struct perfctr_events *perfctr_set_events(const struct perfctr *set)
{
	return set->events;
}

const char *perfctr_version(void)
{
	return PERFCTR_VERSION;
}
