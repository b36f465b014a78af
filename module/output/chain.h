/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_OUTPUT_CHAIN_H
#define PERFCTR_OUTPUT_CHAIN_H

#include <linux/types.h>

struct pt_regs;
struct set;

/* The user-mode registers of `current`, or NULL. `regs` are the interrupted ones, or NULL. */
struct pt_regs *chain_user_regs(struct pt_regs *regs);

/* The same, but only if they are all saved and belong to the moment of `regs`. */
struct pt_regs *chain_saved_user_regs(struct pt_regs *regs);

/* Appends a call chain that starts at `ip`, in the kernel or not, and returns the new end. */
u64 *chain_add(const struct set *set, u64 *end, struct pt_regs *regs, u64 ip, bool kernel);

#endif
