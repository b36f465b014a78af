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
	uint64_t sample_type; /* the fields beyond BASE_SAMPLE_FIELDS */
	unsigned int pages;   /* in each ring, or 0 for the default */
	bool no_build_ids, no_cache;
	const char *path;
	const char *viewer; /* the command that shows the file */

	/* If set, it may answer a refusal with other events to try, and tells the user so. */
	const char *(*fall_back)(const struct record_request *request,
				 const struct perfctr_refusal *refusal);
};

#define OPTION_CALL_GRAPH 256
#define OPTION_RECORD_LAST OPTION_CALL_GRAPH

#define RECORD_SHORT_OPTIONS "+e:c:F:gdm:o:BNh"

/* clang-format off */
#define RECORD_LONG_OPTIONS                                           \
	{ "event", required_argument, NULL, 'e' },                    \
	{ "count", required_argument, NULL, 'c' },                    \
	{ "freq", required_argument, NULL, 'F' },                     \
	{ "call-graph", required_argument, NULL, OPTION_CALL_GRAPH }, \
	{ "data", no_argument, NULL, 'd' },                           \
	{ "mmap-pages", required_argument, NULL, 'm' },               \
	{ "output", required_argument, NULL, 'o' },                   \
	{ "no-buildid", no_argument, NULL, 'B' },                     \
	{ "no-buildid-cache", no_argument, NULL, 'N' },               \
	{ "help", no_argument, NULL, 'h' }
/* clang-format on */

extern const char record_help[];

/* Takes one of getopt's results, or returns false if it is not ours. Exits on a bad argument. */
bool record_option(struct record_request *request, int option, const char *argument);

/* Makes the recording and returns the status to exit with. */
int make_recording(const struct record_request *request);

#endif
