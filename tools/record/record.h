/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What `perfctr record` and `perfctr mem record` share. */
#ifndef RECORD_H
#define RECORD_H

#include "target.h"

/* Start it zeroed. */
struct record_request {
	struct target target;
	char *events;
	uint64_t period, frequency;
	uint64_t sample_type; /* beyond what every sample has */
	unsigned int pages;
	const char *path;
	const char *viewer; /* the command that shows the file */

	/* Returns other events to try after this refusal, having said so, or NULL. */
	const char *(*fall_back)(const struct record_request *request,
				 const struct perfctr_refusal *refusal);
};

#define OPTION_CALL_GRAPH 256
#define OPTION_RECORD_LAST OPTION_CALL_GRAPH

#define RECORD_SHORT_OPTIONS "+e:c:F:gdm:o:h"

/* clang-format off */
#define RECORD_LONG_OPTIONS                                           \
	{ "event", required_argument, NULL, 'e' },                    \
	{ "count", required_argument, NULL, 'c' },                    \
	{ "freq", required_argument, NULL, 'F' },                     \
	{ "call-graph", required_argument, NULL, OPTION_CALL_GRAPH }, \
	{ "data", no_argument, NULL, 'd' },                           \
	{ "mmap-pages", required_argument, NULL, 'm' },               \
	{ "output", required_argument, NULL, 'o' },                   \
	{ "help", no_argument, NULL, 'h' }
/* clang-format on */

extern const char record_help[];

/* Takes one of getopt's results, or returns false if it is not ours. Exits on a bad argument. */
bool record_option(struct record_request *request, int option, const char *argument);

/* Makes the recording and returns the status to exit with. */
int record_run(const struct record_request *request);

#endif
