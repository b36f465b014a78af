// SPDX-License-Identifier: GPL-2.0
/*
 * The ioctls. A thread that starts, stops or reads a set that counts only itself takes no lock:
 * with interrupts off it owns the unit, and anyone else would have to interrupt it.
 */
#include <linux/cpu.h>

#include "api/config.h"
#include "api/control.h"
#include "api/ioctl.h"
#include "api/read.h"
#include "api/rings.h"
#include "api/state.h"
#include "api/user.h"
#include "core/globals.h"
#include "core/lock.h"
#include "core/values.h"
#include "count/unit.h"
#include "output/signals.h"
#include "shared/mode.h"
#include "target/cgroups.h"

/* The caller's own unit, or NULL. Interrupts being off keeps a unit that is being freed readable. */
static __always_inline struct unit *own_unit(struct handle *handle)
{
	struct unit *unit = smp_load_acquire(&handle->own); /* pairs with end_change() */

	lockdep_assert_irqs_disabled();
	return likely(unit && READ_ONCE(unit->task) == current) ? unit : NULL;
}

static __always_inline int put_snapshot(struct perfctr_snapshot __user *to,
					struct perfctr_stamp stamp, const u64 *values)
{
	u64 __user *out = to->value; /* an index would bring UBSAN's call into the access window */

	if (!user_write_access_begin(to, sizeof(stamp) + stamp.nr_events * sizeof(*values)))
		return -EFAULT;
	unsafe_put_user(stamp.epoch | (u64)stamp.nr_events << 32 | (u64)stamp.marks << 48,
			(u64 __user *)&to->stamp, fault);
	for (unsigned int event = 0; event < stamp.nr_events; event++)
		unsafe_put_user(values[event], out++, fault);
	user_write_access_end();
	return 0;
fault:
	user_write_access_end();
	return -EFAULT;
}

/* False if the values need marks, or RDPMC should be turned on first. */
static __always_inline bool read_own(struct unit *unit, struct perfctr_stamp *stamp, u64 *values)
{
	struct local_cpu *cpu = this_local_cpu();

	if (unlikely(unit->wants_rdpmc))
		return false;
	if (likely(unit_is_all_in_counters(unit))) {
		pmu_peek(cpu->pmu, &unit->hw, values);
	} else {
		unit_sync(cpu, unit);
		if (unit->marks || unit->set->multiplexed)
			return false;
		unit_peek(cpu, unit, values);
	}
	*stamp = (struct perfctr_stamp){ unit->epoch, unit->set->nr_events };
	return true;
}

static noinline int read_locked(struct handle *handle, struct perfctr_stamp *stamp, u64 *values)
{
	int err = mutex_lock_killable(&handle->lock);

	if (err)
		return err;
	if (handle->set)
		state_offer_rdpmc(handle);
	err = handle->set ? read_snapshot(handle->set, stamp, values) : -ENODATA;
	mutex_unlock(&handle->lock);
	return err;
}

static noinline long do_read(struct handle *handle, void __user *arg)
{
	u64 values[PERFCTR_MAX_EVENTS] __uninitialized;
	struct perfctr_stamp stamp;
	struct unit *unit;
	bool done;

	local_irq_disable();
	unit = own_unit(handle);
	done = unit && read_own(unit, &stamp, values);
	local_irq_enable();
	if (unlikely(!done)) {
		int err = read_locked(handle, &stamp, values);

		if (err)
			return err;
	}
	return put_snapshot(arg, stamp, values);
}

static int do_info(unsigned long arg)
{
	struct perfctr_info info;
	int err = user_read_struct(&info, sizeof(info), PERFCTR_INFO_SIZE_V1, arg);

	if (err)
		return err;
	if (info.flags & ~PERFCTR_INFO_PROBE)
		return -EINVAL;
	info = (struct perfctr_info){
		.size = info.size,
		.flags = info.flags,
		.abi_version = PERFCTR_ABI_VERSION,
		.features = perfmon_capable() ? PERFCTR_HAS_PRIVILEGE : 0,
		.version = PERFCTR_VERSION,
		.cpus_online = num_online_cpus(),
		.cpus_available = num_present_cpus(),
		.cpu_ids = nr_cpu_ids,
		.max_sample_rate = READ_ONCE(max_sample_rate),
		.max_tasks = READ_ONCE(max_tasks),
		.lease.event = -1,
	};
	if (info.flags & PERFCTR_INFO_PROBE && pmu_lease_is_possible(&info.lease)) {
		if (sets_lock_killable())
			return -EINTR;
		mode_describe(&info);
		sets_unlock();
	}
	pmu_get_info(&info);
	return user_write_struct(arg, info.size, &info, sizeof(info));
}

