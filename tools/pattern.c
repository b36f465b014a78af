// SPDX-License-Identifier: LGPL-2.1-or-later
/* What `perfctr list` searches for: a word, or a glob. Letter case never matters. */
#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "pattern.h"
#include "tool.h"

void pattern_make(struct pattern *pattern, const char *typed)
{
	const char *any;
	size_t length;

	typed += strspn(typed, SPACES);
	for (length = strlen(typed); length && strchr(SPACES, typed[length - 1]);)
		length--;
	pattern->text = must(strndup(typed, length));
	pattern->is_glob = strpbrk(pattern->text, "*?[");
	any = pattern->is_glob ? "" : "*";
	pattern->glob = format_text("%s%s%s", any, pattern->text, any);
	for (char *colon = pattern->glob; (colon = strchr(colon, ':'));)
		*colon = '.';
}

void pattern_free(struct pattern *pattern)
{
	free(pattern->text);
	free(pattern->glob);
}

bool pattern_matches_name(const struct pattern *pattern, const char *name)
{
	return name && !fnmatch(pattern->glob, name, FNM_CASEFOLD);
}

bool pattern_matches_prose(const struct pattern *pattern, const char *text)
{
	for (const char *at = text; !pattern->is_glob && (at = strcasestr(at, pattern->text)); at++)
		if (at == text || !isalnum((unsigned char)at[-1]))
			return true;
	return false;
}
