// SPDX-License-Identifier: GPL-2.0
/* The PMU's ties to the rest of the CPU: creation, reset, siblings, the TSC and the APIC. */
#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/main-loop.h"
#include "cpu.h"
#include "hw/i386/apic_internal.h"
#include "pmu.h"

#define FIRST_EXTENDED_LVT 0x50

static const struct pmu_core *core_of(const struct pmu_model *model, int cpu_index)
{
	if (model->low_power_core && cpu_index % 4 == 3)
		return model->low_power_core;
	return model->odd_core && cpu_index % 2 ? model->odd_core : model->core;
}

static void join_sibling(struct pmu *pmu)
{
	pmu->thread = 1;
	pmu->sibling = X86_CPU(qemu_get_cpu(env_cpu(pmu->env)->cpu_index - 1))->env.tally.pmu;
	pmu->sibling->sibling = pmu;
	pmu->regs = pmu->sibling->regs;
}

bool pmu_realize(X86CPU *cpu, Error **errp)
{
	const char *name = cpu->pmu_model ?: "none";
	const struct pmu_model *model = pmu_models;
	struct pmu *pmu;

	while (model->name && strcmp(model->name, name))
		model++;
	if (!model->name) {
		error_setg(errp, "unknown pmu-model '%s'", name);
		return false;
	}
	if (model->family == PMU_NETBURST && cpu->thread_id > 1) {
		error_setg(errp, "a core of pmu-model '%s' has two threads at most", name);
		return false;
	}

	pmu = g_new0(struct pmu, 1);
	pmu->env = &cpu->env;
	pmu->model = model;
	pmu->core = core_of(model, CPU(cpu)->cpu_index);
	pmu->cache = pmu_cache_new();
	if (model->family == PMU_NETBURST && cpu->thread_id == 1)
		join_sibling(pmu);
	else
		pmu->regs = g_new0(struct pmu_registers, 1);
	cpu->env.tally.pmu = pmu;
	if (model->trace)
		cpu->env.cpuid_min_level = MAX(cpu->env.cpuid_min_level, TRACE_LEAF);
	return true;
}

/* Power-on and resume from suspend come here. INIT does not, as on hardware. */
void pmu_reset(CPUX86State *env)
{
	struct pmu *pmu = env->tally.pmu;

	/* The general counters start enabled, for software that predates the global control. */
	*pmu->regs = (struct pmu_registers){ .global_ctrl = pmu->core->general };
	for (int i = 0; i < EXTENDED_LVTS; i++)
		pmu->regs->extended_lvt[i] = APIC_LVT_MASKED;
	pmu->insn_kinds = 0;
	pmu_replan(pmu);
}

uint64_t *pmu_extra(struct pmu *pmu, enum pmu_extra which)
{
	CPUState *cs = env_cpu(pmu->env);

	if (pmu->model->siblings_share_offcore && which <= PMU_OFFCORE_1) {
		CPUState *first = qemu_get_cpu(QEMU_ALIGN_DOWN(cs->cpu_index, cs->nr_threads));

		pmu = X86_CPU(first)->env.tally.pmu;
	}
	return &pmu->regs->extra[which];
}

/*
 * Under -icount QEMU aborts if the clock is read, or an interrupt raised, by an instruction that
 * does no I/O. Doing so only makes the clock run ahead to the end of the block.
 */
static uint32_t allow_io(CPUState *cs)
{
	uint32_t allowed = cs->can_do_io;

	cs->can_do_io = 1;
	return allowed;
}

uint64_t pmu_tsc(struct pmu *pmu)
{
	CPUState *cs = env_cpu(pmu->env);
	uint32_t allowed = allow_io(cs);
	uint64_t tsc = cpu_get_tsc(pmu->env) + pmu->env->tsc_offset;

	cs->can_do_io = allowed;
	return tsc;
}

/* An interrupt whose entry is masked is lost. Only NMI delivery is modelled. */
static void deliver(struct pmu *pmu, uint32_t *lvt, bool masks)
{
	bool locked = qemu_mutex_iothread_locked();
	CPUState *cs = env_cpu(pmu->env);
	uint32_t allowed;

	if ((*lvt & APIC_LVT_MASKED) || extract32(*lvt, 8, 3) != APIC_DM_NMI)
		return;

	if (!locked)
		qemu_mutex_lock_iothread();
	if (masks)
		*lvt |= APIC_LVT_MASKED;
	allowed = allow_io(cs);
	cpu_interrupt(cs, CPU_INTERRUPT_NMI);
	cs->can_do_io = allowed;
	if (!locked)
		qemu_mutex_unlock_iothread();
}

bool pmu_can_interrupt(const struct pmu *pmu)
{
	enum pmu_family family = pmu->model->family;

	return family != PMU_P5 && family != PMU_WINCHIP && family != PMU_C3 &&
	       (pmu->env->features[FEAT_1_EDX] & CPUID_APIC);
}

void pmu_interrupt(struct pmu *pmu)
{
	if (!pmu_can_interrupt(pmu))
		return;
	deliver(pmu, &APIC_COMMON(env_archcpu(pmu->env)->apic_state)->lvt[APIC_LVT_PERFORM],
		pmu->model->family == PMU_INTEL || pmu->model->masks_lvt);
}

/* The APIC's register of this number, if it is one of AMD's extended LVT entries. */
uint32_t *pmu_extended_lvt(X86CPU *cpu, int apic_register)
{
	unsigned int offset = apic_register - FIRST_EXTENDED_LVT;
	struct pmu *pmu = cpu->env.tally.pmu;

	return offset < EXTENDED_LVTS && pmu->model->ibs ? &pmu->regs->extended_lvt[offset] : NULL;
}

void pmu_extended_interrupt(struct pmu *pmu, int offset)
{
	deliver(pmu, &pmu->regs->extended_lvt[offset], false);
}

void pmu_lvt_written(X86CPU *cpu)
{
	struct pmu *pmu = cpu->env.tally.pmu;

	if (pmu->model->level_interrupt && pmu_status_interrupts(pmu))
		pmu_interrupt(pmu);
}
