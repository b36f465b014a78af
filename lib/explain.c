// SPDX-License-Identifier: LGPL-2.1-or-later
/* The module's refusals as sentences: what is wrong, with which event, and what to do next. */
#include <errno.h>
#include <string.h>

#include "explain.h"

#define SOFTWARE_STILL_WORKS "software events such as task-clock still work"
#define NEEDS_PEBS "precise and memory samples need Intel's PEBS"

static void explain_unsupported_event(const struct refused *refused, struct words *words)
{
	const char *cores = "";

	if (refused->detail == PERFCTR_CORE_EFFICIENT)
		cores = " on its E-cores";
	else if (refused->detail == PERFCTR_CORE_LOW_POWER)
		cores = " on its low-power E-cores";
	set_cause(words, "this CPU has no such event%s", cores);
}

static void explain_no_task(const struct refused *refused, struct words *words)
{
	const char *why = "doesn't exist, has exited, or is a kernel thread";

	if (refused->config->size)
		set_cause(words, "task %d %s", refused->config->pid, why);
	else
		set_cause(words, "the task %s", why);
}

static void explain_bad_cpu(const struct refused *refused, struct words *words)
{
	if (refused->detail < 0)
		set_cause(words, "the list of CPUs is empty");
	else
		set_cause(words, "there is no CPU %d", refused->detail);
}

static void explain_too_many_events(const struct refused *refused UNUSED, struct words *words)
{
	set_cause(words, "a set holds at most %d events", PERFCTR_MAX_EVENTS);
}

static void explain_too_many_sets(const struct refused *refused UNUSED, struct words *words)
{
	set_cause(words, "a thread or CPU takes at most %d sets", PERFCTR_MAX_SETS);
}

static void explain_too_many_tasks(const struct refused *refused, struct words *words)
{
	set_cause(words, "the target has more than %d threads", refused->detail);
}

static void explain_pebs_format(const struct refused *refused, struct words *words)
{
	set_cause(words, "this CPU's PEBS has record format %d, which is unknown", refused->detail);
}

static void explain_cpu_starved(const struct refused *refused, struct words *words)
{
	set_cause(words, "a real-time task of top priority never leaves CPU %d", refused->detail);
}

static void explain_mode_taken(const struct refused *refused, struct words *words)
{
	__u32 flags = refused->config->flags;
	const char *theirs = flags & PERFCTR_SET_DIRECT ? "shared" :
			     flags & PERFCTR_SET_SHARED ? "direct" :
							  "the other";

	set_cause(words, "open sets count in %s mode, and a machine has one mode at a time",
		  theirs);
	if (flags & (PERFCTR_SET_DIRECT | PERFCTR_SET_SHARED) || !refused->event)
		set_step(words, "demand no mode, or wait until they are closed");
	else
		set_step(
			words,
			"this CPU's precise samples need shared mode, so wait until they are closed");
}

static void explain_no_pebs(const struct refused *refused, struct words *words)
{
	if (refused->config->flags & PERFCTR_SET_DIRECT)
		set_step(words, "leave out :p or, from perfmon v6 on, use shared mode");
}

static bool is_hardware(const struct perfctr_event *event)
{
	return event && event->type != PERFCTR_TYPE_SOFTWARE;
}

static void explain_cannot_sample(const struct refused *refused, struct words *words)
{
	if (is_hardware(refused->event)) {
		set_cause(words, "this CPU's counters raise no interrupt, so they only count");
		set_step(words, "sample cpu-clock; if the CPU has an APIC, boot with lapic");
	} else {
		set_cause(words, "this event only counts");
		set_step(words, "sample a hardware event, cpu-clock or page-faults");
	}
}

static void explain_cannot_filter(const struct refused *refused, struct words *words)
{
	if (is_hardware(refused->event)) {
		set_cause(words, "this CPU's counters can't tell user from kernel mode");
		set_step(words, "count both, with no :u or :k, which needs root or CAP_PERFMON");
	} else {
		set_cause(words, "this event can't tell user from kernel mode");
		set_step(words, "leave out its :u or :k");
	}
}

static void explain_perf_refused(const struct refused *refused, struct words *words)
{
	set_cause(words, "it counts through perf here, which refused it (%s)",
		  strerror(refused->detail));
}

