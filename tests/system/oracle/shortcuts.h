/* SPDX-License-Identifier: GPL-2.0 */
/* The module's shortcuts. A walk proves nothing about one that it never reached, and so fails. */
#ifndef ORACLE_SHORTCUTS_H
#define ORACLE_SHORTCUTS_H

#include "script.h"

enum shortcut {
	HANDOVER,
	HANDOVER_WITH_TIMES,
	HANDOVER_WITH_SOFTWARE,
	HANDOVER_WITH_FREQUENCY,
	TIMED_RESUME_IN_PLACE,
	CLOCK_INLINE,
	CLOCK_BY_FUNCTION,
	CLOCK_BY_PROTOCOL,
	ATTACH_TO_SLEEPING,
	ATTACH_TO_RUNNING,
	ATTACH_TO_WAITING,
	NR_SHORTCUTS
};

void shortcut_reached(enum shortcut shortcut);
bool shortcut_was_reached(enum shortcut shortcut);

/*
 * Brackets a switch, from one actor to another or away and back. The CPU's writes of PMU registers
 * in between tell which way the module took.
 */
struct op *watch_switch(void);
void end_watch(struct op *beginning);

/* Fails unless each was reached. Returns a summary. */
char *check_shortcuts(void);

#endif
