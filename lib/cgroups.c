// SPDX-License-Identifier: LGPL-2.1-or-later
/* The cgroups that a set counts. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "internal.h"

static int explain_cgroup(int code, const char *path, struct perfctr_error *error)
{
	switch (code) {
	case EBADF:
		return pfc_fail(error, code, "'%.300s' is not a cgroup v2 folder", path);
	case EEXIST:
		return pfc_fail(error, code, "the set already counts the cgroup '%.300s'", path);
	case E2BIG:
		return pfc_fail(error, code, "a set counts at most %d cgroups",
				PERFCTR_MAX_CGROUPS);
	case EINVAL:
		return pfc_fail(error, code, "cgroups need the target PERFCTR_TARGET_CGROUPS");
	default:
		errno = code;
		return pfc_fail(error, code, "cannot count the cgroup '%.300s': %m", path);
	}
}

int perfctr_add_cgroup(struct perfctr *set, const char *path, struct perfctr_error *error)
{
	int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), id;

	if (folder < 0)
		return pfc_fail(error, errno, "cannot open the cgroup '%.300s': %m", path);
	id = pfc_ioctl(set->fd, PERFCTR_ADD_CGROUP, (void *)(intptr_t)folder);
	close(folder);
	return id < 0 ? explain_cgroup(-id, path, error) : id;
}

int perfctr_remove_cgroup(struct perfctr *set, int id)
{
	return pfc_ioctl(set->fd, PERFCTR_REMOVE_CGROUP, (void *)(intptr_t)id);
}
