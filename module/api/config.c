// SPDX-License-Identifier: GPL-2.0
/* Making a set, and putting it in the place of the file's old one. */
#include <linux/slab.h>

#include "api/config.h"
#include "api/control.h"
#include "api/request.h"
#include "api/rings.h"
#include "api/state.h"
#include "api/user.h"
#include "core/lock.h"
#include "count/shortcuts.h"
#include "shared/events.h"
#include "shared/ibs.h"
#include "shared/mode.h"
#include "target/access.h"
#include "target/grants.h"
#include "target/hooks.h"
#include "target/mappings.h"
#include "target/placement.h"
#include "target/spares.h"

/* An attach is tried again when it catches its target in the midst of creating threads. */
#define MAX_ATTEMPTS 100

static int refuse(struct perfctr_refusal *refusal, enum perfctr_reason reason)
{
	refusal->reason = reason;
	return request_errno(reason);
}

static struct perfctr_event *copy_events(const struct perfctr_config *config)
{
	struct perfctr_event *events;
	int err = user_check_size(config->event_size, PERFCTR_EVENT_SIZE_V1);

	if (err)
		return ERR_PTR(err);
	if (config->event_size == sizeof(*events))
		return memdup_user(u64_to_user_ptr(config->events),
				   config->nr_events * sizeof(*events));

	events = kmalloc_array(config->nr_events, sizeof(*events), GFP_KERNEL);
	if (!events)
		return ERR_PTR(-ENOMEM);
	for (unsigned int i = 0; i < config->nr_events && !err; i++)
		err = copy_struct_from_user(&events[i], sizeof(*events),
					    u64_to_user_ptr(config->events) +
						    i * config->event_size,
					    config->event_size);
	if (!err)
		return events;
	kfree(events);
	return ERR_PTR(err);
}

/* Fails with -ENOBUFS if the plans need more room. */
static int place_and_attach(struct attachment *at, const struct perfctr_event *events,
			    struct plans *room)
{
	struct set *set = at->set;
	unsigned int hooks;
	int err;

	if (!mode_get(set, at->refusal))
		return -EBUSY;
	err = placement_plan(at, events, room)					 ?:
		      refuse(at->refusal, request_check_plans(set, at->refusal)) ?:
		      ibs_get(set, at->refusal);
	if (err)
		return err;

	shortcuts_choose_for_set(set);
	hooks = hooks_needed(set);
	err = hooks_get(hooks);
	if (err)
		return err == -ENOMEM ? err : refuse(at->refusal, PERFCTR_NO_HOOK);
	set->hooks = hooks;
	if (!grants_protect(set, at->refusal))
		return -EBUSY;

	err = set->target->attach(at);
	if (!err)
		placement_add(set);
	return err;
}

/* All memory that is charged to the caller is allocated before sets_lock is taken. */
static int install_set(struct attachment *at, const struct perfctr_event *events)
{
	struct set *set = at->set;
	struct plans *room = NULL;
	int err = rings_prepare(set) ?: mappings_prepare(set) ?: spares_prepare(set);

	if (err)
		return err;
	if (set->hardware && !pmu_lease_is_possible(at->refusal)) {
		at->refusal->event = __ffs64(set->hardware);
		return -EBUSY;
	}
	do {
		if (set->hardware && !pmu_make_room(&room, hweight64(set->hardware)))
			return -ENOMEM;
		err = sets_lock_killable();
		if (err)
			break;
		err = place_and_attach(at, events, room);
		sets_unlock();
	} while (err == -ENOBUFS);
	if (!set->plans)
		pmu_free_plans(room);
	return err ?: set->shared ? shared_open(set, events, at->refusal) : 0;
}

/* A step fails with an errno. If it also gave a reason, the errno of that reason is returned. */
static int build_set(struct set *set, struct perfctr_config *config,
		     const struct perfctr_event *events)
{
	struct attachment at = { set, config, &config->refusal };
	int err = refuse(at.refusal, request_describe(set, config, events, at.refusal));

	if (!err)
		err = access_check(set, at.refusal) ? set->target->prepare(&at) : -EACCES;
	if (!err) {
		err = install_set(&at, events);
		if (set->target->finish)
			set->target->finish(&at);
	}
	return err ? request_errno(at.refusal->reason) ?: err : 0;
}

static struct set *create_set(struct handle *handle, struct perfctr_config *config)
{
	struct perfctr_event *events = copy_events(config);
	struct set *set = NULL;
	int err = -EAGAIN;

	if (IS_ERR(events))
		return ERR_CAST(events);
	for (unsigned int attempt = 0; err == -EAGAIN && attempt < MAX_ATTEMPTS; attempt++) {
		if (attempt)
			schedule_timeout_killable(1);
		set = set_alloc(handle, config->nr_events);
		err = set ? build_set(set, config, events) : -ENOMEM;
		if (err && set)
			set_destroy(set);
	}
	kfree(events);
	return err ? ERR_PTR(err) : set;
}

static struct set *create_successor(struct handle *handle, struct perfctr_config *config)
{
	struct set *old = handle->set, *set;

	if (old)
		shared_keep_counters(old, false);
	set = create_set(handle, config);
	if (old && IS_ERR(set))
		shared_keep_counters(old, true);
	return set;
}

/* Keeps mmap and the unlocked ioctls away. False if the old set has a ring. */
static bool begin_change(struct handle *handle)
{
	bool has_ring;

	WRITE_ONCE(handle->own, NULL);
	mutex_lock(&handle->map_lock);
	handle->configuring = true;
	has_ring = handle->set && rings_exist(handle->set);
	mutex_unlock(&handle->map_lock);
	return !has_ring;
}

static void end_change(struct handle *handle)
{
	struct set *set = handle->set;

	mutex_lock(&handle->map_lock);
	handle->configuring = false;
	state_connect(handle);
	mutex_unlock(&handle->map_lock);
	if (set && !(set->flags & PERFCTR_SET_START_ON_EXEC))
		smp_store_release(&handle->own, set->lone); /* pairs with own_unit() */
}

static void replace_set(struct handle *handle, struct set *set)
{
	struct set *old = handle->set;

	mutex_lock(&handle->map_lock);
	handle->set = set;
	mutex_unlock(&handle->map_lock);
	if (old)
		set_destroy(old);
}

int config_apply(struct handle *handle, struct perfctr_config *config)
{
	struct set *old = handle->set, *set;
	bool was_armed = false;
	int err;

	lockdep_assert_held(&handle->lock);
	config->refusal = (struct perfctr_refusal){ .event = -1 };
	config->nr_rings = 0;
	err = refuse(&config->refusal, request_check(config));
	if (err)
		return err;

	if (!begin_change(handle)) {
		end_change(handle);
		return refuse(&config->refusal, PERFCTR_SET_IN_USE);
	}
	if (old && !set_freeze(old, &was_armed))
		set = ERR_PTR(refuse(&config->refusal, PERFCTR_SET_IN_USE));
	else
		set = create_successor(handle, config);

	if (!IS_ERR(set)) {
		config->nr_rings = set->nr_rings;
		replace_set(handle, set);
	} else if (old) {
		set_thaw(old, was_armed);
	}
	end_change(handle);
	return PTR_ERR_OR_ZERO(set);
}
