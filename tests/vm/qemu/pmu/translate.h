/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The code that the translator adds for the PMU; part of QEMU's translate.c.
 *
 * An instruction is tallied before it runs, and taken back by pmu_unwind() if it faults or is
 * restarted. Whether it loads or stores is read off the ops that QEMU emitted for it, so the tally
 * is emitted last and then moved to the front.
 */
#include "pmu/pmu.h"

static TCGv_i64 pmu_tallies[PMU_CONTEXTS][PMU_KINDS];

static bool disas_insn(DisasContext *s, CPUState *cpu);
static inline uint8_t x86_ldub_code(CPUX86State *env, DisasContext *s);

static void pmu_translate_init(void)
{
	for (int context = 0; context < PMU_CONTEXTS; context++) {
		for (int kind = 0; kind < PMU_KINDS; kind++) {
			intptr_t offset = offsetof(CPUX86State, tally.count[context][kind]);

			pmu_tallies[context][kind] = tcg_global_mem_new_i64(cpu_env, offset, "pmu");
		}
	}
}

static void pmu_gen_deadline_check(DisasContext *s)
{
	int context = pmu_context(s->flags);
	TCGv_i64 deadline = tcg_temp_new_i64();
	TCGLabel *early = gen_new_label();

	tcg_gen_ld_i64(deadline, cpu_env, offsetof(CPUX86State, tally.deadline[context]));
	tcg_gen_brcond_i64(TCG_COND_LTU, pmu_tallies[context][PMU_INSN], deadline, early);
	tcg_temp_free_i64(deadline);
	gen_helper_pmu_due(cpu_env);
	gen_set_label(early);
}

static uint8_t pmu_peek_modrm(DisasContext *s, CPUX86State *env)
{
	uint8_t modrm = x86_ldub_code(env, s);

	s->pc--;
	return modrm;
}

/* What the ops do not show: branches, and memory that a helper accesses atomically. */
static void pmu_note_opcode(DisasContext *s, CPUX86State *env, int opcode)
{
	int group;

	switch (opcode) {
	case 0x70 ... 0x7f: /* jcc */
	case 0x180 ... 0x18f:
	case 0xe0 ... 0xe3: /* loop, jcxz */
	case 0xe8 ... 0xeb: /* call, jmp */
	case 0x9a:
	case 0xc2 ... 0xc3: /* ret */
	case 0xca ... 0xcb:
		s->pmu_kinds |= BIT(PMU_BRANCH);
		break;
	case 0xff:
		group = pmu_peek_modrm(s, env) >> 3 & 7;
		if (group >= 2 && group <= 5) /* indirect call, jmp */
			s->pmu_kinds |= BIT(PMU_BRANCH);
		break;
	case 0x86 ... 0x87: /* xchg */
		if (pmu_peek_modrm(s, env) < 0xc0)
			s->pmu_kinds |= PMU_MEMORY | PMU_LOCKED;
		break;
	}
	if (s->prefix & PREFIX_LOCK)
		s->pmu_kinds |= PMU_MEMORY | PMU_LOCKED;
}

static void pmu_gen_tally(DisasContext *s, unsigned int kinds, int step)
{
	TCGv_i64 *tallies = pmu_tallies[pmu_context(s->flags)];

	for (int kind = 0; kind < PMU_KINDS; kind++) {
		if (kinds & BIT(kind))
			tcg_gen_addi_i64(tallies[kind], tallies[kind], step);
	}
	if (s->flags & HF_STEP_MASK)
		gen_helper_pmu_step(cpu_env, cpu_eip, tcg_constant_i32(kinds));
}

/* A rep jumps back to itself after each element, and is one instruction all the same. */
static void pmu_gen_repeat(DisasContext *s)
{
	pmu_gen_tally(s, BIT(PMU_INSN) | PMU_AMEND, -1);
	s->pmu_kinds |= PMU_REPEATS;
}

