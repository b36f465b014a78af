// SPDX-License-Identifier: LGPL-2.1-or-later
/* Finds the name that a misspelt one was meant to be. */
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "nearest.h"

/* People mix up the separators as freely as the case. */
static char canonical_char(char c)
{
	return c == '.' || c == ':' || c == '_' || c == ' ' ? '-' : ascii_lower(c);
}

/*
 * Counts the insertions, deletions, changes and swaps of neighbours that turn `a` into `b`. It
 * gives up, and returns `limit`, once the count must be at least that.
 */
static unsigned int edit_distance(struct span a, struct span b, unsigned int limit)
{
	unsigned int rows[3][MAX_EVENT_TEXT + 1];

	if (MAX(a.length, b.length) - MIN(a.length, b.length) >= limit)
		return limit;
	for (size_t j = 0; j <= b.length; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= a.length; i++) {
		unsigned int *row = rows[i % 3], *above = rows[(i + 2) % 3];
		unsigned int *two_above = rows[(i + 1) % 3], least = i;
		char c = canonical_char(a.text[i - 1]);

		row[0] = i;
		for (size_t j = 1; j <= b.length; j++) {
			char d = canonical_char(b.text[j - 1]);

			row[j] = MIN(MIN(above[j], row[j - 1]) + 1, above[j - 1] + (c != d));
			if (i > 1 && j > 1 && c == canonical_char(b.text[j - 2]) &&
			    d == canonical_char(a.text[i - 2]))
				row[j] = MIN(row[j], two_above[j - 2] + 1);
			least = MIN(least, row[j]);
		}
		if (least >= limit)
			return limit;
	}
	return rows[a.length % 3][b.length];
}

void pfc_nearest_init(struct nearest *nearest, struct span typed)
{
	nearest->typed = typed;
	/* With more than a third of it wrong, a suggestion would be a wild guess. */
	nearest->distance = (typed.length + 1) / 3 + 1;
	nearest->name[0] = '\0';
}

static unsigned int distance_to(const struct nearest *nearest, const char *name)
{
	struct span candidate = { name, strnlen(name, MAX_EVENT_TEXT) };

	return edit_distance(nearest->typed, candidate, nearest->distance);
}

bool pfc_nearest_improves(const struct nearest *nearest, const char *name)
{
	return distance_to(nearest, name) < nearest->distance;
}

void pfc_nearest_consider(struct nearest *nearest, const char *name)
{
	unsigned int distance = distance_to(nearest, name);

	if (distance < nearest->distance) {
		nearest->distance = distance;
		snprintf(nearest->name, sizeof(nearest->name), "%s", name);
	}
}
