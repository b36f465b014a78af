/* SPDX-License-Identifier: GPL-2.0 */
/* The Pentium 4's registers. An ESCR selects an event, and a counter's CCCR selects an ESCR. */
#ifndef PMU_NETBURST_H
#define PMU_NETBURST_H

#define ESCR_KERNEL(thread) BIT(3 - 2 * (thread))
#define ESCR_USER(thread) BIT(2 - 2 * (thread))
#define ESCR_TAGS BIT(4)
#define ESCR_TAG(escr) extract64(escr, 5, 4)
#define ESCR_MASK(escr) extract64(escr, 9, 16)
#define ESCR_EVENT(escr) extract64(escr, 25, 6)

#define CCCR_ENABLE BIT(12)
#define CCCR_ESCR(cccr) extract64(cccr, 13, 3)
#define CCCR_ANY_THREAD (BIT(16) | BIT(17))
#define CCCR_COMPARE BIT(18)
#define CCCR_COMPLEMENT BIT(19)
#define CCCR_THRESHOLD (0xfULL << 20)
#define CCCR_EDGE BIT(24)
#define CCCR_INTERRUPT(thread) BIT(26 + (thread))
#define CCCR_OVERFLOW BIT(31)

#define REPLAY_TAGS BIT(24)

/* The first model with instr_completed and without the IQ ESCRs. */
#define PRESCOTT 3

/* The ESCRs come in pairs. Each name is the MSR of the even one. */
enum netburst_unit {
	UNIT_BSU = 0x3a0,
	UNIT_FSB = 0x3a2,
	UNIT_FIRM = 0x3a4,
	UNIT_FLAME = 0x3a6,
	UNIT_DAC = 0x3a8,
	UNIT_MOB = 0x3aa,
	UNIT_PMH = 0x3ac,
	UNIT_SAAT = 0x3ae,
	UNIT_U2L = 0x3b0,
	UNIT_BPU = 0x3b2,
	UNIT_IS = 0x3b4,
	UNIT_ITLB = 0x3b6,
	UNIT_CRU_0 = 0x3b8,
	UNIT_IQ = 0x3ba,
	UNIT_RAT = 0x3bc,
	UNIT_SSU = 0x3be, /* has no odd ESCR */
	UNIT_MS = 0x3c0,
	UNIT_TBPU = 0x3c2,
	UNIT_TC = 0x3c4,
	UNIT_IX = 0x3c8,
	UNIT_ALF = 0x3ca,
	UNIT_CRU_2 = 0x3cc,
	UNIT_CRU_4 = 0x3e0,
};

#define FIRST_ESCR UNIT_BSU
#define LAST_ESCR (UNIT_CRU_4 + 1)

/* The CCCRs are the selects of struct pmu_registers. */
struct netburst_registers {
	uint64_t escr[LAST_ESCR - FIRST_ESCR + 1];
	uint64_t precise_event, replay_causes, replay_uops;
	uint64_t awaiting; /* counters that have overflowed, and interrupt at their next event */
};

#endif
