// SPDX-License-Identifier: GPL-2.0
#include "core/values.h"
#include "output/record.h"
#include "output/tasks.h"

static void write_task(struct unit *unit, u32 type, struct task_struct *task,
		       struct task_struct *parent)
{
	struct pid_namespace *ns = unit->set->pid_ns;
	u64 *record = record_begin();

	record[1] = record_pair(task_tgid_nr_ns(task, ns), task_tgid_nr_ns(parent, ns));
	record[2] = record_pair(task_pid_nr_ns(task, ns), task_pid_nr_ns(parent, ns));
	record[3] = record_time(unit->set);
	record_finish(unit, record, record + 4, type, 0, 0);
}

void tasks_record_fork(struct unit *unit, struct task_struct *child)
{
	write_task(unit, PERF_RECORD_FORK, child, current);
}

void tasks_record_exit(struct local_cpu *cpu, struct unit *unit)
{
	u64 *record = record_begin();

	if (unit->set->records & PERFCTR_RECORD_READS && unit->task) {
		record[1] = record_ids(unit);
		record_finish(unit, record, record_add_values(cpu, unit, record + 2),
			      PERF_RECORD_READ, 0, 0);
	}
	if (unit->set->records & PERFCTR_RECORD_TASKS) {
		rcu_read_lock();
		write_task(unit, PERF_RECORD_EXIT, current, rcu_dereference(current->real_parent));
		rcu_read_unlock();
	}
}

void tasks_record_name(struct unit *unit, struct task_struct *task, const char *name)
{
	u16 misc = current->in_execve ? PERF_RECORD_MISC_COMM_EXEC : 0;
	struct pid_namespace *ns = unit->set->pid_ns;
	u64 *record = record_begin();

	if (current->in_execve && unit->task)
		unit_identify(unit); /* the exec has made it the leader */
	record[1] = record_pair(task_tgid_nr_ns(task, ns), task_pid_nr_ns(task, ns));
	record_finish(unit, record,
		      record_add_string(record + 2, name, strnlen(name, TASK_COMM_LEN - 1)),
		      PERF_RECORD_COMM, misc, 0);
}
