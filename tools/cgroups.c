// SPDX-License-Identifier: LGPL-2.1-or-later
/* Finds cgroups in the cgroup v2 file system. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "cgroups.h"

#define USUAL_MOUNT "/sys/fs/cgroup"

/* The last slash makes a file fail with ENOTDIR. */
static bool is_cgroup(const char *path)
{
	char *folder = format_text("%s/", path);
	struct statfs system;
	bool found = !statfs(folder, &system);

	free(folder);
	if (found)
		errno = ENOENT;
	return found && system.f_type == CGROUP2_SUPER_MAGIC;
}

static const char *search_mounts(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;
	char *found = NULL;

	if (!mounts)
		return NULL;
	while (!found && (mount = getmntent(mounts)))
		if (!strcmp(mount->mnt_type, "cgroup2") && is_cgroup(mount->mnt_dir))
			found = must(strdup(mount->mnt_dir));
	endmntent(mounts);
	return found;
}

const char *cgroup_mount(void)
{
	static const char *mount;

	/* Other mounts may show only a part of the tree, so the usual one comes first. */
	if (!mount)
		mount = is_cgroup(USUAL_MOUNT) ? USUAL_MOUNT : search_mounts();
	return mount;
}

static const char *need_mount(void)
{
	if (!cgroup_mount())
		die("cgroup v2 is not mounted, and perfctr can't count the cgroups of v1");
	return cgroup_mount();
}

bool cgroup_mount_is_whole(void)
{
	/* Every cgroup has this file but the machine's root. */
	char *path = format_text("%s/cgroup.type", need_mount());
	bool whole = access(path, F_OK);

	free(path);
	return whole;
}

char *cgroup_path(const char *name)
{
	const char *mount = need_mount();
	char *path = format_text("%s/%s", mount, name + strspn(name, "/"));

	if (is_cgroup(path))
		return path;
	if (errno != ENOENT && errno != ENOTDIR)
		die_errno("cannot open the cgroup '%s'", name);
	free(path);
	if (*name != '/' || !is_cgroup(name))
		die("there is no cgroup '%s' in %s", name, mount);
	return must(strdup(name));
}

uint64_t cgroup_id(const char *path)
{
	struct file_handle *handle = must(calloc(1, sizeof(*handle) + sizeof(uint64_t)));
	uint64_t id = 0;
	int mount_id;

	/* A 32-bit kernel's inode numbers hold only half of the id. */
	handle->handle_bytes = sizeof(id);
	if (!name_to_handle_at(AT_FDCWD, path, handle, &mount_id, AT_SYMLINK_FOLLOW))
		memcpy(&id, handle->f_handle, sizeof(id));
	free(handle);
	return id;
}

bool cgroup_error_means_gone(int code)
{
	return code == ENOENT || code == ENODEV;
}

struct walk {
	unsigned int max_depth;
	cgroup_visitor *visit;
	void *context;
	size_t mount_length;
	int error;
};

static bool is_child(const struct dirent *entry)
{
	return entry->d_type == DT_DIR && strcmp(entry->d_name, ".") && strcmp(entry->d_name, "..");
}

static void walk_from(struct walk *walk, const char *path, unsigned int depth)
{
	struct cgroup_entry entry = { path, depth ? path + walk->mount_length : "/", depth };
	const struct dirent *child;
	DIR *folder;

	walk->visit(&entry, walk->context);
	if (depth == walk->max_depth)
		return;
	folder = opendir(path);
	if (!folder) {
		if (!cgroup_error_means_gone(errno))
			walk->error = -errno;
		return;
	}
	while ((child = readdir(folder))) {
		char *below = is_child(child) ? format_text("%s/%s", path, child->d_name) : NULL;

		if (below)
			walk_from(walk, below, depth + 1);
		free(below);
	}
	closedir(folder);
}

int cgroup_walk(unsigned int max_depth, cgroup_visitor *visit, void *context)
{
	const char *mount = need_mount();
	struct walk walk = { max_depth, visit, context, strlen(mount), 0 };

	walk_from(&walk, mount, 0);
	return walk.error;
}
