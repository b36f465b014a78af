// SPDX-License-Identifier: GPL-2.0
/*
 * When a CPU comes online, perf forgets the size of its adaptive PEBS records but remembers their
 * format. If the next event wants that format again, perf takes halves of records for samples. A
 * moment with an event of another format makes it work the size out anew.
 */
#include <linux/cpu.h>
#include <linux/perf_event.h>

#include "x86/cpu.h"
#include "x86/perf/record_size.h"

static DEFINE_PER_CPU(bool, may_be_wrong);
static bool needed; /* some set has used PEBS through perf */

static void correct_size(unsigned int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.sample_period = S32_MAX,
		.precise_ip = 1, /* which adds the registers to the format */
		.wakeup_events =
			1, /* else perf patches code, which would wait for the hotplug to end */
		.exclude_kernel = true,
	};
	struct perf_event *event;

	if (!READ_ONCE(per_cpu(may_be_wrong, cpu)))
		return;
	event = pmu_create_perf_event(&attr, cpu, NULL, NULL, NULL);
	if (IS_ERR(event))
		return;
	WRITE_ONCE(per_cpu(may_be_wrong, cpu), READ_ONCE(event->state) != PERF_EVENT_STATE_ACTIVE);
	perf_event_release_kernel(event);
}

void pmu_prepare_perf_for_pebs(void)
{
	unsigned int cpu;

	cpus_read_lock();
	WRITE_ONCE(needed, true);
	for_each_online_cpu(cpu)
		correct_size(cpu);
	cpus_read_unlock();
}

void record_size_cpu_online(void)
{
	this_cpu_write(may_be_wrong, pmu.pebs_format >= 4);
	if (READ_ONCE(needed) && !lease_is_held())
		correct_size(smp_processor_id());
}
