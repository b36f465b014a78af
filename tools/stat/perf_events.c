// SPDX-License-Identifier: LGPL-2.1-or-later
/* Opens, starts and reads the events of other PMUs, with perf_event_open(). */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cgroups.h"
#include "perf_events.h"

struct perf_counter {
	int fd;
	unsigned int event, cgroup; /* their indices in the plan */
	const struct pmu_event *how;
	int cpu;   /* or -1 */
	pid_t tid; /* or -1 */
	bool starts_on_exec, leads_group;
};

/* What stays the same while one event is opened. */
struct opener {
	struct perf_events *events;
	const struct plan *plan;
	const struct run *run;
	unsigned int event, cgroup;
	const struct pmu_event *how;
	bool user_only; /* the kernel has denied more */
};

static struct perf_event_attr make_attr(const struct opener *opener, bool on_task)
{
	const char *letters = opener->plan->events[opener->event].letters;
	const struct target *target = opener->run->target;
	bool user = strpbrk(letters, "uU") || opener->user_only, kernel = strpbrk(letters, "kK");
	bool any_mode = user || kernel || strchr(letters, 'h');
	bool guest = strchr(letters, 'G'), host = strchr(letters, 'H');
	bool own_threads = target->no_inherit && target->kind == PERFCTR_TARGET_PROCESS;

	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.type = opener->how->type,
		.config = opener->how->config[0],
		.config1 = opener->how->config[1],
		.config2 = opener->how->config[2],
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.disabled = true,
		.inherit = on_task && (!target->no_inherit || own_threads),
		.inherit_thread = on_task && own_threads,
		.enable_on_exec = on_task && target_starts_on_exec(target),
		.exclude_user = any_mode && !user,
		.exclude_kernel = any_mode && !kernel,
		.exclude_hv = any_mode && !strchr(letters, 'h'),
		.exclude_guest = host && !guest,
		.exclude_host = guest && !host,
		.exclude_idle = !!strchr(letters, 'I'),
		.pinned = !!strchr(letters, 'D'),
		.exclusive = !!strchr(letters, 'e'),
	};
}

/* The kernel's groups hold the events of one PMU, on one CPU or thread. Returns -1 if there is none. */
static int find_leader(const struct opener *opener, const struct perf_counter *member)
{
	unsigned int group = first_of_group(opener->plan, member->event);

	if (group == member->event)
		return -1;
	for (unsigned int i = opener->events->nr;
	     i-- && opener->events->counters[i].event >= group;) {
		const struct perf_counter *other = &opener->events->counters[i];

		if (other->leads_group && other->event != member->event &&
		    other->how->type == member->how->type && other->cpu == member->cpu &&
		    other->tid == member->tid && other->cgroup == member->cgroup)
			return other->fd;
	}
	return -1;
}

/* These functions return 0 or an errno. */

/* With a CPU, `target` is the descriptor of a cgroup or -1. Without, it is a thread. */
static int open_counter(const struct opener *opener, int target, int cpu)
{
	struct perf_event_attr attr = make_attr(opener, cpu < 0);
	struct perf_events *events = opener->events;
	struct perf_counter counter = { .event = opener->event,
					.cgroup = opener->cgroup,
					.how = opener->how,
					.cpu = cpu,
					.tid = cpu < 0 ? target : -1,
					.starts_on_exec = attr.enable_on_exec };
	unsigned long flags = PERF_FLAG_FD_CLOEXEC;
	int leader = find_leader(opener, &counter);

	if (cpu >= 0 && target >= 0)
		flags |= PERF_FLAG_PID_CGROUP;
	if (leader >= 0)
		attr.pinned = attr.exclusive = false;
	counter.fd = syscall(SYS_perf_event_open, &attr, target, cpu, leader, flags);
	if (counter.fd < 0 && leader >= 0 && opener->plan->events[opener->event].weak) {
		leader = -1;
		counter.fd = syscall(SYS_perf_event_open, &attr, target, cpu, -1, flags);
	}
	/* A thread that has exited since it was found has nothing left to count. */
	if (counter.fd < 0)
		return errno == ESRCH ? 0 : errno;
	counter.leads_group = leader < 0;
	events->counters = must(reallocarray(events->counters, events->nr + 1, sizeof(counter)));
	events->counters[events->nr++] = counter;
	return 0;
}

