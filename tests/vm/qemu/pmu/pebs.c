// SPDX-License-Identifier: GPL-2.0
/* PEBS. An overflow arms the counter; its next event writes a record and reloads it. */
#include "qemu/osdep.h"
#include "cpu.h"
#include "pmu.h"

/* From offset 0x20 of the DS area; the fields before it are BTS's. */
#define DS_PEBS_OFFSET 0x20
struct ds_pebs {
	uint64_t base, index, maximum, threshold;
	uint64_t reset[]; /* the general counters, then the fixed ones */
};

struct record {
	uint64_t words[64];
	size_t length;
};

/* The event that a record is about. */
struct sample {
	uint64_t counters;
	uint64_t next_ip;
	uint64_t address, source, latency;
	bool adaptive;
};

static void put(struct record *record, uint64_t word)
{
	record->words[record->length++] = word;
}

static void put_registers(struct record *record, CPUX86State *env, uint64_t ip, bool adaptive)
{
	static const int legacy_order[] = {
		R_EAX, R_EBX, R_ECX, R_EDX, R_ESI, R_EDI, R_EBP, R_ESP
	};

	put(record, cpu_compute_eflags(env));
	put(record, ip);
	for (int i = 0; i < CPU_NB_REGS; i++)
		put(record, env->regs[adaptive || i >= R_R8 ? i : legacy_order[i]]);
}

static void fill_legacy(struct record *record, struct pmu *pmu, const struct sample *sample)
{
	int format = pmu->model->pebs_format;

	put_registers(record, pmu->env, sample->next_ip, false);
	/* Before format 3 this is the global status, which may name other counters, or none. */
	put(record, format < 3 ? pmu->regs->status : sample->counters);
	put(record, sample->address);
	put(record, sample->source);
	put(record, sample->latency);
	if (format >= 2) {
		put(record, pmu->insn_ip);
		put(record, 0); /* TSX */
	}
	if (format >= 3)
		put(record, pmu_tsc(pmu));
}

static void fill_adaptive(struct record *record, struct pmu *pmu, const struct sample *sample)
{
	uint64_t groups = sample->adaptive ? pmu->regs->pebs_groups : 0;

	put(record, groups);
	put(record, pmu->insn_ip);
	put(record, sample->counters);
	put(record, pmu_tsc(pmu));
	if (groups & PEBS_GROUP_MEMORY) {
		put(record, sample->address);
		put(record, sample->source);
		/* The cache's latency, and the whole instruction's. */
		put(record, sample->latency << 32 | (sample->latency + 1));
		put(record, 0); /* TSX */
	}
	if (groups & PEBS_GROUP_REGISTERS)
		put_registers(record, pmu->env, sample->next_ip, true);
	for (int i = 0; (groups & PEBS_GROUP_XMM) && i < CPU_NB_REGS; i++) {
		put(record, pmu->env->xmm_regs[i].ZMM_Q(0));
		put(record, pmu->env->xmm_regs[i].ZMM_Q(1));
	}
	record->words[0] |= record->length * sizeof(uint64_t) << 48;
}

/* Through the current CR3, so that under KPTI user mode reaches only what is mapped for it. */
static bool copy(struct pmu *pmu, uint64_t address, void *data, size_t size, bool write)
{
	return !cpu_memory_rw_debug(env_cpu(pmu->env), address, data, size, write);
}

/* Format 5 makes room for 32 general counters instead of 8. */
static uint64_t reload_value(struct pmu *pmu, int counter)
{
	int slot = counter < PMU_FIXED || pmu->model->pebs_format >= 5 ? counter :
									 8 + counter - PMU_FIXED;
	uint64_t value = 0;

	copy(pmu, pmu->regs->ds_area + DS_PEBS_OFFSET + offsetof(struct ds_pebs, reset[slot]),
	     &value, sizeof(value), false);
	return value & pmu_counter_max(pmu);
}

