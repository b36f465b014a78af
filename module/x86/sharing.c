// SPDX-License-Identifier: GPL-2.0
/*
 * Each context keeps its own base for a counter that several use. When one comes or goes, all of
 * them are stopped and loaded again, so they agree on the counter's value and a newcomer sees
 * nothing of what was counted before. A kernel-mode event misses that work of ours, and no other.
 */
#include "output/overflow.h"
#include "x86/cpu.h"
#include "x86/sharing.h"

#define for_each_sharer(context, pc) \
	for ((context) = (pc)->sharers; (context); (context) = (context)->next_sharer)

static void stop_sharers(struct pmu_cpu *pc)
{
	struct pmu_context *context;

	for_each_sharer(context, pc) {
		static_call(family_stop)(pc, context);
		WRITE_ONCE(pc->active, pc->active & ~context->plan->slots);
	}
	for_each_sharer(context, pc)
		pmu_save(pc, context, context->plan);
}

static void start_sharers(struct pmu_cpu *pc)
{
	struct pmu_context *context;

	for_each_sharer(context, pc) {
		pmu_forget(context);
		static_call(family_load)(pc, context);
		for (unsigned int i = 0; i < context->plan->nr; i++)
			sample_reloaded(context, context->plan->counter[i].event);
	}
	barrier(); /* the NMI handler may use the owners once the slots are active */
	for_each_sharer(context, pc)
		static_call(family_start)(pc, context);
}

void sharing_start(struct pmu_cpu *pc, struct pmu_context *context)
{
	stop_sharers(pc);
	context->next_sharer = pc->sharers;
	pc->sharers = context;
	start_sharers(pc);
}

void sharing_stop(struct pmu_cpu *pc, struct pmu_context *context)
{
	struct pmu_context **link = &pc->sharers;

	stop_sharers(pc);
	while (*link != context)
		link = &(*link)->next_sharer;
	*link = context->next_sharer;
	start_sharers(pc);
}

void sharing_rebase(struct pmu_cpu *pc, const struct pmu_context *owner, unsigned int slot,
		    u64 shift)
{
	struct pmu_context *context;

	for_each_sharer(context, pc) {
		for (unsigned int i = 0; context != owner && i < context->plan->nr; i++) {
			const struct plan_counter *counter = &context->plan->counter[i];

			if (counter->slot != slot)
				continue;
			context->count[counter->event].base += shift;
			sample_reloaded(context, counter->event);
		}
	}
}