/* The words that depend on the request or on the machine are left out here, and set by `find`. */
static const struct explanation {
	int code;
	const char *cause, *step;
	void (*find)(const struct refused *refused, struct words *words);
} explanations[] = {
	[PERFCTR_BAD_REQUEST] = { EINVAL, .find = pfc_explain_bad_request },
	[PERFCTR_BAD_EVENT] = { EINVAL,
				.cause = "the module doesn't know this event, or these flags on it",
				.step = "see 'perfctr list', or after an upgrade " RELOAD_MODULE },
	[PERFCTR_TOO_MANY_EVENTS] = { E2BIG, .find = explain_too_many_events,
				      .step = "split the list" },
	[PERFCTR_RESERVED_BITS] = { EINVAL, .find = pfc_explain_reserved_bits },
	[PERFCTR_UNSUPPORTED_EVENT] = { EOPNOTSUPP, .find = explain_unsupported_event,
					.step = "'perfctr list' shows those that it has" },
	[PERFCTR_NO_PMU] = { ENODEV, .cause = "this machine has no PMU (hardware counters)",
			     .step = "in a VM, turn on its virtual PMU; " SOFTWARE_STILL_WORKS },
	[PERFCTR_UNSUPPORTED_PMU] = { ENODEV,
				      .cause = "perfctr doesn't drive this CPU family's counters",
				      .step = "use perf for them; " SOFTWARE_STILL_WORKS },
	[PERFCTR_DEAD_PMU] = { ENODEV, .cause = "the CPU announces counters, but they never move",
			       .step = "in a VM, have the hypervisor pass them in; " SOFTWARE_STILL_WORKS },
	[PERFCTR_FAULTY_PMU] = { EIO, .cause = "a counter register faults or ignores writes",
				 .step = "see dmesg, and update the hypervisor or firmware" },
	[PERFCTR_PMU_BUSY] = { EBUSY, .find = pfc_explain_pmu_busy },
	[PERFCTR_NO_COUNTER] = { ENOSPC, .find = pfc_explain_no_counter },
	[PERFCTR_EXTRA_CONFLICT] = { ENOSPC, .find = pfc_explain_extra_conflict },
	[PERFCTR_SMT_UNSAFE] = { EOPNOTSUPP,
				 .cause =
					 "on this CPU it corrupts the sibling thread's counters, or counts its work too",
				 .step = "boot with nosmt, or choose another event" },
	[PERFCTR_KERNEL_DENIED] = { EACCES, .find = pfc_explain_kernel_denied },
	[PERFCTR_TARGET_DENIED] = { EACCES, .find = pfc_explain_target_denied },
	[PERFCTR_LOCKED_DOWN] = { EPERM, .cause = "kernel lockdown forbids counting kernel mode",
				  .step = "count user mode alone (:u)" },
	[PERFCTR_NO_TASK] = { ESRCH, .find = explain_no_task, .step = "check the id with ps" },
	[PERFCTR_BAD_CPU] = { EINVAL, .find = explain_bad_cpu, .step = "lscpu lists them" },
	[PERFCTR_TOO_MANY_SETS] = { EMFILE, .find = explain_too_many_sets,
				    .step = "close one, or put the events into one set" },
	[PERFCTR_TOO_MANY_TASKS] = { E2BIG, .find = explain_too_many_tasks,
				     .step = "count some of them, or raise /sys/module/perfctr/parameters/max_tasks" },
	[PERFCTR_BAD_PERIOD] = { ERANGE, .find = pfc_explain_bad_period },
	[PERFCTR_CANNOT_SAMPLE] = { EOPNOTSUPP, .find = explain_cannot_sample },
	[PERFCTR_CANNOT_FILTER] = { EOPNOTSUPP, .find = explain_cannot_filter },
	[PERFCTR_NO_PEBS] = { EOPNOTSUPP, .cause = NEEDS_PEBS ", and this machine has none to use",
			      .step = "sample an ordinary event without :p",
			      .find = explain_no_pebs },
	[PERFCTR_PEBS_FORMAT] = { EOPNOTSUPP, .find = explain_pebs_format,
				  .step = "sample an ordinary event without :p, or upgrade perfctr" },
	[PERFCTR_NOT_PRECISE] = { EOPNOTSUPP, .cause = "this CPU can't sample this event precisely",
				  .step = "leave out its :p" },
	[PERFCTR_SET_IN_USE] = { EBUSY, .cause = "the set is started, or has rings",
				 .step = "stop it first; once it has had a reader, open a new set instead" },
	[PERFCTR_CPU_STARVED] = { EBUSY, .find = explain_cpu_starved,
				  .step = "lower that task's priority, and try again" },
	[PERFCTR_NO_HOOK] = { EOPNOTSUPP, .cause = "this kernel lacks a tracepoint or kprobes",
			      .step = "boot one with CONFIG_TRACEPOINTS and CONFIG_KPROBES" },
	[PERFCTR_MIXED_MULTIPLEX] = { EINVAL, .cause = "a multiplexed hardware event can't sample",
				      .step = "use fewer events, so that they fit without taking turns" },
	[PERFCTR_LEASE_FORBIDDEN] = { EBUSY,
				      .cause = "the module's lease=never forbids direct mode",
				      .step = "use shared mode, or write 'pause' to " LEASE_PARAMETER },
	[PERFCTR_MODE_TAKEN] = { EBUSY, .find = explain_mode_taken },
	[PERFCTR_PERF_REFUSED] = { EOPNOTSUPP, .find = explain_perf_refused,
				   .step = "choose another event, or count in direct mode once perf is idle" },
	[PERFCTR_NO_IBS] = { EOPNOTSUPP,
			     .cause =
				     "on AMD, precise and memory samples need IBS, and this machine has none (most VMs hide it)",
			     .step = "sample an ordinary event without :p" },
	[PERFCTR_NO_PERF_DRIVER] = { EOPNOTSUPP,
				     .cause =
					     "shared mode counts through perf, which has no sound driver for this CPU",
				     .step = "demand no mode, and write 'pause' to " LEASE_PARAMETER },
	[PERFCTR_TSC_IN_USE] = { ENODEV,
				 .cause =
					 "counting would ruin this WinChip's TSC, which the kernel uses",
				 .step = "boot a kernel without CONFIG_X86_TSC, with clearcpuid=4; " SOFTWARE_STILL_WORKS },
};

