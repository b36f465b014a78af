/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What `perfctr list` searches for: a word, or a glob. Letter case never matters. */
#ifndef PATTERN_H
#define PATTERN_H

#include <stdbool.h>

struct pattern {
	char *text; /* as typed, but trimmed */
	char *glob; /* for a whole name */
	bool is_glob;
};

void pattern_make(struct pattern *pattern, const char *typed);
void pattern_free(struct pattern *pattern);

/* `name` may be NULL. A word may be any part of it. */
bool pattern_matches_name(const struct pattern *pattern, const char *name);

/* Whether a word of the text starts with the pattern. A glob is for names alone. */
bool pattern_matches_prose(const struct pattern *pattern, const char *text);

#endif
