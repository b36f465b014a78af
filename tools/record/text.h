/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tests on strings and paths. */
#ifndef TEXT_H
#define TEXT_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tool.h"

static inline bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

static inline bool ends_with(const char *text, const char *end)
{
	size_t length = strlen(text);

	return length >= strlen(end) && !strcmp(text + length - strlen(end), end);
}

/* The length of the path up to and including its last slash. */
static inline int folder_length(const char *path)
{
	return basename(path) - path;
}

#endif