static const struct explanation *find_explanation(__u32 reason)
{
	if (reason >= ARRAY_SIZE(explanations) || !explanations[reason].code)
		return NULL;
	return &explanations[reason];
}

/* For a failure that has an errno but no reason. */
static void explain_errno(int code, struct words *words)
{
	set_cause(words, "%s", strerror(code));
	if (code == ENOMEM) {
		set_step(words, "free some, or raise the cgroup's limit");
	} else if (code == EAGAIN) {
		set_cause(words, "the target kept creating threads or calling exec");
		set_step(words, "try again");
	} else {
		set_step(words, "check that the module and the library match");
	}
}

static void find_words(int code, const struct refused *refused, struct words *words)
{
	__u32 reason = refused->config->refusal.reason;
	const struct explanation *known = find_explanation(reason);

	if (known) {
		set_cause(words, "%s", known->cause ?: "");
		set_step(words, "%s", known->step ?: "");
		if (known->find)
			known->find(refused, words);
	} else if (reason) {
		set_cause(words, "the module gave reason %u, which is new", reason);
		set_step(words, "upgrade libperfctr");
	} else {
		explain_errno(code, words);
	}
}

int pfc_explain_refusal(int code, const struct perfctr_config *config,
			const struct perfctr_events *events, struct perfctr_error *error)
{
	struct refused refused = { config, events, .detail = config->refusal.detail };
	unsigned int index = config->refusal.event;
	struct words words;

	if (!error)
		return pfc_fail_errno(code);
	if (events && index < events->nr)
		refused.event = &events->event[index];
	find_words(code, &refused, &words);
	if (refused.event)
		pfc_fail(error, code, "cannot %s '%.160s': %s; %s",
			 refused.event->period ? "sample" : "count", events->name[index],
			 words.cause, words.step);
	else
		pfc_fail(error, code, "%s; %s", words.cause, words.step);
	error->refusal = config->refusal;
	return -code;
}

void perfctr_explain(const struct perfctr_refusal *refusal, struct perfctr_error *error)
{
	const struct explanation *known = find_explanation(refusal->reason);
	struct perfctr_config config = { .refusal = *refusal };

	if (refusal->reason != PERFCTR_OK)
		pfc_explain_refusal(known ? known->code : EINVAL, &config, NULL, error);
	else if (error)
		*error = (struct perfctr_error){ .refusal.event = -1,
						 .message = "the module gave no reason" };
}
