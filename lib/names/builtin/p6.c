// SPDX-License-Identifier: LGPL-2.1-or-later
/* The events of the Pentium Pro, II, III and M. */
#include "lists.h"

#define CHOICE MASK_ALONE
#define USUAL (MASK_ALONE | MASK_DEFAULT)

/* clang-format off */
#define STATES                                                        \
	MASK("I", 0x1, MASK_DEFAULT, "Invalid lines, which are misses"), \
	MASK("S", 0x2, MASK_DEFAULT, "Shared lines"),                 \
	MASK("E", 0x4, MASK_DEFAULT, "Exclusive lines"),              \
	MASK("M", 0x8, MASK_DEFAULT, "Modified lines")
/* clang-format on */

static const struct builtin_mask states[] = { STATES, {} };

static const struct builtin_mask agents[] = {
	MASK("SELF", 0x00, USUAL, "This CPU's"),
	MASK("ANY", 0x20, CHOICE, "Those of every agent on the bus"),
	{},
};

const struct builtin_event pfc_names_p6[] = {
	EVENT("LD_BLOCKS", 0x03, "Loads that an earlier store holds up"),
	EVENT("SB_DRAINS", 0x04, "Cycles spent emptying the store buffer"),
	EVENT("MISALIGN_MEM_REF", 0x05, "Loads and stores that are not aligned"),
	EVENT("SEGMENT_REG_LOADS", 0x06, "Loads of a segment register"),
	EVENT("FP_COMP_OPS_EXE", 0x10, "Floating-point computations that execute"),
	EVENT("FP_ASSIST", 0x11, "Floating-point cases that need microcode"),
	EVENT("MUL", 0x12, "Multiplications, integer or floating-point"),
	EVENT("DIV", 0x13, "Divisions, integer or floating-point"),
	EVENT("CYCLES_DIV_BUSY", 0x14, "Cycles in which the divider is at work"),
	EVENT("L2_ADS", 0x21, "Addresses sent to the L2"),
	EVENT("L2_DBUS_BUSY", 0x22, "Cycles in which the L2's data bus is in use"),
	EVENT("L2_DBUS_BUSY_RD", 0x23, "Cycles in which the L2 sends data to the core"),
	EVENT("L2_M_LINES_INM", 0x25, "Lines that enter the L2 to be modified"),
	EVENT_WITH("L2_IFETCH", 0x28, states, "Fetches of instructions from the L2"),
	EVENT_WITH("L2_ST", 0x2a, states, "Stores that reach the L2"),
	EVENT_WITH("L2_RQSTS", 0x2e, states, "Requests of any kind to the L2"),
	EVENT("DATA_MEM_REFS", 0x43, "Loads and stores"),
	EVENT("DCU_LINES_IN", 0x45, "Lines that enter the L1 data cache"),
	EVENT("DCU_M_LINES_IN", 0x46, "Lines that enter the L1 data cache to be modified"),
	EVENT("DCU_M_LINES_OUT", 0x47, "Modified lines that leave the L1 data cache"),
	EVENT("DCU_MISS_OUTSTANDING", 0x48, "Pending misses of the L1 data cache, in each cycle"),
	EVENT("BUS_REQ_OUTSTANDING", 0x60, "Pending bus requests, in each cycle"),
	EVENT("BUS_BNR_DRV", 0x61, "Bus cycles in which this CPU blocks the next request"),
	EVENT_WITH("BUS_DRDY_CLOCKS", 0x62, agents, "Bus cycles that carry data"),
	EVENT_WITH("BUS_LOCK_CLOCKS", 0x63, agents, "Bus cycles under a lock"),
	EVENT("BUS_DATA_RCV", 0x64, "Bus cycles that bring this CPU data"),
	EVENT("BUS_DATA_RECV", 0x64, "The same as BUS_DATA_RCV"),
	EVENT_WITH("BUS_TRAN_BRD", 0x65, agents, "Burst reads on the bus"),
	EVENT_WITH("BUS_TRANS_BRD", 0x65, agents, "The same as BUS_TRAN_BRD"),
	EVENT_WITH("BUS_TRAN_RFO", 0x66, agents, "Reads for ownership on the bus"),
	EVENT_WITH("BUS_TRANS_RFO", 0x66, agents, "The same as BUS_TRAN_RFO"),
	EVENT_WITH("BUS_TRANS_WB", 0x67, agents, "Write-backs on the bus"),
	EVENT_WITH("BUS_TRAN_IFETCH", 0x68, agents, "Fetches of instructions on the bus"),
	EVENT_WITH("BUS_TRAN_INVAL", 0x69, agents, "Invalidations on the bus"),
	EVENT_WITH("BUS_TRAN_PWR", 0x6a, agents, "Writes of less than a line on the bus"),
	EVENT_WITH("BUS_TRANS_P", 0x6b, agents, "Transfers of less than a line on the bus"),
	EVENT_WITH("BUS_TRANS_IO", 0x6c, agents, "Transfers for I/O ports on the bus"),
	EVENT_WITH("BUS_TRAN_DEF", 0x6d, agents, "Bus transactions whose answer is deferred"),
	EVENT_WITH("BUS_TRAN_BURST", 0x6e, agents, "Transfers of a whole line on the bus"),
	EVENT_WITH("BUS_TRAN_MEM", 0x6f, agents, "Bus transactions for memory"),
	EVENT_WITH("BUS_TRAN_ANY", 0x70, agents, "Bus transactions of any kind"),
	EVENT("CPU_CLK_UNHALTED", 0x79, "Cycles outside a halt"),
	EVENT("BUS_HIT_DRV", 0x7a, "Bus cycles in which this CPU signals a snoop hit"),
	EVENT("BUS_HITM_DRV", 0x7b, "Bus cycles in which this CPU signals a modified line"),
	EVENT("BUS_SNOOP_STALL", 0x7e, "Cycles in which a snoop holds the bus up"),
	EVENT("IFU_IFETCH", 0x80, "Fetches of instructions"),
	EVENT("IFU_IFETCH_MISS", 0x81, "Fetches that miss the L1 instruction cache"),
	EVENT("ITLB_MISS", 0x85, "Misses of the instruction TLB"),
	EVENT("IFU_MEM_STALL", 0x86, "Cycles in which fetching stands still"),
	EVENT("ILD_STALL", 0x87, "Cycles lost finding the lengths of instructions"),
	EVENT("RESOURCE_STALLS", 0xa2, "Cycles lost to a full buffer or queue"),
	EVENT("INST_RETIRED", 0xc0, "Instructions that retire"),
	EVENT("FLOPS", 0xc1, "Floating-point computations that retire"),
	EVENT("UOPS_RETIRED", 0xc2, "Micro-operations that retire"),
	EVENT("BR_INST_RETIRED", 0xc4, "Branches that retire"),
	EVENT("BR_MISS_PRED_RETIRED", 0xc5, "Wrongly predicted branches"),
	EVENT("CYCLES_INT_MASKED", 0xc6, "Cycles with interrupts off"),
	EVENT("CYCLES_INT_PENDING_AND_MASKED", 0xc7, "Cycles with interrupts off while one waits"),
	EVENT("HW_INT_RX", 0xc8, "Hardware interrupts"),
	EVENT("BR_TAKEN_RETIRED", 0xc9, "Taken branches"),
	EVENT("BR_MISS_PRED_TAKEN_RET", 0xca, "Taken branches that were wrongly predicted"),
	EVENT("INST_DECODED", 0xd0, "Instructions that reach the decoder"),
	EVENT("PARTIAL_RAT_STALLS", 0xd2, "Stalls for a register of which a part was written"),
	EVENT("BR_INST_DECODED", 0xe0, "Branches that reach the decoder"),
	EVENT("BTB_MISSES", 0xe2, "Branches that the target buffer doesn't know"),
	EVENT("BR_BOGUS", 0xe4, "Predictions for what is no branch"),
	EVENT("BACLEARS", 0xe6, "Times that the decoder redirects the fetching"),
	{},
};

