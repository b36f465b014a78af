/* SPDX-License-Identifier: GPL-2.0 */
/* Linking the threads that an attach has made, with no CPU stopped: see target/thread.h. */
#ifndef PERFCTR_TARGET_ENLIST_H
#define PERFCTR_TARGET_ENLIST_H

/* Under sets_lock. Once it has returned 0, no monitored task runs without our knowing. */
int enlist_threads(void);

/* After threads_exit(). */
void enlist_exit(void);

#endif
