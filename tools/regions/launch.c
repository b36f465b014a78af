// SPDX-License-Identifier: LGPL-2.1-or-later
/* Runs a command with its regions switched on. */
#include <errno.h>
#include <ftw.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <unistd.h>

#include "launch.h"
#include "regions/environment.h"
#include "regions/folder.h"
#include "stat/output.h"
#include "workload.h"

#define EVENTS_WITHOUT_A_PMU "task-clock"

static char *temporary_folder;

static int remove_entry(const char *path, const struct stat *status __attribute__((unused)),
			int type __attribute__((unused)), struct FTW *place __attribute__((unused)))
{
	remove(path);
	return 0;
}

void launch_clean_up(void)
{
	if (temporary_folder)
		nftw(temporary_folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
	temporary_folder = NULL;
}

/* The path is absolute, since the command may change its directory. */
static const char *make_folder(const char *path)
{
	char *absolute;

	if (!path) {
		const char *parent = regions_variable("TMPDIR") ?: "/tmp";

		temporary_folder = mkdtemp(format_text("%s/perfctr-regions.XXXXXX", parent));
		if (!temporary_folder)
			die_errno("cannot make a folder in %s", parent);
		atexit(launch_clean_up);
		path = temporary_folder;
	}
	absolute = regions_make_folder(path);
	if (!absolute)
		die_errno("cannot use the folder %s", path);
	return absolute;
}

/*
 * Opens a set with these events, so that a refusal comes before the command runs. While it stays
 * open the machine keeps its mode, and the command's threads find the lease taken.
 */
static struct perfctr *try_events(const char **list, bool by_default)
{
	struct perfctr_error error;
	struct perfctr *set = perfctr_open(*list, NULL, &error);

	if (set)
		return set;
	if (by_default && lacks_a_pmu(&error.refusal)) {
		output_note("counting " EVENTS_WITHOUT_A_PMU " alone: %s", error.message);
		*list = EVENTS_WITHOUT_A_PMU;
		return try_events(list, false);
	}
	if (error.refusal.reason == PERFCTR_NO_COUNTER && !error.refusal.detail)
		die("the events %s don't fit on the counters together, and a region is too short for turns: count them in several runs",
		    *list);
	die("%s", error.message);
}

static void set_variable(const char *name, const char *value)
{
	if (*value ? setenv(name, value, 1) : unsetenv(name))
		die_errno("cannot set %s", name);
}

static void name_run(struct launch *launch)
{
	uint32_t id;

	if (getrandom(&id, sizeof(id), 0) != sizeof(id))
		die_errno("cannot get a random number");
	snprintf(launch->run, sizeof(launch->run), "%08x", id);
}

/* Reaps the orphans that have ended, and returns whether perfctr has any child left. */
static bool reap_orphans(pid_t command)
{
	siginfo_t ended;

	while (!waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT)) {
		if (!ended.si_pid || ended.si_pid == command)
			return true;
		waitpid(ended.si_pid, NULL, 0);
	}
	return false;
}

/* A process that outlives the command may have no file yet. To know of it, perfctr adopts it. */
static int run_to_end(struct launch *launch, char **command)
{
	struct pollfd signals = { workload_signal_fd(), POLLIN, 0 };
	struct workload workload = {};
	int ret = workload_prepare(&workload, command);

	if (ret)
		die("cannot start the command: %s", strerror(-ret));
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	ret = workload_release(&workload);
	while (workload.pid) {
		poll(&signals, 1, -1);
		workload_handle_signals(&workload);
		launch->outlived = reap_orphans(workload.pid);
	}
	launch->status = workload.status;
	return ret;
}

int launch_command(struct launch *launch, const struct regions_options *options,
		   struct derived *derived)
{
	const char *kept = options->folder ?: regions_variable(REGIONS_DIR_VARIABLE), *events;
	char *asked = options->events;
	struct perfctr *trial;
	bool by_default;
	int ret;

	if (!asked && regions_variable(REGIONS_EVENTS_VARIABLE))
		list_append(&asked, regions_variable(REGIONS_EVENTS_VARIABLE));
	derived_add_events(derived, &asked);
	by_default = !asked;
	events = asked ?: REGIONS_DEFAULT_EVENTS;
	trial = try_events(&events, by_default);

	*launch = (struct launch){ .is_rank = regions_find_rank().nr_ranks > 1 };
	launch->folder = make_folder(kept);
	if (!launch->is_rank || !kept)
		name_run(launch);
	set_variable(REGIONS_EVENTS_VARIABLE, events);
	set_variable(REGIONS_DIR_VARIABLE, launch->folder);
	set_variable(REGIONS_RUN_VARIABLE, launch->run);

	ret = run_to_end(launch, options->operands);
	perfctr_close(trial);
	return ret;
}
