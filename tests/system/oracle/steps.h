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
void take_tour(void); /* many steps, which lead to each shortcut */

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

/* The same steps, with no choice. ask_for() opens the set, or configures a stopped one. */
void ask_for(struct set *set, const struct request *request); /* the script must run next */
void start_set(struct set *set);
void stop_set(struct set *set);
void map_page(struct set *set); /* unless it is mapped */
void close_set(struct set *set);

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

void migrate(struct actor *actor, int cpu);
void yield_to(struct actor *actor);
void create_task(struct actor *child, bool process);

void note_step(const char *what, int first, int second); /* in the journal, for the acting task */
void step_must_succeed(const struct op *op);

#endif
