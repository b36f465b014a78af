// SPDX-License-Identifier: GPL-2.0
/* Changes to the machine: a test notes how to undo each, and the runner does so afterwards. */
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness.h"
#include "runner.h"

static void note_undo(const char *path, const char *text)
{
	struct undo *undo = test_notes->undo;

	for (; undo < test_notes->undo + test_notes->nr_undo; undo++) {
		if (*path && !strcmp(undo->path, path))
			return;
	}
	ck_assert_uint_lt(test_notes->nr_undo, ARRAY_SIZE(test_notes->undo));
	ck_assert(strlen(path) < sizeof(undo->path) && strlen(text) < sizeof(undo->text));
	strcpy(undo->path, path);
	strcpy(undo->text, text);
	test_notes->nr_undo++;
}

void undo_with(const char *shell_command)
{
	note_undo("", shell_command);
}

void set_setting(const char *path, const char *value)
{
	need_root();
	if (access(path, F_OK))
		skip("this kernel has no %s", path);
	note_undo(path, read_file(path));
	write_file(path, value);
}

void set_cpu_online(int cpu, bool online)
{
	set_setting(format("/sys/devices/system/cpu/cpu%d/online", cpu), online ? "1" : "0");
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	(void)status, (void)type, (void)place;
	return remove(path);
}

const char *undo_changes(void)
{
	const char *failure = NULL;

	/* Else the module would switch the watchdog on after the undo had switched it off. */
	if (test_notes->watchdog_was_on && !await_end_of_pause())
		failure = "the module's pause of the NMI watchdog";
	while (test_notes->nr_undo) {
		const struct undo *undo = &test_notes->undo[--test_notes->nr_undo];

		if (*undo->path ? try_write_file(undo->path, undo->text) : system(undo->text))
			failure = failure ?: *undo->path ? undo->path : undo->text;
	}
	if (*test_notes->temp_dir)
		nftw(test_notes->temp_dir, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
	return failure;
}
