/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What programs do. Each step adds its operations to the script, with their effects on the model.
 *
 * The model lags behind the script until that has run. A step which changes what later steps choose
 * from (the sets, the actors, the CPUs) therefore runs the script at once.
 */
#ifndef ORACLE_STEPS_H
#define ORACLE_STEPS_H

#include "script.h"

/* Before the actors start, since they inherit the blocked signals. */
void steps_init(void);

void take_random_step(void);
void take_suspend_step(void);

/* The rest is for the steps' own files. A step returns false if it can't be taken now. */

void set_steps_init(void);
bool step_open(void);
bool step_configure(void);
bool step_close(void);
bool step_start(void);
bool step_stop(void);
bool step_reset(void);
bool step_map(void);
bool step_overflow(void);

void task_steps_init(void);
bool step_work(void);
bool step_fault(void);
bool step_migrate(void);
bool step_yield(void);
bool step_nap(void);
bool step_clone(void);
bool step_end(void);
bool step_offline(void);
bool step_online(void);

void note_step(const char *what, int first, int second); /* in the journal, for the acting task */
void step_must_succeed(const struct op *op);

#endif