/* The Pentium M has other unit masks for these. */
const struct builtin_event pfc_names_p6_l2[] = {
	EVENT("L2_LINES_IN", 0x24, "Lines that enter the L2"),
	EVENT("L2_LINES_OUT", 0x26, "Lines that leave the L2"),
	EVENT("L2_M_LINES_OUTM", 0x27, "Modified lines that leave the L2"),
	EVENT_WITH("L2_LD", 0x29, states, "Loads that reach the L2"),
	{},
};

static const struct builtin_mask mmx_kinds[] = {
	MASK("MUL", 0x01, MASK_DEFAULT, "Multiplications"),
	MASK("SHIFT", 0x02, MASK_DEFAULT, "Shifts"),
	MASK("PACK", 0x04, MASK_DEFAULT, "Packing"),
	MASK("UNPACK", 0x08, MASK_DEFAULT, "Unpacking"),
	MASK("LOGICAL", 0x10, MASK_DEFAULT, "Logic"),
	MASK("ARITH", 0x20, MASK_DEFAULT, "Other arithmetic"),
	{},
};

static const struct builtin_mask directions[] = {
	MASK("TO_FP", 0x00, CHOICE, "From MMX to floating point"),
	MASK("TO_MMX", 0x01, CHOICE, "From floating point to MMX"),
	{},
};

