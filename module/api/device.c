// SPDX-License-Identifier: GPL-2.0
/* /dev/perfctr: open, close, mmap and poll. */
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/slab.h>

#include "api/control.h"
#include "api/device.h"
#include "api/ioctl.h"
#include "api/rings.h"
#include "api/state.h"
#include "target/grants.h"
#include "target/hotplug.h"

static int device_open(struct inode *inode, struct file *file)
{
	struct handle *handle = kzalloc(sizeof(*handle), GFP_KERNEL_ACCOUNT);

	if (!handle)
		return -ENOMEM;
	mutex_init(&handle->lock);
	mutex_init(&handle->map_lock);
	init_waitqueue_head(&handle->wait);
	file->private_data = handle;
	return nonseekable_open(inode, file);
}

static int device_release(struct inode *inode, struct file *file)
{
	struct handle *handle = file->private_data;

	if (handle->set)
		set_destroy(handle->set);
	grant_take_back(&handle->grant);
	free_page((unsigned long)handle->state);
	kfree(handle);
	return 0;
}

static int device_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct handle *handle = file->private_data;
	int err;

	if (!(vma->vm_flags & VM_MAYSHARE))
		return -EINVAL;
	vm_flags_mod(vma, VM_DONTEXPAND | VM_DONTDUMP, 0);
	mutex_lock(&handle->map_lock);
	if (!vma->vm_pgoff)
		err = state_mmap(handle, vma);
	else if (handle->configuring)
		err = -EBUSY;
	else
		err = handle->set ? ring_mmap(handle->set, vma) : -ENODATA;
	mutex_unlock(&handle->map_lock);
	return err;
}

static __poll_t device_poll(struct file *file, struct poll_table_struct *table)
{
	struct handle *handle = file->private_data;
	__poll_t ready = 0;
	struct set *set;

	poll_wait(file, &handle->wait, table);
	mutex_lock(&handle->map_lock);
	set = handle->set;
	if (set && rings_poll(set))
		ready |= EPOLLIN | EPOLLRDNORM;
	if (set && !READ_ONCE(set->nr_attached))
		ready |= EPOLLHUP;
	mutex_unlock(&handle->map_lock);
	return ready;
}

static const struct file_operations device_operations = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = device_mmap,
	.poll = device_poll,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "perfctr",
	.fops = &device_operations,
	.mode = 0660,
};

int device_init(void)
{
	int err = misc_register(&device);

	if (!err)
		hotplug_follow_sleep(device.this_device);
	return err;
}

void device_exit(void)
{
	misc_deregister(&device);
}