/* The threads are listed first, since one that starts later inherits its counter. */
static int open_on_process(const struct opener *opener, pid_t pid)
{
	char *path = format_text("/proc/%d/task", pid);
	struct dirent **threads = NULL;
	int nr = scandir(path, &threads, NULL, NULL), error = 0;

	for (int i = 0; i < nr; i++) {
		if (!error && atoi(threads[i]->d_name))
			error = open_counter(opener, atoi(threads[i]->d_name), -1);
		free(threads[i]);
	}
	free(threads);
	free(path);
	return error;
}

static long socket_of(int cpu)
{
	return sysfs_number("devices/system/cpu/cpu%d/topology/physical_package_id", cpu);
}

/*
 * A machine-wide PMU names one CPU for each of its parts, and opening it on others too would count
 * a part twice. If -C names none of a socket's, one CPU that it does name stands in for them.
 */
static void keep_readers(struct cpu_mask *cpus, const struct cpu_mask *readers)
{
	struct cpu_mask served = {}; /* by socket */

	for_each_cpu(cpu, readers)
		if (cpus->has[cpu])
			served.has[(socket_of(cpu) + MAX_CPUS) % MAX_CPUS] = true;
	for_each_cpu(cpu, cpus) {
		bool *is_served = &served.has[(socket_of(cpu) + MAX_CPUS) % MAX_CPUS];

		cpus->has[cpu] = readers->has[cpu] || !*is_served;
		*is_served = true;
	}
}

static int open_on_cpus(const struct opener *opener, int cgroup_fd)
{
	const char *chosen = opener->run->target->cpus;
	struct cpu_mask cpus, readers;
	int error = 0;

	if (opener->how->cpus && !cpu_mask_parse(&readers, opener->how->cpus))
		return ENODEV;
	cpu_mask_online(&cpus, chosen ?: opener->how->cpus);
	if (chosen && opener->how->cpus)
		keep_readers(&cpus, &readers);
	for_each_cpu(cpu, &cpus)
		error = error ?: open_counter(opener, cgroup_fd, cpu);
	return error;
}

static int open_on_cgroup(const struct opener *opener)
{
	const struct listed_cgroup *cgroup = &opener->plan->cgroups.entry[opener->cgroup];
	int fd, error;

	if (!*cgroup->name)
		return open_on_cpus(opener, -1);
	fd = open(cgroup->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0)
		return cgroup_error_means_gone(errno) ? 0 : errno;
	error = open_on_cpus(opener, fd);
	close(fd);
	return error;
}

static int open_on_cgroups(struct opener opener)
{
	int error = 0;

	for (opener.cgroup = 0; opener.cgroup < opener.plan->cgroups.nr && !error; opener.cgroup++)
		if (is_shown_for(opener.plan, opener.event, opener.cgroup))
			error = open_on_cgroup(&opener);
	return error;
}

static int open_on_target(const struct opener *opener)
{
	const struct target *target = opener->run->target;
	int error = 0;

	if (opener->plan->cgroups.nr)
		return open_on_cgroups(*opener);
	if (opener->how->cpus || target->kind == PERFCTR_TARGET_CPUS)
		return open_on_cpus(opener, -1);
	if (target->kind == PERFCTR_TARGET_SELF)
		return open_counter(opener, opener->run->workload.pid, -1);
	for (unsigned int i = 0; i < target->nr_ids && !error; i++)
		error = target->kind == PERFCTR_TARGET_PROCESS ?
				open_on_process(opener, target->ids[i]) :
				open_counter(opener, target->ids[i], -1);
	return error;
}

static void close_from(struct perf_events *events, unsigned int first)
{
	while (events->nr > first)
		close(events->counters[--events->nr].fd);
}

static int open_on_each_pmu(struct opener *opener)
{
	const struct stat_event *event = &opener->plan->events[opener->event];
	unsigned int first = opener->events->nr;
	int error = 0;

	for (unsigned int i = 0; i < event->nr_pmu_events && !error; i++) {
		opener->how = &event->pmu_events[i];
		error = open_on_target(opener);
	}
	if (error)
		close_from(opener->events, first);
	return error;
}

static bool is_denied(int error)
{
	return error == EACCES || error == EPERM;
}

static bool is_lacking(int error)
{
	return error == EINVAL || error == ENOENT || error == ENODEV || error == ENXIO ||
	       error == EOPNOTSUPP || error == ENOSYS;
}

