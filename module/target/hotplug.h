/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_TARGET_HOTPLUG_H
#define PERFCTR_TARGET_HOTPLUG_H

struct device;

int hotplug_init(void);
void hotplug_exit(void);

/* Has the device stop the counters around system sleep, while tasks are frozen. */
void hotplug_follow_sleep(struct device *device);

#endif
