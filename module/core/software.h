/* SPDX-License-Identifier: GPL-2.0 */
/* Adding to software events. All of it runs with interrupts off. */
#ifndef PERFCTR_CORE_SOFTWARE_H
#define PERFCTR_CORE_SOFTWARE_H

struct local_cpu;
struct task_struct;

/* Gives this CPU's live units the completed faults and the arrivals that they haven't had yet. */
void software_catch_up(struct local_cpu *cpu);

/* Catches up, and counts `task`'s faults from here on. It is on this CPU, or is about to be. */
void software_follow(struct local_cpu *cpu, struct task_struct *task);

#endif