static void explain(const struct opener *opener, int code, struct perfctr_error *error)
{
	const struct stat_event *event = &opener->plan->events[opener->event];
	bool machine_wide = opener->how->cpus || opener->run->target->kind == PERFCTR_TARGET_CPUS;
	const char *cause = strerror(code);

	if (is_denied(code) || opener->user_only)
		cause = machine_wide ?
				"it needs root, CAP_PERFMON or kernel.perf_event_paranoid=0" :
				"it needs root, CAP_PERFMON or kernel.perf_event_paranoid=1";
	else if (code == EINVAL && *event->letters)
		cause = "its PMU may take no modifiers";
	else if (code == EINVAL && event->event.flags & PERFCTR_EVENT_GROUPED)
		cause = "its PMU has no such event, or no counter for it in its group";
	else if (is_lacking(code))
		cause = "its PMU has no such event, or can't count it for this target";
	*error = (struct perfctr_error){ .code = code, .refusal.event = -1 };
	snprintf(error->message, sizeof(error->message),
		 "cannot count '%.200s': the kernel's perf_event refuses it; %s", event->name,
		 cause);
}

/* As perf does, this falls back to user mode if the kernel denies more. */
static int open_event(struct opener *opener, struct stat_event *event)
{
	int code = open_on_each_pmu(opener);

	if (!is_denied(code) || strpbrk(event->letters, "ukhUK"))
		return code;
	opener->user_only = true;
	code = open_on_each_pmu(opener);
	if (!code) {
		event->letters = format_text("%su", event->letters);
		event->name = with_user_mode(event->name);
	}
	return code;
}

int perf_events_open(struct perf_events *events, struct plan *plan, unsigned int pass,
		     const struct stat_options *options, const struct run *run,
		     struct perfctr_error *error)
{
	*events = (struct perf_events){};
	for (unsigned int i = 0; i < plan->nr_events; i++) {
		struct opener opener = { .events = events, .plan = plan, .run = run, .event = i };
		int code;

		if (!is_from(&plan->events[i], pass, FROM_PERF_EVENT))
			continue;
		workload_raise_file_limit();
		code = open_event(&opener, &plan->events[i]);
		if (!code)
			continue;
		explain(&opener, code, error);
		if (options->strict || !is_lacking(code)) {
			perf_events_close(events);
			return -code;
		}
		plan_leave_out(&plan->events[i], NOT_SUPPORTED, error->message);
	}
	return 0;
}

/* A group counts while its leader does, so leaders start last and stop first. */
void perf_events_start(const struct perf_events *events, bool before_exec)
{
	for (unsigned int i = events->nr; i--;)
		if (!(before_exec && events->counters[i].starts_on_exec) &&
		    ioctl(events->counters[i].fd, PERF_EVENT_IOC_ENABLE, 0))
			die_errno("cannot start a counter of perf_event");
}

void perf_events_stop(const struct perf_events *events)
{
	for (unsigned int i = 0; i < events->nr; i++)
		if (ioctl(events->counters[i].fd, PERF_EVENT_IOC_DISABLE, 0))
			die_errno("cannot stop a counter of perf_event");
}

static struct perfctr_value read_counter(int fd)
{
	struct {
		uint64_t count, enabled, running;
	} now;
	struct perfctr_value value = { .marks = PERFCTR_MARK_NOT_COUNTED };

	/* A pinned event that has lost its counter reads as an empty file. */
	if (read(fd, &now, sizeof(now)) != sizeof(now))
		return value;
	value.value = value.count = now.count;
	value.time_enabled = now.enabled;
	value.time_running = now.running;
	if (now.running >= now.enabled)
		value.marks = 0;
	else if (now.running)
		value.marks = PERFCTR_MARK_ESTIMATED;
	return value;
}

void perf_events_read(const struct perf_events *events, struct sheet *sheet,
		      const struct plan *plan, const struct stat_options *options)
{
	for (unsigned int i = 0; i < events->nr; i++) {
		const struct perf_counter *counter = &events->counters[i];
		struct perfctr_value value = read_counter(counter->fd);
		int id = ALL_ROW;

		if (options->target.kind == PERFCTR_TARGET_CPUS &&
		    options->grouping != BY_CORE_TYPE)
			id = counter->cpu;
		else if (options->grouping == BY_THREAD && counter->tid > 0)
			id = counter->tid;
		sheet_add_value(sheet, plan, counter->event, counter->cgroup, id, &value, options);
	}
}

void perf_events_close(struct perf_events *events)
{
	close_from(events, 0);
	free(events->counters);
	events->counters = NULL;
}
