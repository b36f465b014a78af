// SPDX-License-Identifier: GPL-2.0
/*
 * The NMI watchdog. It is off while the system tests run: the module would restore it a few seconds
 * after each lease, and it would take a counter in the middle of a later test.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/klog.h>
#include <unistd.h>

#include "harness.h"
#include "runner.h"

#define LOG_READ_ALL 3
#define LOG_SIZE 10
#define PAUSED "perfctr: NMI watchdog paused"
#define RESTORED "perfctr: NMI watchdog restored"
#define PATIENCE_SECONDS 60

static bool was_on;

bool watchdog_is_on(void)
{
	int fd = open(WATCHDOG, O_RDONLY | O_CLOEXEC);
	char digit = '0';
	bool on = read(fd, &digit, 1) == 1 && digit == '1';

	close(fd);
	return on;
}

bool watchdog_is_paused(void)
{
	int size = klogctl(LOG_SIZE, NULL, 0);
	char *log = calloc(size + 2, 1), *last = NULL;
	bool paused;

	klogctl(LOG_READ_ALL, log, size);
	for (char *at = log; (at = strstr(at, PAUSED)); at++)
		last = at;
	paused = last && !strstr(last, RESTORED);
	free(log);
	return paused;
}

bool await_end_of_pause(void)
{
	for (int tries = 0; tries < 10 * PATIENCE_SECONDS; tries++) {
		if (!watchdog_is_paused())
			return true;
		usleep(100000);
	}
	return false;
}

void set_watchdog(bool on)
{
	need_root();
	if (access(WATCHDOG, F_OK) || try_write_file(WATCHDOG, read_file(WATCHDOG))) {
		if (on)
			skip("this machine has no NMI watchdog");
		return;
	}
	test_notes->watchdog_was_on |= on;
	set_setting(WATCHDOG, on ? "1" : "0");
}

void stop_watchdog_for_the_run(void)
{
	if (access(WATCHDOG, W_OK))
		return;
	await_end_of_pause();
	was_on = watchdog_is_on() && !try_write_file(WATCHDOG, "0");
}

void restore_watchdog_after_the_run(void)
{
	if (was_on)
		try_write_file(WATCHDOG, "1");
}
