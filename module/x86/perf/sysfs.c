// SPDX-License-Identifier: GPL-2.0
/* perf numbers its PMUs as they register, and tells the numbers in sysfs alone. */
#include <linux/file.h>
#include <linux/mount.h>

#include "compat.h"
#include "x86/perf/sysfs.h"

static int read_number(struct vfsmount *mount, const char *path)
{
	struct file *file = file_open_root_mnt(mount, path, O_RDONLY, 0);
	char text[16] = "";
	int number;

	if (IS_ERR(file))
		return PTR_ERR(file);
	kernel_read(file, text, sizeof(text) - 1, &(loff_t){ 0 });
	fput(file);
	return kstrtoint(text, 10, &number) ?: number;
}

/* By a mount of our own, since the caller's sysfs may be missing or covered. */
int perf_type_by_name(const char *name)
{
	struct file_system_type *sysfs = get_fs_type("sysfs");
	struct vfsmount *mount = sysfs ? kern_mount(sysfs) : ERR_PTR(-ENOENT);
	char path[64];
	int type;

	if (IS_ERR(mount))
		return PTR_ERR(mount);
	snprintf(path, sizeof(path), "bus/event_source/devices/%s/type", name);
	type = read_number(mount, path);
	kern_unmount(mount);
	return type;
}
