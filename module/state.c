// SPDX-License-Identifier: GPL-2.0
/* The state page, from which a thread reads its own counters with RDPMC. */
#include "state.h"
#include "thread.h"

/* Software events other than the TSC move without the page's knowing. */
static bool page_can_follow(const struct unit *unit)
{
	const struct set *set = unit->set;
	u64 all = GENMASK_ULL(set->nr_events - 1, 0);

	return (set->hardware | set->sources[SOURCE_TSC]) == all && !unit->marks &&
	       !set->multiplexed;
}

static enum perfctr_mode fill_page(struct local_cpu *cpu, struct unit *unit)
{
	struct perfctr_state_counter *out = unit->state->counter;
	const struct plan *plan = unit->hw.plan;
	const struct set *set = unit->set;
	bool in_counters = plan && (unit->live || (cpu && unit_resumes_in_place(cpu, unit)));
	unsigned int event;

	/* A reader may migrate between loading an index and using it. */
	unit->shows_counters = in_counters && unit->rdpmc_on && unit->rdpmc_granted &&
			       plan->on_any_core;
	if (unit->marks || set->multiplexed || (unit->live && !page_can_follow(unit)))
		return PERFCTR_MODE_IOCTL;

	/* Each step of a debugger may rewrite the page, so the reader's loop would never end. */
	if (unlikely(test_tsk_thread_flag(unit->task, TIF_SINGLESTEP)))
		return PERFCTR_MODE_IOCTL;

	/* A simple unit that the CPU holds starts and stops without coming here. */
	if (in_counters && !unit->shows_counters)
		return PERFCTR_MODE_IOCTL;

	if (unit->shows_counters) {
		unit->has_shown_counters = true;
		for (unsigned int i = 0; i < plan->nr; i++) {
			event = plan->counter[i].event;
			WRITE_ONCE(out[event].base, READ_ONCE(unit->hw.count[event].base));
			WRITE_ONCE(out[event].index, plan->counter[i].rdpmc);
			WRITE_ONCE(out[event].rdpmc, plan->counter[i].rdpmc);
		}
		if (plan->nr == set->nr_events)
			return PERFCTR_MODE_RDPMC;
	}
	for (event = 0; event < set->nr_events; event++) {
		bool ticking = unit->live && set->sources[SOURCE_TSC] & BIT_ULL(event);

		if (unit->shows_counters && plan->events & BIT_ULL(event))
			continue;
		WRITE_ONCE(out[event].base,
			   unit_stored(unit, event) - (ticking ? unit->tsc_since : 0));
		WRITE_ONCE(out[event].index, ticking ? PERFCTR_INDEX_TSC : PERFCTR_INDEX_NONE);
	}
	return PERFCTR_MODE_MIXED;
}

static void finish_page(struct unit *unit, enum perfctr_mode mode)
{
	struct perfctr_state *state = unit->state;

	WRITE_ONCE(state->mode, mode);
	WRITE_ONCE(state->nr_rdpmc, mode == PERFCTR_MODE_RDPMC ? unit->set->nr_events : 0);
	WRITE_ONCE(state->sequence, state->sequence + 1);
}

/* The reader is interrupted or off its CPU, so the order of the stores doesn't matter. */
void page_write(struct local_cpu *cpu, struct unit *unit)
{
	unsigned int reloads;

	/*
	 * A unit that resumes in place leaves the page as it is. That is only right if the page
	 * was written on the CPU whose registers hold the unit.
	 */
	if (!cpu || !pmu_holds(cpu->pmu, &unit->hw))
		pmu_forget(&unit->hw);

	unit->state->stamp = (struct perfctr_stamp){ unit->epoch, unit->set->nr_events };
	if (!cpu) {
		finish_page(unit, fill_page(NULL, unit));
		return;
	}
	unit->rdpmc_on = pmu_rdpmc_is_on();
	do {
		reloads = READ_ONCE(cpu->pmu->reloads);
		finish_page(unit, fill_page(cpu, unit));
	} while (unlikely(reloads != READ_ONCE(cpu->pmu->reloads)));
}

void sample_reloaded(struct pmu_context *context, unsigned int event)
{
	struct unit *unit = container_of(context, struct unit, hw);
	struct perfctr_state *state = READ_ONCE(unit->state);

	if (!state)
		return;
	WRITE_ONCE(state->counter[event].base, context->count[event].base);
	WRITE_ONCE(state->sequence, state->sequence + 1);
}

void page_withdraw(struct unit *unit)
{
	if (!unit->state)
		return;
	finish_page(unit, PERFCTR_MODE_IOCTL);
	WRITE_ONCE(unit->state, NULL);
}

void state_offer_rdpmc(struct handle *handle)
{
	struct unit *unit = handle->set->lone;
	struct grant *grant = &handle->grant;
	bool first;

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

void units_hide_stopped(struct local_cpu *cpu)
{
	struct unit *unit;

	pmu_wipe_stopped(cpu->pmu);
	for_each_unit_here(unit, cpu)
		page_check(cpu, unit);
}

/* The mapping may be the first after an exec, so an earlier grant proves nothing. */
static void connect_unit(struct local_cpu *cpu, struct unit *unit, void *state)
{
	if (!unit->task)
		return;
	unit->rdpmc_granted = false;
	WRITE_ONCE(unit->wants_rdpmc, unit->set->plans && page_can_follow(unit));
	WRITE_ONCE(unit->state, state);
	page_write(cpu, unit);
}

void state_connect(struct handle *handle)
{
	struct set *set = handle->set;

	if (handle->state && set && set->lone && set->target == PERFCTR_TARGET_SELF)
		thread_call(set->lone, connect_unit, handle->state);
}

/* After MADV_DONTNEED. */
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
