// SPDX-License-Identifier: GPL-2.0
/*
 * Overflow signals. One signal is out at a time, until the program rearms the set. Other events
 * that overflow meanwhile wait for theirs; more overflows of the signalled event get none.
 */
#include <linux/ptrace.h>
#include <linux/sched/signal.h>

#include "core/set.h"
#include "output/signals.h"

#define ARMED (-1)

bool signal_is_for_tracer(const struct set *set, struct task_struct *task)
{
	struct task_struct *tracer;
	bool traced;

	rcu_read_lock();
	tracer = pid_alive(task) ? ptrace_parent(task) : NULL;
	traced = tracer && task_tgid(tracer) == set->owner_process;
	rcu_read_unlock();
	return traced;
}

static void send_overflow_signal(struct irq_work *work)
{
	struct set *set = container_of(work, struct set, send_signal);
	struct task_struct *task;
	kernel_siginfo_t info;

	clear_siginfo(&info);
	info.si_signo = READ_ONCE(set->signal);
	info.si_code = SI_QUEUE;
	info.si_int = READ_ONCE(set->signal_event);
	rcu_read_lock();
	task = set->tracee ?: pid_task(set->owner, PIDTYPE_PID);
	if (task && info.si_signo && (!set->tracee || signal_is_for_tracer(set, task)))
		send_sig_info(info.si_signo, &info, task);
	rcu_read_unlock();
}

void signal_init(struct set *set)
{
	atomic_set(&set->signalled, ARMED);
	init_irq_work(&set->send_signal, send_overflow_signal);
}

/* Takes the waiting events in a circle from `first`, so that a frequent one starves no other. */
static void signal_next(struct set *set, unsigned int first)
{
	u64 waiting = atomic64_read(&set->awaiting_signal);
	unsigned int event;

	if (!waiting)
		return;
	event = __ffs64(waiting & U64_MAX << first % PERFCTR_MAX_EVENTS ?: waiting);
	if (atomic_cmpxchg(&set->signalled, ARMED, event) != ARMED)
		return;
	atomic64_andnot(BIT_ULL(event), &set->awaiting_signal);
	WRITE_ONCE(set->signal_event, event);
	irq_work_queue(&set->send_signal);
}

void signal_overflow(struct set *set, unsigned int event)
{
	if (atomic_read(&set->signalled) == event)
		return;

	/* Fully ordered, as is the exchange in signal_rearm(): one of the two sees the other. */
	atomic64_fetch_or(BIT_ULL(event), &set->awaiting_signal);
	signal_next(set, event);
}

void signal_rearm(struct set *set)
{
	signal_next(set, atomic_xchg(&set->signalled, ARMED) + 1);
}
