// SPDX-License-Identifier: GPL-2.0
/*
 * AMD's instruction-based sampling, which is its way to precise and memory samples. It tags one op
 * after so many cycles or ops, whatever the op or the mode. perf's ibs_op PMU drives it, also
 * during a lease.
 */
#include <linux/perf_event.h>

#include "x86/cpu.h"
#include "x86/perf/ibs.h"
#include "x86/perf/sysfs.h"

#define EVENT_CYCLES 0x76
#define EVENT_OPS 0xc1
#define LEAST_THRESHOLD 3 /* of a load's latency; every load is slower */

static int ibs_type = -ENODEV;

bool pmu_tags_for_precision(void)
{
	return !pmu.absent && (boot_cpu_data.x86_vendor == X86_VENDOR_AMD ||
			       boot_cpu_data.x86_vendor == X86_VENDOR_HYGON);
}

void ibs_detect(void)
{
	if (pmu_tags_for_precision() && !pmu.polled && boot_cpu_has(X86_FEATURE_IBS))
		ibs_type = perf_type_by_name("ibs_op");
}

bool ibs_is_present(void)
{
	return ibs_type >= 0;
}

static enum perfctr_reason choose_memory_tag(const struct perfctr_code *code, u8 *tag,
					     u16 *least_latency)
{
	bool loads = code->config == PERFCTR_MEM_LOADS;

	if (code->config > PERFCTR_MEM_STORES)
		return PERFCTR_BAD_EVENT;
	if (loads ? code->extra < LEAST_THRESHOLD || code->extra > U16_MAX : code->extra)
		return PERFCTR_RESERVED_BITS;
	*tag = loads ? PMU_TAG_LOADS : PMU_TAG_STORES;
	*least_latency = code->extra > LEAST_THRESHOLD ? code->extra : 0;
	return PERF_DECODES_IBS ? PERFCTR_OK : PERFCTR_NOT_PRECISE;
}

enum perfctr_reason pmu_choose_tag(const struct perfctr_event *event, u8 *tag, u16 *least_latency)
{
	const struct perfctr_code *code = &event->code[PERFCTR_CORE_MAIN];
	enum perfctr_reason reason;
	struct hw_event hw;

	if (!ibs_is_present())
		return PERFCTR_NO_IBS;
	if (event->cores && !(event->cores & BIT(PERFCTR_CORE_MAIN)))
		return PERFCTR_UNSUPPORTED_EVENT;
	if (event->type == PERFCTR_TYPE_MEMORY)
		return choose_memory_tag(code, tag, least_latency);
	reason = events_resolve(&pmu.core[PERFCTR_CORE_MAIN].pmu, event->type, code, false, &hw);
	if (reason)
		return reason;
	*tag = hw.select == EVENT_CYCLES ? PMU_TAG_CYCLES : PMU_TAG_OPS;
	return hw.select == EVENT_CYCLES || hw.select == EVENT_OPS ? PERFCTR_OK :
								     PERFCTR_NOT_PRECISE;
}

struct perf_event *pmu_create_tagger(unsigned int cpu, pmu_overflow_fn *handler)
{
	struct perf_event_attr attr = {
		.type = ibs_type,
		.disabled = true,
		.sample_period = PMU_IDLE_TAG_PERIOD,
		.sample_type = PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC,
	};

	return pmu_create_perf_event(&attr, cpu, NULL, handler, NULL);
}

/* A CPU that can't count ops tags by cycles, and the samples still tell where its ops are. */
void pmu_aim_tagger(struct perf_event *tagger, enum pmu_tag tag)
{
	bool by_ops = tag != PMU_TAG_CYCLES && get_ibs_caps() & IBS_CAPS_OPCNT;

	tagger->hw.config = (tagger->hw.config & ~IBS_OP_CNT_CTL) | (by_ops ? IBS_OP_CNT_CTL : 0);
}

bool pmu_tagger_is_stalled(void)
{
	return native_rdmsrq(MSR_AMD64_IBSOPCTL) & IBS_OP_VAL;
}
