// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: PROGRAM [--list] [PATTERN...], where a pattern is a glob for SUITE or for SUITE.TEST.
 *
 * libcheck's CK_RUN_SUITE, CK_RUN_CASE, CK_INCLUDE_TAGS and CK_EXCLUDE_TAGS select tests too.
 * Those tagged slow or suspend are left out unless a tag or a test's name selects them.
 */
#include <err.h>
#include <fnmatch.h>
#include <perfctr_abi.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness.h"
#include "runner.h"

/* In seconds. They catch hangs alone: an emulated guest on a crowded host is very slow. */
#define TIMEOUT 120
#define SLOW_TIMEOUT 1800

struct test_notes *test_notes;

static struct test *tests, **last_test = &tests;
static int passed, failed, skipped;
static volatile sig_atomic_t interrupted;

void register_test(struct test *test)
{
	*last_test = test;
	last_test = &test->next;
}

void skip(const char *reason, ...)
{
	va_list args;

	va_start(args, reason);
	vsnprintf(test_notes->skip_reason, sizeof(test_notes->skip_reason), reason, args);
	va_end(args);
	_exit(0);
}

/* libcheck kills the running test and then calls this, so that its changes are still undone. */
static void interrupt(int number)
{
	interrupted = number;
}

static void report(const char *name, TestResult *result, const char *not_undone)
{
	if (tr_rtype(result) != CK_PASS) {
		printf("FAIL %s\n     %s:%d: %s%s\n", name, tr_lfile(result), tr_lno(result),
		       tr_rtype(result) == CK_ERROR ? "after this point: " : "", tr_msg(result));
		failed++;
	} else if (not_undone) {
		printf("FAIL %s\n     could not undo: %s\n", name, not_undone);
		failed++;
	} else if (test_notes->skip_reason[0]) {
		printf("skip %s: %s\n", name, test_notes->skip_reason);
		skipped++;
	} else {
		printf("ok   %s\n", name);
		passed++;
	}
}

static void note_group(void)
{
	test_notes->group = getpid();
}

/* libcheck kills what a test leaves but doesn't wait, and a dying process may hold the lease. */
static void await_group(void)
{
	for (int i = 0; i < 200 && test_notes->group && !kill(-test_notes->group, 0); i++)
		usleep(10000);
}

/* A runner for each test, so that its changes are undone before the next one starts. */
static void run_round(const struct test *test, const char *suite_name, const char *name, int round)
{
	Suite *suite = suite_create(suite_name);
	TCase *tcase = tcase_create(test->body->name);
	SRunner *runner = srunner_create(suite);

	tcase_set_tags(tcase, test->tags);
	tcase_set_timeout(tcase, strstr(test->tags, "slow") ? SLOW_TIMEOUT : TIMEOUT);
	tcase_add_checked_fixture(tcase, note_group, NULL);
	tcase_add_checked_fixture(tcase, note_interrupts, NULL);
	tcase_add_loop_test(tcase, test->body, round, round + 1);
	suite_add_tcase(suite, tcase);

	memset(test_notes, 0, sizeof(*test_notes));
	srunner_run_all(runner, CK_SILENT);
	await_group();
	if (srunner_ntests_run(runner)) {
		TestResult **results = srunner_results(runner);
		char label[256];

		snprintf(label, sizeof(label), test->rounds > 1 ? "%s[%d]" : "%s", name, round);
		report(label, results[0], undo_changes());
		free(results);
	}
	srunner_free(runner);
}

static bool matches(char **patterns, const char *suite, const char *name)
{
	for (char **pattern = patterns; *pattern; pattern++) {
		if (!fnmatch(*pattern, suite, 0) || !fnmatch(*pattern, name, 0))
			return true;
	}
	return !*patterns;
}

int main(int argc, char **argv)
{
	bool list = argc > 1 && !strcmp(argv[1], "--list");
	bool uses_the_pmu = !list && strcmp(basename(argv[0]), "unit") &&
			    !access(PERFCTR_DEVICE, F_OK);
	char **patterns = argv + 1 + list;

	test_notes = mmap(NULL, sizeof(*test_notes), PROT_READ | PROT_WRITE,
			  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (test_notes == MAP_FAILED)
		err(2, "mmap");
	if (!(*patterns && strchr(*patterns, '.')) && !getenv("CK_RUN_CASE") &&
	    !getenv("CK_INCLUDE_TAGS"))
		setenv("CK_EXCLUDE_TAGS", "slow suspend", 0);
	/* The results must not depend on lists that someone has imported here. */
	setenv("PERFCTR_DATA", "/nonexistent", 1);
	setvbuf(stdout, NULL, _IOLBF, 0);
	signal(SIGINT, interrupt);
	signal(SIGTERM, interrupt);
	if (uses_the_pmu)
		stop_watchdog_for_the_run();

	for (const struct test *test = tests; test; test = test->next) {
		const char *file = basename(test->body->file);
		char suite[64], name[224];

		snprintf(suite, sizeof(suite), "%.*s", (int)strcspn(file, "."), file);
		snprintf(name, sizeof(name), "%s.%s", suite, test->body->name);
		if (!matches(patterns, suite, name))
			continue;
		if (list)
			printf("%s\t%s\n", name, test->tags);
		for (int round = 0; !list && !interrupted && round < test->rounds; round++)
			run_round(test, suite, name, round);
	}
	restore_watchdog_after_the_run();
	if (list)
		return 0;
	if (!passed && !failed && !skipped)
		warnx("no test is selected");
	printf("%d passed, %d failed, %d skipped\n", passed, failed, skipped);
	return failed || interrupted || !(passed + skipped);
}
