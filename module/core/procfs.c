// SPDX-License-Identifier: GPL-2.0
#include <linux/mount.h>
#include <linux/pid_namespace.h>

#include "compat.h"
#include "core/procfs.h"

static struct vfsmount *procfs; /* NULL in a kernel that has none */
static struct pid_namespace *procfs_ns;

struct file *procfs_open(const char *path, int flags)
{
	return procfs ? file_open_root_mnt(procfs, path, flags, 0) : ERR_PTR(-ENOENT);
}

pid_t procfs_tid(struct task_struct *task)
{
	return task_pid_nr_ns(task, procfs_ns);
}

int procfs_init(void)
{
	struct file_system_type *type = get_fs_type("proc");
	struct vfsmount *mount = type ? kern_mount(type) : NULL;

	if (IS_ERR(mount))
		return PTR_ERR(mount);
	procfs = mount;
	procfs_ns = task_active_pid_ns(current); /* the mount holds it */
	return 0;
}

void procfs_exit(void)
{
	kern_unmount(procfs);
}
