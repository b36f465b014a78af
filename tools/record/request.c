// SPDX-License-Identifier: LGPL-2.1-or-later
/* The defaults of a recording, and the rules between its flags. */
#include <pwd.h>

#include "arguments.h"
#include "options.h"
#include "perf_config.h"
#include "text.h"

void request_init(struct record_request *request, const char *viewer)
{
	char *build_ids = perf_setting("record", "build-id");

	*request = (struct record_request){
		.viewer = viewer,
		.path = "perf.data",
		.clock = CLOCK_MONOTONIC,
		.synth = SYNTH_ALL,
		.no_build_ids = build_ids && is_word(build_ids, "skip"),
		.no_cache = build_ids && is_word(build_ids, "no-cache"),
	};
	free(build_ids);
}

static uid_t find_user(const char *text)
{
	char *name = trimmed_copy(text, strlen(text));
	const struct passwd *user = getpwnam(name);

	if (!user && (!*name || name[strspn(name, "0123456789")]))
		die("-u: there is no user '%s'", text);
	free(name);
	return user ? user->pw_uid : parse_number("-u", text, 0, (uid_t)-2);
}

static void choose_users_processes(struct record_request *request)
{
	struct target *target = &request->target;

	if (target->nr_ids || target->cpus)
		die("-u takes all of a user's processes, wherever they run: leave out -p, -t and -C");
	target_processes_of(target, find_user(request->user));
	if (!target->nr_ids)
		die("the user '%s' has no process", request->user);
}

static void finish_target(struct record_request *request, char **rest)
{
	struct target *target = &request->target;

	if (target->overrides_cpus)
		notice(request, "-p and -t win over -a and -C, so only those tasks are sampled");
	target->overrides_cpus = false;
	if (request->user)
		choose_users_processes(request);
	if (target->kind == PERFCTR_TARGET_SELF && !rest[0])
		target->kind = PERFCTR_TARGET_CPUS;
	target_finish(target, rest);

	if (request->per_thread && target->kind == PERFCTR_TARGET_CPUS)
		notice(request, "--per-thread is ignored with -a and -C");
	target->no_inherit |= request->per_thread;
	target->attaches = target->starts_disabled || request->delay.nr || request->control;
}

void request_finish(struct record_request *request, char **rest)
{
	bool samples_cpus;

	finish_target(request, rest);
	samples_cpus = request->target.kind == PERFCTR_TARGET_CPUS;
	if (request->period && request->frequency)
		die("choose a period (-c) or a frequency (-F), not both");
	if (request->cgroups.nr && !samples_cpus)
		die("-G picks a cgroup out of what runs on some CPUs: add -a or -C");
	if (request->latency && samples_cpus)
		die("--latency is for a command, -p or -t, not for CPUs");
	if (request->overwrite && request->switch_output.size)
		die("with --overwrite the file doesn't grow: give --switch-output a time, or a signal");

	request->switches |= request->latency;
	request->data_sources |= request->addresses;
	request->timestamp_name |= request->switch_output.enabled;
	request->thread_counts &= !samples_cpus;
}