/* A record that finds no room or no mapping is lost, and its counters are not reloaded. */
static void assist(struct pmu *pmu, const struct sample *sample)
{
	uint64_t ds_address = pmu->regs->ds_area + DS_PEBS_OFFSET;
	struct record record = {};
	bool interrupt = false;
	struct ds_pebs ds;
	size_t size;

	if (pmu_adaptive(pmu))
		fill_adaptive(&record, pmu, sample);
	else
		fill_legacy(&record, pmu, sample);
	size = record.length * sizeof(uint64_t);

	pmu->regs->pebs_armed &= ~sample->counters;
	if (!copy(pmu, ds_address, &ds, sizeof(ds), false) || ds.index + size > ds.maximum ||
	    !copy(pmu, ds.index, record.words, size, true))
		return;
	ds.index += size;
	copy(pmu, ds_address + offsetof(struct ds_pebs, index), &ds.index, sizeof(ds.index), true);

	pmu->regs->status &= ~sample->counters;
	for_each_counter(i, sample->counters) {
		pmu->regs->counter[i] = reload_value(pmu, i);
		interrupt |= pmu->plan[i].interrupt;
	}
	if (ds.index >= ds.threshold) {
		pmu->regs->status |= GLOBAL_PEBS_BUFFER;
		interrupt = true;
	}
	if (interrupt)
		pmu_interrupt(pmu);
}

static bool auxiliary_event_runs(const struct pmu *pmu)
{
	for_each_counter(i, pmu->running | pmu->precise) {
		if (pmu->plan[i].encoding == LOAD_AUXILIARY_EVENT)
			return true;
	}
	return false;
}

/* Only the latency events fill in everything. Others give an address, from format 2 on. */
static void describe_access(struct sample *sample, const struct pmu *pmu,
			    const struct pmu_plan *plan, unsigned int kinds,
			    const struct pmu_access *access)
{
	const struct pmu_sources *sources = pmu->core->sources;

	if (plan->min_latency || plan->encoding == pmu->core->store_sample) {
		sample->address = access->address;
		sample->latency = access->latency;
		sample->source = sources->level[access->level] |
				 (access->tlb_miss ? sources->tlb_miss : 0) |
				 (kinds & PMU_LOCKED ? sources->locked : 0);
		if (plan->min_latency && pmu->core->needs_auxiliary_event &&
		    !auxiliary_event_runs(pmu))
			sample->source = 0;
	} else if (pmu->model->pebs_format >= 2 && !sample->address) {
		sample->address = access->address;
		sample->source = plan->kinds == BIT(PMU_STORE) && access->level == PMU_L1;
	}
}

void pmu_pebs_retire(struct pmu *pmu, unsigned int kinds, const struct pmu_access access[PMU_KINDS],
		     uint64_t next_ip)
{
	struct sample sample = { .next_ip = next_ip };

	for_each_counter(i, pmu->precise) {
		const struct pmu_plan *plan = &pmu->plan[i];
		int kind = ctz32(plan->kinds & kinds);

		if (!(plan->kinds & kinds) || !(plan->contexts & BIT(pmu->insn_context)) ||
		    (plan->min_latency && access[PMU_LOAD].latency < plan->min_latency))
			continue;
		if (pmu->regs->pebs_armed & BIT(i)) {
			sample.counters |= BIT(i);
			sample.adaptive |= plan->adaptive;
			if (BIT(kind) & PMU_MEMORY)
				describe_access(&sample, pmu, plan, kinds, &access[kind]);
		}
		if (pmu_advance(pmu, i, 1))
			pmu->regs->pebs_armed |= BIT(i);
	}
	if (sample.counters)
		assist(pmu, &sample);
}

/*
 * After a write, and before the plans follow it. A counter that counts the kernel may have had its
 * event just before the global control stopped it. Only clearing PEBS_ENABLE waits for that record.
 */
void pmu_follow_late_records(struct pmu *pmu)
{
	struct pmu_registers *regs = pmu->regs;
	struct sample sample = { .next_ip = pmu->env->eip };

	if (!pmu->model->late_records)
		return;
	for_each_counter(i, pmu->precise)
		regs->pebs_late |= pmu->plan[i].contexts & BIT(0) ? BIT(i) : 0;
	regs->pebs_late &= regs->pebs_armed & ~regs->global_ctrl;
	sample.counters = regs->pebs_late & ~regs->pebs_enable;
	if (sample.counters)
		assist(pmu, &sample);
}
