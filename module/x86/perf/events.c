// SPDX-License-Identifier: GPL-2.0
/* Counting through perf: its kernel counters, and our events in its terms. */
#include <linux/cred.h>
#include <linux/perf_event.h>
#include <linux/sched/task.h>

#include "x86/family/family.h"

#define PERF_TEST_SPINS 1000

/* perf asks the calling task for CAP_PERFMON even here, and our own checks have been made. */
struct perf_event *pmu_create_perf_event(struct perf_event_attr *attr, int cpu,
					 struct task_struct *task, pmu_overflow_fn *handler,
					 void *context)
{
	const struct cred *kernel = get_task_cred(&init_task);
	const struct cred *caller = override_creds(kernel);
	struct perf_event *event;

	attr->size = sizeof(*attr);
	event = perf_event_create_kernel_counter(attr, cpu, task, handler, context);
	revert_creds(caller);
	put_cred(kernel);
	return event;
}

/* Each core type of a hybrid is a PMU of its own to perf, which gives a CPU's events the right one. */
static int perf_type_of(unsigned int core_type)
{
	static int known[PERFCTR_MAX_CORE_TYPES];
	struct perf_event_attr attr = { .type = PERF_TYPE_HARDWARE, .disabled = true };
	unsigned int cpu;

	if (!pmu_may_be_hybrid)
		return PERF_TYPE_RAW;
	for_each_online_cpu(cpu) {
		struct perf_event *event;

		if (READ_ONCE(known[core_type]) || pmu_core_type_of(cpu) != core_type)
			continue;
		event = pmu_create_perf_event(&attr, cpu, NULL, NULL, NULL);
		if (IS_ERR(event))
			continue;
		WRITE_ONCE(known[core_type], event->pmu->type);
		perf_event_release_kernel(event);
	}
	return READ_ONCE(known[core_type]) ?: -ENODEV;
}

int pmu_describe_to_perf(const struct perfctr_event *event, unsigned int core_type,
			 struct perf_event_attr *attr)
{
	bool precise = event->period && event->flags & PERFCTR_EVENT_PRECISE;
	int type = perf_type_of(core_type);
	struct hw_event hw;

	if (type < 0 || events_resolve(&pmu.core[core_type].pmu, event->type,
				       &event->code[event->cores ? core_type : 0], precise, &hw))
		return -ENODEV;
	attr->type = type;
	attr->config = hw.select;
	attr->config1 = hw.extra_regs ? hw.extra : 0;
	if (hw.flags & HW_PEBS)
		attr->precise_ip = pmu.pebs_format > 1 ? 2 : 1;
	return hw.flags;
}

/* perf drives only some of Centaur's and Zhaoxin's architectural PMUs. */
static enum perfctr_reason why_perf_has_no_pmu(void)
{
	bool is_centaur = boot_cpu_data.x86_vendor == X86_VENDOR_CENTAUR ||
			  boot_cpu_data.x86_vendor == X86_VENDOR_ZHAOXIN;

	return is_centaur && !pmu.absent ? PERFCTR_NO_PERF_DRIVER : PERFCTR_NO_PMU;
}

enum perfctr_reason pmu_test_perf(void)
{
	static bool passed;
	struct perf_event_attr attr = { .type = PERF_TYPE_HARDWARE,
					.config = PERF_COUNT_HW_INSTRUCTIONS };
	u64 count, enabled, running;
	struct perf_event *event;

	if (READ_ONCE(passed))
		return PERFCTR_OK;

	/* On NetBurst, perf may put two events on one counter, and nothing tells of it. */
	if (pmu.reservation == RESERVE_NOTHING || pmu.kind == PMU_NETBURST)
		return PERFCTR_NO_PERF_DRIVER;
	if (pmu.kind == PMU_ZHAOXIN)
		attr.config = PERF_COUNT_HW_CPU_CYCLES;
	event = pmu_create_perf_event(&attr, raw_smp_processor_id(), NULL, NULL, NULL);
	if (IS_ERR(event))
		return PTR_ERR(event) == -ENOENT ? why_perf_has_no_pmu() : PERFCTR_OK;
	for (int i = 0; i < PERF_TEST_SPINS; i++)
		barrier();
	count = perf_event_read_value(event, &enabled, &running);
	perf_event_release_kernel(event);
	WRITE_ONCE(passed, count);
	return count || !running ? PERFCTR_OK : PERFCTR_DEAD_PMU;
}
