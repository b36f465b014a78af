// SPDX-License-Identifier: LGPL-2.1-or-later
/* Where imported tables are kept. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "data_folder.h"
#include "error.h"

/* secure_getenv() keeps the caller of a privileged program from choosing its tables. */
static const char *variable(const char *name)
{
	const char *value = secure_getenv(name);

	return value && *value ? value : NULL;
}

static bool user_folder(char path[PATH_MAX])
{
	const char *data = variable("XDG_DATA_HOME"), *home = variable("HOME");

	/* Root may have kept another user's HOME through sudo. */
	if (!geteuid())
		return false;
	/* The XDG specification says to ignore a relative path. */
	if (data && *data == '/')
		return snprintf(path, PATH_MAX, "%s/perfctr", data) < PATH_MAX;
	return home && snprintf(path, PATH_MAX, "%s/.local/share/perfctr", home) < PATH_MAX;
}

bool pfc_data_folder(unsigned int index, char path[PATH_MAX])
{
	const char *chosen = variable("PERFCTR_DATA");

	if (chosen)
		return !index && snprintf(path, PATH_MAX, "%s", chosen) < PATH_MAX;
	if (user_folder(path) && !index--)
		return true;
	strcpy(path, PERFCTR_SYSTEM_DATA);
	return !index;
}

int perfctr_data_folder(char *path, size_t size)
{
	char folder[PATH_MAX];

	if (!pfc_data_folder(0, folder) || strlen(folder) >= size)
		return pfc_fail_errno(ENAMETOOLONG);
	return stpcpy(path, folder) - path;
}
