/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_CPUS_H
#define PERFCTR_CPUS_H

/* Fills in set->cpus from the caller's mask. */
int cpus_parse(struct set *set, const struct perfctr_config *config,
	       struct perfctr_refusal *refusal);
int cpus_prepare(struct set *set);
void cpus_free(struct set *set);

/* Under sets_lock. */
int cpus_attach(struct set *set, struct perfctr_refusal *refusal);
void cpus_detach(struct set *set);

/* Runs `fn` for each unit of a CPU set, on all the online CPUs at once. */
void cpus_call(struct set *set, unit_fn *fn, void *arg);

int hotplug_init(void);
void hotplug_exit(void);

/* Stops the counters around system sleep, while tasks are frozen. */
void hotplug_follow_sleep(struct device *device);

#endif
