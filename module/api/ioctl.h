/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_API_IOCTL_H
#define PERFCTR_API_IOCTL_H

struct file;

long device_ioctl(struct file *file, unsigned int command, unsigned long arg);

#endif