static const struct builtin_mask segments[] = {
	MASK("ES", 0x1, MASK_DEFAULT, "For ES"),
	MASK("DS", 0x2, MASK_DEFAULT, "For DS"),
	MASK("FS", 0x4, MASK_DEFAULT, "For FS"),
	MASK("GS", 0x8, MASK_DEFAULT, "For GS"),
	{},
};

/* From the Pentium II on. */
const struct builtin_event pfc_names_p6_mmx[] = {
	EVENT("MMX_SAT_INSTR_EXEC", 0xb1, "MMX instructions that can saturate"),
	EVENT("MMX_UOPS_EXEC", 0x0fb2, "MMX micro-operations, on all four ports"),
	EVENT_WITH("MMX_INSTR_TYPE_EXEC", 0xb3, mmx_kinds, "MMX instructions by their kind"),
	EVENT_WITH("FP_MMX_TRANS", 0xcc, directions, "Changes between MMX and floating point"),
	EVENT("MMX_ASSIST", 0xcd, "EMMS instructions"),
	EVENT_WITH("SEG_RENAME_STALLS", 0xd4, segments, "Stalls in renaming a segment register"),
	EVENT_WITH("SEG_REG_RENAMES", 0xd5, segments, "Renamings of a segment register"),
	EVENT("RET_SEG_RENAMES", 0xd6, "Renamings of a segment register that retire"),
	{},
};

const struct builtin_event pfc_names_pentium2[] = {
	EVENT("MMX_INSTR_EXEC", 0xb0, "MMX instructions that execute"),
	EVENT("MMX_INSTR_RET", 0xce, "MMX instructions that retire"),
	{},
};

static const struct builtin_mask prefetches[] = {
	MASK("NTA", 0x0, CHOICE, "PREFETCHNTA"),
	MASK("T1", 0x1, CHOICE, "PREFETCHT1"),
	MASK("T2", 0x2, CHOICE, "PREFETCHT2"),
	MASK("WEAK", 0x3, CHOICE, "Streaming stores"),
	{},
};

/* From the Pentium III on. */
const struct builtin_event pfc_names_p6_sse[] = {
	EVENT_WITH("EMON_KNI_PREF_DISPATCHED", 0x07, prefetches, "Prefetches and streaming stores"),
	EVENT_WITH("EMON_KNI_PREF_MISS", 0x4b, prefetches,
		   "Prefetches and streaming stores that miss every cache"),
	{},
};

static const struct builtin_mask widths[] = {
	MASK("PACKED_SCALAR", 0x0, USUAL, "Packed and scalar ones"),
	MASK("SCALAR", 0x1, CHOICE, "Scalar ones"),
	{},
};

const struct builtin_event pfc_names_pentium3[] = {
	EVENT_WITH("EMON_KNI_INST_RETIRED", 0xd8, widths, "SSE instructions that retire"),
	EVENT_WITH("EMON_KNI_COMP_INST_RET", 0xd9, widths, "SSE computations that retire"),
	{},
};

static const struct builtin_mask states_and_prefetches[] = {
	STATES,
	MASK("EXCL_HW_PREFETCH", 0x00, USUAL | MASK_GROUP_2, "Without the prefetcher's lines"),
	MASK("ONLY_HW_PREFETCH", 0x10, CHOICE | MASK_GROUP_2, "The prefetcher's lines alone"),
	MASK("NON_HW_PREFETCH", 0x20, CHOICE | MASK_GROUP_2, "All lines, prefetched or not"),
	{},
};

