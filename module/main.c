// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "api/device.h"
#include "core/globals.h"
#include "core/lock.h"
#include "core/procfs.h"
#include "count/throttle.h"
#include "output/record.h"
#include "shared/ibs.h"
#include "shared/mode.h"
#include "shared/roots.h"
#include "shared/watchdog.h"
#include "target/enlist.h"
#include "target/grants.h"
#include "target/hooks.h"
#include "target/hotplug.h"
#include "target/notsc.h"
#include "target/svm.h"
#include "target/thread.h"

#define MAX_PARAMETER 1000000

static int store_limit(const char *text, const struct kernel_param *parameter)
{
	unsigned int value;
	int err = kstrtouint(text, 0, &value);

	if (err)
		return err;
	if (!value || value > MAX_PARAMETER)
		return -ERANGE;
	WRITE_ONCE(*(unsigned int *)parameter->arg, value);
	return 0;
}

static int store_rate(const char *text, const struct kernel_param *parameter)
{
	int err = store_limit(text, parameter);

	if (!err)
		throttles_end();
	return err;
}

static const struct kernel_param_ops rate_operations = { .set = store_rate, .get = param_get_uint };
static const struct kernel_param_ops limit_operations = { .set = store_limit,
							  .get = param_get_uint };

module_param_cb(max_sample_rate, &rate_operations, &max_sample_rate, 0644);
MODULE_PARM_DESC(max_sample_rate, "Hardware samples per CPU and second (1 to 1000000)");

module_param_cb(max_tasks, &limit_operations, &max_tasks, 0644);
MODULE_PARM_DESC(max_tasks, "Live tasks in one counter set (1 to 1000000)");

static const char *const policy_names[] = {
	[LEASE_PAUSE] = "pause",
	[LEASE_IDLE] = "idle",
	[LEASE_NEVER] = "never",
};

static int store_policy(const char *text, const struct kernel_param *parameter)
{
	char word[16];

	if (strscpy(word, text, sizeof(word)) < 0)
		return -EINVAL;
	for (unsigned int policy = 0; policy < ARRAY_SIZE(policy_names); policy++) {
		if (!strcasecmp(strim(word), policy_names[policy])) {
			WRITE_ONCE(lease_policy, policy);
			return 0;
		}
	}
	return -EINVAL;
}

static int show_policy(char *text, const struct kernel_param *parameter)
{
	return sprintf(text, "%s\n", policy_names[READ_ONCE(lease_policy)]);
}

static const struct kernel_param_ops policy_operations = { .set = store_policy,
							   .get = show_policy };

module_param_cb(lease, &policy_operations, NULL, 0644);
MODULE_PARM_DESC(lease, "When to take the PMU: pause (the NMI watchdog), idle or never");

static int __init perfctr_init(void)
{
	int err = records_init();

	if (err)
		return err;
	err = sets_lock_init();
	if (err)
		goto no_lock;
	err = procfs_init();
	if (err)
		goto no_procfs;
	err = watchdog_init();
	if (err)
		goto no_watchdog;
	err = pmu_init();
	if (err)
		goto no_pmu;
	err = ibs_init();
	if (err)
		goto no_ibs;
	err = hotplug_init();
	if (err)
		goto no_cpus;
	err = roots_init();
	if (err)
		goto no_roots;
	err = hooks_init();
	if (err)
		goto no_hooks;
	threads_init();
	svm_init();
	notsc_init();
	err = device_init();
	if (!err)
		return 0;

	notsc_exit();
	svm_exit();
	threads_exit();
	hooks_exit();
no_hooks:
	roots_exit();
no_roots:
	hotplug_exit();
no_cpus:
	ibs_exit();
no_ibs:
	pmu_exit();
no_pmu:
	watchdog_exit();
no_watchdog:
	procfs_exit();
no_procfs:
	sets_lock_exit();
no_lock:
	records_exit();
	return err;
}

/* The threads go before the exit probe does, which until then removes those that die. */
static void __exit perfctr_exit(void)
{
	device_exit();
	grants_exit();
	notsc_exit();
	svm_exit();
	threads_exit();
	enlist_exit();
	hooks_exit();
	roots_exit();
	hotplug_exit();
	ibs_exit();
	pmu_exit();
	watchdog_exit();
	procfs_exit();
	sets_lock_exit();
	records_exit();
	rcu_barrier();
}

module_init(perfctr_init);
module_exit(perfctr_exit);

MODULE_DESCRIPTION("x86 performance counters, exact and cheap");
MODULE_LICENSE("GPL");
MODULE_VERSION(PERFCTR_VERSION);
