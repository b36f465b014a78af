// SPDX-License-Identifier: GPL-2.0
#include "core/lock.h"
#include "shared/counting.h"
#include "shared/mode.h"
#include "shared/watchdog.h"

/* After perf has turned out to have other users, the watchdog is left alone for this long. */
#define BUSY_MEMORY (3 * HZ)

enum lease_policy lease_policy;

/* sets_lock */
static unsigned int nr_shared;
static u64 perf_busy_until; /* in jiffies */

/* An attempt that fails late has held the PMU for a while, as a lease does. */
static bool try_lease(struct perfctr_refusal *refusal)
{
	if (pmu_lease_get(refusal))
		return true;
	if (refusal->reason != PERFCTR_PMU_BUSY)
		watchdog_restore_soon();
	return false;
}

static bool get_lease(struct perfctr_refusal *refusal)
{
	enum lease_policy policy = READ_ONCE(lease_policy);

	if (nr_shared || (policy == LEASE_NEVER && !pmu_lease_is_held())) {
		refusal->reason = policy == LEASE_NEVER ? PERFCTR_LEASE_FORBIDDEN :
							  PERFCTR_MODE_TAKEN;
		return false;
	}
	if (try_lease(refusal))
		return true;
	if (refusal->reason != PERFCTR_PMU_BUSY || policy != LEASE_PAUSE ||
	    time_before64(get_jiffies_64(), perf_busy_until))
		return false;
	if (watchdog_pause()) {
		if (try_lease(refusal))
			return true;
		perf_busy_until = get_jiffies_64() + BUSY_MEMORY;
	}
	watchdog_restore_now();
	return false;
}

static void put_lease(void)
{
	pmu_lease_put();
	if (!pmu_lease_is_held())
		watchdog_restore_soon();
}

/* The other reasons say that the PMU is of no use to anybody. */
static bool leaves_shared_mode(enum perfctr_reason reason)
{
	return reason == PERFCTR_PMU_BUSY || reason == PERFCTR_LEASE_FORBIDDEN ||
	       reason == PERFCTR_MODE_TAKEN || reason == PERFCTR_CPU_STARVED ||
	       reason == PERFCTR_NO_HOOK;
}

static bool choose_mode(struct set *set, struct perfctr_refusal *refusal)
{
	bool needs_perf = set->precise & set->hardware && pmu_precision_needs_perf();

	if (needs_perf && set->flags & PERFCTR_SET_DIRECT) {
		refusal->reason = PERFCTR_NO_PEBS;
		return false;
	}
	if (needs_perf || set->flags & PERFCTR_SET_SHARED) {
		if (pmu_lease_is_held()) {
			refusal->reason = PERFCTR_MODE_TAKEN;
			return false;
		}
	} else if (get_lease(refusal)) {
		return true;
	} else if (set->flags & PERFCTR_SET_DIRECT || !leaves_shared_mode(refusal->reason)) {
		return false;
	}
	*refusal = (struct perfctr_refusal){ pmu_test_perf(), -1 };
	if (refusal->reason)
		return false;
	nr_shared++;
	set->shared = &shared_operations;
	return true;
}

bool mode_get(struct set *set, struct perfctr_refusal *refusal)
{
	assert_sets_locked();
	if (!set->hardware || set->has_mode)
		return true;
	set->has_mode = choose_mode(set, refusal);
	if (!set->has_mode)
		refusal->event = __ffs64(set->precise & set->hardware ?: set->hardware);
	return set->has_mode;
}

void mode_put(struct set *set)
{
	assert_sets_locked();
	if (set->has_mode && set->shared)
		nr_shared--;
	else if (set->has_mode)
		put_lease();
	set->has_mode = false;
}

void mode_describe(struct perfctr_info *info)
{
	struct perfctr_refusal *lease = &info->lease;

	assert_sets_locked();
	if (get_lease(lease)) {
		put_lease();
	} else if (leaves_shared_mode(lease->reason)) {
		*lease = (struct perfctr_refusal){ pmu_test_perf(), -1, lease->reason };
		if (!lease->reason)
			info->features |= PERFCTR_HAS_SHARED;
	}
}