static const struct builtin_mask speed_steps[] = {
	MASK("ALL", 0x0, USUAL, "Of voltage or frequency"),
	MASK("FREQ", 0x2, CHOICE, "Of frequency"),
	{},
};

static const struct builtin_mask precisions[] = {
	MASK("SSE_PACKED_SCALAR_SINGLE", 0x0, CHOICE,
	     "Packed single precision, and scalar too unless only computations are counted"),
	MASK("SSE_SCALAR_SINGLE", 0x1, CHOICE, "Scalar single precision"),
	MASK("SSE2_PACKED_DOUBLE", 0x2, CHOICE, "Packed double precision"),
	MASK("SSE2_SCALAR_DOUBLE", 0x3, CHOICE, "Scalar double precision"),
	{},
};

static const struct builtin_mask fusions[] = {
	MASK("ALL", 0x0, USUAL, "Of either kind"),
	MASK("LD_OP", 0x1, CHOICE, "A load with an operation"),
	MASK("STD_STA", 0x2, CHOICE, "A store's data with its address"),
	{},
};

const struct builtin_event pfc_names_pentiumm[] = {
	EVENT_WITH("L2_LINES_IN", 0x24, states_and_prefetches, "Lines that enter the L2"),
	EVENT_WITH("L2_LINES_OUT", 0x26, states_and_prefetches, "Lines that leave the L2"),
	EVENT_WITH("L2_M_LINES_OUT", 0x27, states_and_prefetches,
		   "Modified lines that leave the L2"),
	EVENT_WITH("L2_LD", 0x29, states_and_prefetches, "Loads that reach the L2"),
	EVENT_WITH("EMON_EST_TRANS", 0x58, speed_steps, "SpeedStep's changes"),
	EVENT("EMON_THERMAL_TRIP", 0x59, "Cycles of overheating"),
	EVENT("BR_INST_EXEC", 0x88, "Branches that execute, whether or not they retire"),
	EVENT("BR_MISSP_EXEC", 0x89, "Branches whose execution shows a wrong prediction"),
	EVENT("BR_BAC_MISSP_EXEC", 0x8a, "Branches whose decoding shows a wrong prediction"),
	EVENT("BR_CND_EXEC", 0x8b, "Conditional branches that execute"),
	EVENT("BR_CND_MISSP_EXEC", 0x8c, "Wrongly predicted conditional branches"),
	EVENT("BR_IND_EXEC", 0x8d, "Indirect branches that execute"),
	EVENT("BR_IND_MISSP_EXEC", 0x8e, "Wrongly predicted indirect branches"),
	EVENT("BR_RET_EXEC", 0x8f, "Returns that execute"),
	EVENT("BR_RET_MISSP_EXEC", 0x90, "Returns whose execution shows a wrong prediction"),
	EVENT("BR_RET_BAC_MISSP_EXEC", 0x91, "Returns whose decoding shows a wrong prediction"),
	EVENT("BR_CALL_EXEC", 0x92, "Calls that execute"),
	EVENT("BR_CALL_MISSP_EXEC", 0x93, "Wrongly predicted calls"),
	EVENT("BR_IND_CALL_EXEC", 0x94, "Indirect calls that execute"),
	EVENT("EMON_SIMD_INSTR_RETIRED", 0xce, "MMX instructions that retire"),
	EVENT("EMON_SYNCH_UOPS", 0xd3, "Micro-operations that bring the stack pointer up to date"),
	EVENT("EMON_ESP_UOPS", 0xd7, "Micro-operations that the stack engine sees"),
	EVENT_WITH("EMON_SSE_SSE2_INST_RETIRED", 0xd8, precisions, "SSE instructions that retire"),
	EVENT_WITH("EMON_SSE_SSE2_COMP_INST_RETIRED", 0xd9, precisions,
		   "SSE computations that retire"),
	EVENT_WITH("EMON_FUSED_UOPS_RET", 0xda, fusions, "Fused micro-operations that retire"),
	EVENT("EMON_UNFUSION", 0xdb, "Fused micro-operations that an exception splits"),
	EVENT("EMON_PREF_RQSTS_UP", 0xf0, "Prefetches towards higher addresses"),
	EVENT("EMON_PREF_RQSTS_DN", 0xf8, "Prefetches towards lower addresses"),
	{},
};
