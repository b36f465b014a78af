/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What every subcommand uses. */
#ifndef TOOL_H
#define TOOL_H

#include <err.h>
#include <getopt.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/wait.h>

#include <perfctr.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC 1000000000ULL
#define SPACES " \t\r\n"

/* The statuses of env and timeout, which a workload is unlikely to use for itself. */
#define EXIT_PERFCTR 125
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127

/* musl lacks the first, and its basename() is the one of POSIX, which may change its argument. */
#ifndef __GLIBC__
#define W_EXITCODE(status, signal) ((status) << 8 | (signal))
#define basename(path) after_last_slash(path)

static inline char *after_last_slash(const char *path)
{
	char *slash = strrchr(path, '/');

	return slash ? slash + 1 : (char *)path;
}
#endif

#define die(...) errx(EXIT_PERFCTR, __VA_ARGS__)
#define die_errno(...) err(EXIT_PERFCTR, __VA_ARGS__)

/* The subcommands return the exit status. argv[0] is "perfctr NAME", for getopt's messages. */
int cmd_export(int argc, char **argv);
int cmd_import(int argc, char **argv);
int cmd_info(int argc, char **argv);
int cmd_list(int argc, char **argv);
int cmd_mem(int argc, char **argv);
int cmd_record(int argc, char **argv);
int cmd_regions(int argc, char **argv);
int cmd_stat(int argc, char **argv);

/* For after a message about the command line: points to `command` --help, and exits. */
_Noreturn void bad_usage(const char *command);

/* Returns what an allocation gave, and exits if that is NULL. */
void *must(void *allocated);

/* Like sprintf, into memory that the caller frees. */
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Whether all of the text matches an extended regular expression, in any letter case. */
bool matches_regex(const char *text, const char *expression);

/* A copy of so many characters, without the spaces around them. */
char *trimmed_copy(const char *text, size_t length);

/* The whole number in the argument of `option`, such as "-r". Exits on anything else. */
uint64_t parse_number(const char *option, const char *text, uint64_t min, uint64_t max);

/* Appends to a comma-separated list that starts as NULL, for an option that may be repeated. */
void list_append(char **list, const char *item);

/* Whether the refusal means that no hardware event will ever count on this machine. */
bool lacks_a_pmu(const struct perfctr_refusal *refusal);

/* CLOCK_MONOTONIC, the clock of rows and samples. */
uint64_t now_ns(void);

#endif
