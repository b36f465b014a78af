// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reads settings from the files that perf-config(1) describes. */
#include <ctype.h>
#include <pwd.h>
#include <unistd.h>

#include "perf_config.h"
#include "text.h"

/* Removes the quotes, a comment and the spaces at the end. */
static char *parse_value(char *text)
{
	bool quoted = false;
	char *to = text;

	for (const char *from = text; *from && (quoted || !strchr("#;", *from)); from++) {
		if (*from == '"')
			quoted = !quoted;
		else
			*to++ = *from;
	}
	while (to > text && isspace((unsigned char)to[-1]))
		to--;
	return must(strndup(text, to - text));
}

/* Replaces `*value` if the file has the setting. */
static void read_setting(const char *path, const char *wanted_section, const char *wanted_key,
			 char **value)
{
	FILE *in = fopen(path, "re");
	char *line = NULL, section[32] = "", key[32];
	size_t room = 0;

	if (!in)
		return;
	while (getline(&line, &room, in) > 0) {
		int value_at = 0;

		if (sscanf(line, " [%31[^]]", section) == 1 || strcasecmp(section, wanted_section))
			continue;
		if (sscanf(line, " %31[A-Za-z-] = %n", key, &value_at) == 1 && value_at &&
		    !strcasecmp(key, wanted_key)) {
			free(*value);
			*value = parse_value(line + value_at);
		}
	}
	free(line);
	fclose(in);
}

static const char *home_folder(void)
{
	const char *home = getenv("HOME");
	const struct passwd *user;

	if (home && home[0])
		return home;
	user = getpwuid(geteuid());
	return user ? user->pw_dir : NULL;
}

char *perf_setting(const char *section, const char *key)
{
	const char *home = home_folder(), *only_file = getenv("PERF_CONFIG");
	char *value = NULL;

	read_setting(only_file ?: "/etc/perfconfig", section, key, &value);
	if (home && !only_file) {
		char *users_file = format_text("%s/.perfconfig", home);

		read_setting(users_file, section, key, &value);
		free(users_file);
	}
	return value;
}

char *perf_cache_folder(void)
{
	char *folder = perf_setting("buildid", "dir");

	if (!folder && home_folder())
		folder = format_text("%s/.debug", home_folder());
	if (folder && (!folder[0] || !strcmp(folder, "/dev/null"))) {
		free(folder);
		return NULL;
	}
	return folder;
}
