// SPDX-License-Identifier: GPL-2.0
/*
 * A worker writes the sysctl, since that waits for an ordinary worker on every CPU, and a busy
 * SCHED_FIFO task can hold those up for ever.
 */
#include <linux/file.h>
#include <linux/workqueue.h>

#include "core/lock.h"
#include "core/procfs.h"
#include "shared/watchdog.h"
#include "x86/pmu.h"

#define SETTING "sys/kernel/nmi_watchdog"
#define MASTER_SWITCH "sys/kernel/watchdog"
#define PAUSE_TIMEOUT HZ
#define RESTORE_DELAY (3 * HZ)

static struct workqueue_struct *queue; /* ordered */
static bool paused;		       /* the worker's: the setting is 0 because of us */
static int had_lease;		       /* since the last restore */
static bool pause_worked;
static bool timed_out; /* sets_lock: the last wait for a pause did */
static DECLARE_COMPLETION(pause_done);
static unsigned long restore_at; /* written under sets_lock */

static bool setting_is_on(const char *path)
{
	struct file *file = procfs_open(path, O_RDONLY);
	char value = 0;

	if (IS_ERR(file))
		return false;
	kernel_read(file, &value, 1, &(loff_t){ 0 });
	fput(file);
	return value == '1';
}

/* A read stores what it shows, so while the master switch is off it would lose the setting. */
static bool watchdog_is_on(void)
{
	return (paused || setting_is_on(MASTER_SWITCH)) && setting_is_on(SETTING);
}

static bool switch_watchdog(bool on)
{
	struct file *file = procfs_open(SETTING, O_WRONLY);
	bool written;

	if (IS_ERR(file))
		return false;
	written = kernel_write(file, on ? "1" : "0", 1, &(loff_t){ 0 }) == 1;
	fput(file);
	return written;
}

static void pause_it(struct work_struct *work)
{
	bool worked = watchdog_is_on() && switch_watchdog(false);

	if (worked)
		pr_notice("perfctr: NMI watchdog paused\n");
	paused |= worked;
	WRITE_ONCE(pause_worked, worked);
	complete(&pause_done);
}

static DECLARE_WORK(pausing, pause_it);

/* Switched on during a lease, the watchdog reads 1 but has no counter until it is restarted. */
static void put_back(void)
{
	bool stalled = xchg(&had_lease, false) && watchdog_is_on() && switch_watchdog(false);

	if ((paused || stalled) && switch_watchdog(true))
		pr_notice("perfctr: NMI watchdog restored\n");
	paused = false;
}

/* A lease that is taken after this look has the watchdog restarted when it ends. */
static void restore_if_due(struct work_struct *work)
{
	long left = READ_ONCE(restore_at) - jiffies;

	if (left > 0)
		queue_delayed_work(queue, to_delayed_work(work), left);
	else if (!pmu_lease_is_held())
		put_back();
}

static DECLARE_DELAYED_WORK(restoring, restore_if_due);

bool watchdog_pause(void)
{
	assert_sets_locked();

	/* Everyone waits for our lock, so a worker that is still stuck isn't waited for again. */
	if (timed_out && !completion_done(&pause_done))
		return false;
	WRITE_ONCE(restore_at, jiffies + RESTORE_DELAY);
	reinit_completion(&pause_done);
	queue_work(queue, &pausing);
	timed_out = !wait_for_completion_timeout(&pause_done, PAUSE_TIMEOUT);
	return !timed_out && READ_ONCE(pause_worked);
}

void watchdog_restore_soon(void)
{
	assert_sets_locked();
	WRITE_ONCE(had_lease, true);
	WRITE_ONCE(restore_at, jiffies + RESTORE_DELAY);
	queue_delayed_work(queue, &restoring, RESTORE_DELAY);
}

void watchdog_restore_now(void)
{
	assert_sets_locked();
	WRITE_ONCE(restore_at, jiffies);
	mod_delayed_work(queue, &restoring, 0);
}

int watchdog_init(void)
{
	queue = alloc_ordered_workqueue("perfctr-watchdog", 0);
	return queue ? 0 : -ENOMEM;
}

void watchdog_exit(void)
{
	cancel_delayed_work_sync(&restoring);
	WRITE_ONCE(restore_at, jiffies);
	queue_delayed_work(queue, &restoring, 0);
	destroy_workqueue(queue);
}