static int do_configure(struct handle *handle, unsigned long arg)
{
	struct perfctr_config config;
	int err = user_read_struct(&config, sizeof(config), PERFCTR_CONFIG_SIZE_V1, arg);

	if (err)
		return err;
	err = config_apply(handle, &config);
	return user_write_struct(arg, config.size, &config, sizeof(config)) ?: err;
}

static int do_read_rows(struct set *set, unsigned long arg)
{
	struct perfctr_rows rows;
	int err = user_read_struct(&rows, sizeof(rows), PERFCTR_ROWS_SIZE_V1, arg);

	if (err)
		return err;
	err = read_rows(set, &rows);
	if (err && err != -ENOSPC)
		return err;
	return user_write_struct(arg, rows.size, &rows, sizeof(rows)) ?: err;
}

static int do_set_period(struct set *set, unsigned long arg)
{
	struct perfctr_period period;

	return user_read_struct(&period, sizeof(period), PERFCTR_PERIOD_SIZE_V1, arg) ?:
		       set_change_period(set, period.event, period.period);
}

static int do_make_rings(struct set *set, unsigned long arg)
{
	struct perfctr_rings rings;
	int err = user_read_struct(&rings, sizeof(rings), PERFCTR_RINGS_SIZE_V1, arg);

	if (err)
		return err;
	mutex_lock(&set->handle->map_lock);
	err = rings_make(set, rings.pages);
	mutex_unlock(&set->handle->map_lock);
	return err;
}

static int ioctl_on_set(struct set *set, unsigned int command, unsigned long arg)
{
	switch (command) {
	case PERFCTR_START:
		if (set->detached)
			return -ENODATA;
		fallthrough;
	case PERFCTR_STOP:
		set_start(set, command == PERFCTR_START);
		return 0;
	case PERFCTR_DETACH:
		set_detach(set);
		if (wq_has_sleeper(&set->handle->wait))
			wake_up_all(&set->handle->wait);
		return 0;
	case PERFCTR_COUNTS_CALLER:
		return set_counts_caller(set);
	case PERFCTR_IS_SHARED:
		return !!set->shared;
	case PERFCTR_ADD_CGROUP:
		return cgroups_add(set, arg);
	case PERFCTR_REMOVE_CGROUP:
		return cgroups_remove(set, arg);
	case PERFCTR_MAKE_RINGS:
		return do_make_rings(set, arg);
	case PERFCTR_RESET:
		set_reset(set);
		return 0;
	case PERFCTR_READ_ROWS:
		return do_read_rows(set, arg);
	case PERFCTR_SET_PERIOD:
		return do_set_period(set, arg);
	default:
		signal_rearm(set);
		return 0;
	}
}

static noinline long locked_ioctl(struct handle *handle, unsigned int command, unsigned long arg)
{
	int err;

	switch (command) {
	case PERFCTR_INFO:
		return do_info(arg);
	case PERFCTR_CONFIGURE:
	case PERFCTR_START:
	case PERFCTR_STOP:
	case PERFCTR_RESET:
	case PERFCTR_READ_ROWS:
	case PERFCTR_SET_PERIOD:
	case PERFCTR_REARM:
	case PERFCTR_MAKE_RINGS:
	case PERFCTR_DETACH:
	case PERFCTR_COUNTS_CALLER:
	case PERFCTR_IS_SHARED:
	case PERFCTR_ADD_CGROUP:
	case PERFCTR_REMOVE_CGROUP:
		break;
	default:
		return -ENOTTY;
	}
	if (mutex_lock_killable(&handle->lock))
		return -EINTR;
	if (command == PERFCTR_CONFIGURE)
		err = do_configure(handle, arg);
	else
		err = handle->set ? ioctl_on_set(handle->set, command, arg) : -ENODATA;
	mutex_unlock(&handle->lock);
	return err;
}

static __always_inline long start_or_stop(struct handle *handle, unit_fn *fn, unsigned int command)
{
	struct unit *unit;

	local_irq_disable();
	unit = own_unit(handle);
	if (likely(unit))
		fn(this_local_cpu(), unit, NULL);
	local_irq_enable();
	return likely(unit) ? 0 : locked_ioctl(handle, command, 0);
}

/* Out of line, so that device_ioctl() saves no registers on the way to a read. */
static noinline long do_start(struct handle *handle)
{
	return start_or_stop(handle, unit_start, PERFCTR_START);
}

static noinline long do_stop(struct handle *handle)
{
	return start_or_stop(handle, unit_stop, PERFCTR_STOP);
}

long device_ioctl(struct file *file, unsigned int command, unsigned long arg)
{
	struct handle *handle = file->private_data;

	if (command == PERFCTR_READ)
		return do_read(handle, (void __user *)arg);
	if (command == PERFCTR_START)
		return do_start(handle);
	if (command == PERFCTR_STOP)
		return do_stop(handle);
	return locked_ioctl(handle, command, arg);
}
