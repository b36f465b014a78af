// SPDX-License-Identifier: GPL-2.0
#include "api/state.h"
#include "core/target.h"
#include "output/page.h"
#include "target/grants.h"
#include "target/thread.h"

void state_offer_rdpmc(struct handle *handle)
{
	struct unit *unit = handle->set->lone;
	struct grant *grant = &handle->grant;
	bool first;

	lockdep_assert_held(&handle->lock);
	if (!unit || READ_ONCE(unit->task) != current || !READ_ONCE(unit->wants_rdpmc))
		return;

	/* While the first process lives it may be in mid-read, so a second one gets the ioctl. */
	if (grant->mm && !atomic_read(&grant->mm->mm_users))
		grant_take_back(grant);
	first = !grant->mm;
	if (first)
		grant_give(grant);
	if (grant->mm == current->mm && !pmu_rdpmc_has_spread(current->mm, first))
		return;

	local_irq_disable();
	unit->wants_rdpmc = false;
	unit->rdpmc_granted = grant->mm == current->mm;
	page_publish(this_local_cpu(), unit);
	local_irq_enable();
}

/* The mapping may be the first after an exec, so an earlier grant proves nothing. */
static void connect_unit(struct local_cpu *cpu, struct unit *unit, void *state)
{
	if (!unit->task)
		return;
	unit->rdpmc_granted = false;
	WRITE_ONCE(unit->wants_rdpmc,
		   unit->set->plans && unit->set->page_can_follow && pmu_allows_rdpmc());
	WRITE_ONCE(unit->state, state);
	page_write(cpu, unit);
}

void state_connect(struct handle *handle)
{
	struct set *set = handle->set;

	lockdep_assert_held(&handle->map_lock);
	if (handle->state && set && set->lone && set->target->is_caller)
		thread_call(set->lone, connect_unit, handle->state);
}

/* Maps the page again after MADV_DONTNEED. */
static vm_fault_t state_fault(struct vm_fault *fault)
{
	fault->page = fault->vma->vm_private_data;
	get_page(fault->page);
	return 0;
}

static const struct vm_operations_struct state_operations = { .fault = state_fault };

int state_mmap(struct handle *handle, struct vm_area_struct *vma)
{
	int err;

	lockdep_assert_held(&handle->map_lock);
	if (vma_pages(vma) != 1)
		return -EINVAL;
	if (vma->vm_flags & VM_WRITE)
		return -EPERM;
	if (!handle->state)
		handle->state = (void *)get_zeroed_page(GFP_MAPPABLE_ACCOUNT);
	if (!handle->state)
		return -ENOMEM;

	vm_flags_mod(vma, 0, VM_MAYWRITE);
	vma->vm_private_data = virt_to_page(handle->state);
	err = vm_insert_page(vma, vma->vm_start, vma->vm_private_data);
	if (err)
		return err;
	vma->vm_ops = &state_operations;
	if (!handle->configuring)
		state_connect(handle);
	return 0;
}
