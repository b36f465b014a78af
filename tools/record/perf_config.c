// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reads buildid.dir from the files that perf-config(1) describes. */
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

/* Replaces `*folder` if the file has the setting. */
static void read_folder_setting(const char *path, char **folder)
{
	FILE *in = fopen(path, "re");
	char *line = NULL, section[32] = "", key[32];
	size_t room = 0;

	if (!in)
		return;
	while (getline(&line, &room, in) > 0) {
		int value_at = 0;

		if (sscanf(line, " [%31[^]]", section) == 1 || strcasecmp(section, "buildid"))
			continue;
		if (sscanf(line, " %31[A-Za-z] = %n", key, &value_at) == 1 && value_at &&
		    !strcasecmp(key, "dir")) {
			free(*folder);
			*folder = parse_value(line + value_at);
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

char *perf_cache_folder(void)
{
	const char *home = home_folder(), *only_file = getenv("PERF_CONFIG");
	char *folder = home ? format_text("%s/.debug", home) : NULL;

	read_folder_setting(only_file ?: "/etc/perfconfig", &folder);
	if (home && !only_file) {
		char *users_file = format_text("%s/.perfconfig", home);

		read_folder_setting(users_file, &folder);
		free(users_file);
	}
	if (folder && (!folder[0] || !strcmp(folder, "/dev/null"))) {
		free(folder);
		return NULL;
	}
	return folder;
}
