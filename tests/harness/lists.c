// SPDX-License-Identifier: GPL-2.0
/* Made-up lists of events and metrics, for `perfctr import`. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "lists.h"

char *write_list(const char *name, const char *text)
{
	char *path = temp_path(format("lists/%s", name)), *copy = format("%s", text);

	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0777);
		*slash = '/';
	}
	for (char *quote = copy; (quote = strchr(quote, '\''));)
		*quote = '"';
	write_file(path, copy);
	return path;
}

struct command import_lists(void)
{
	setenv("PERFCTR_DATA", temp_path("data"), 1);
	return RUN_TOOL("import", temp_path("lists"));
}

void import_for_every_cpu(const char *json)
{
	write_list("mapfile.csv", "[[:alpha:]]+-[0-9]+-[[:xdigit:]]+,v1,all,core\n");
	write_list("all/all.json", json);
	assert_status(import_lists(), 0);
}