/* Move the ops that follow @end to just after @place. */
static void pmu_move_ops(TCGOp *end, TCGOp *place)
{
	while (end != place && tcg_last_op() != end) {
		TCGOp *op = tcg_last_op();

		QTAILQ_REMOVE(&tcg_ctx->ops, op, link);
		QTAILQ_INSERT_AFTER(&tcg_ctx->ops, place, op, link);
	}
}

/* The kinds of access that @op makes, and the temporary that holds the address. */
static unsigned int pmu_op_access(DisasContext *s, TCGOp *op, TCGArg *address)
{
	*address = op->args[1];
	switch (op->opc) {
	case INDEX_op_qemu_ld_i32:
	case INDEX_op_qemu_ld_i64:
		return BIT(PMU_LOAD);
	case INDEX_op_qemu_st8_i32:
	case INDEX_op_qemu_st_i32:
	case INDEX_op_qemu_st_i64:
		return BIT(PMU_STORE);
	case INDEX_op_call:
		/* The atomic helpers take env and then the address. */
		if (!(s->pmu_kinds & PMU_LOCKED) || TCGOP_CALLI(op) < 2)
			return 0;
		*address = op->args[TCGOP_CALLO(op) + 1];
		return *address == tcgv_i64_arg(s->A0) ? PMU_MEMORY : 0;
	default:
		return 0;
	}
}

/* Add the accesses that follow @start to the instruction's kinds, and return the last one. */
static TCGOp *pmu_find_accesses(DisasContext *s, TCGOp *start)
{
	TCGOp *last = start;

	for (TCGOp *op = start; op; op = QTAILQ_NEXT(op, link)) {
		TCGOp *end = tcg_last_op();
		TCGArg address;
		unsigned int kinds = pmu_op_access(s, op, &address);

		if (!kinds)
			continue;
		s->pmu_kinds |= kinds;
		last = op;
		for (int kind = PMU_LOAD; kind <= PMU_STORE; kind++) {
			if ((s->flags & HF_STEP_MASK) && (kinds & BIT(kind)))
				tcg_gen_st_i64(temp_tcgv_i64(arg_temp(address)), cpu_env,
					       offsetof(CPUX86State, tally.address[kind]));
		}
		pmu_move_ops(end, QTAILQ_PREV(op, link));
	}
	return last;
}

static bool pmu_disas_insn(DisasContext *s, CPUState *cpu)
{
	TCGOp *unwind_data = QTAILQ_NEXT(s->prev_insn_end, link), *start, *last_access, *end;
	target_ulong pc_save = s->pc_save;
	bool cc_op_dirty = s->cc_op_dirty;
	CCOp cc_op = s->cc_op;

	if (s->flags & HF_STEP_MASK) {
		/* A record holds the flags and the instruction pointer. */
		gen_update_cc_op(s);
		gen_update_eip_cur(s);
	}
	start = tcg_last_op();
	s->pmu_kinds = BIT(PMU_INSN);
	if (!disas_insn(s, cpu)) {
		/* The instruction was left to the next block, and its ops are gone. */
		s->pc_save = pc_save;
		s->cc_op_dirty = cc_op_dirty;
		return false;
	}

	/* gen_exception() clears the kinds: such an instruction never retires. */
	last_access = s->pmu_kinds ? pmu_find_accesses(s, start) : start;
	if (s->pmu_kinds & PMU_REPEATS) {
		/* Each element is an access, and there may be none. */
		end = tcg_last_op();
		pmu_gen_tally(s, (s->pmu_kinds & PMU_MEMORY) | PMU_AMEND, 1);
		pmu_move_ops(end, last_access);
		s->pmu_kinds = BIT(PMU_INSN);
	}
	end = tcg_last_op();
	pmu_gen_tally(s, s->pmu_kinds, 1);
	pmu_move_ops(end, start);
	tcg_set_insn_start_param(unwind_data, 1, cc_op | s->pmu_kinds << PMU_UNWIND_SHIFT);
	return true;
}
