/* SPDX-License-Identifier: GPL-2.0 */
/* What programs do. Each step adds its operations to the script, with their effects on the model. */
#ifndef ORACLE_STEPS_H
#define ORACLE_STEPS_H

void steps_init(void);
void take_random_step(void);
void take_suspend_step(void);

#endif
