/* SPDX-License-Identifier: GPL-2.0 */
/* Our own mount of procfs, since the caller's may be missing or show another pid namespace. */
#ifndef PERFCTR_CORE_PROCFS_H
#define PERFCTR_CORE_PROCFS_H

#include <linux/types.h>

struct file;
struct task_struct;

/* `path` is relative to the mount. */
struct file *procfs_open(const char *path, int flags);

/* The id by which the mount knows a task. */
pid_t procfs_tid(struct task_struct *task);

int procfs_init(void);
void procfs_exit(void);

#endif
