/* SPDX-License-Identifier: GPL-2.0 */
/* Between the runner and the rest of the harness. Tests don't include this. */
#ifndef RUNNER_H
#define RUNNER_H

/* Memory that a test's processes share with the runner. It is cleared before each test. */
struct test_notes {
	pid_t group;
	char skip_reason[256];
	char temp_dir[256];
	bool watchdog_was_on;
	int nr_undo;
	struct undo {
		char path[128]; /* if empty, text is a shell command */
		char text[384];
	} undo[64];
};

extern struct test_notes *test_notes;

void note_interrupts(void);
/* Returns the first change that could not be undone, or NULL. */
const char *undo_changes(void);

void stop_watchdog_for_the_run(void);
void restore_watchdog_after_the_run(void);

#endif
