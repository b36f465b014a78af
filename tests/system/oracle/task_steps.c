// SPDX-License-Identifier: GPL-2.0
/* What tasks do, and what root does to the machine under them. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "journal.h"
#include "shortcuts.h"
#include "steps.h"

static int online_fd[MOST_CPUS];

static struct actor *some_actor(void)
{
	struct actor *actor = &model.actor[random_below(NR_ACTORS)];

	return actor->tid ? actor : NULL;
}

static int some_online_cpu(void)
{
	int cpu = random_below(model.nr_cpus);

	return model.offline >> cpu & 1 ? 0 : cpu;
}

/* Work */

static void faulted(const struct op *op)
{
	step_must_succeed(op);
	model_software(op->actor, FAULTS);
}

static void time_passed(const struct op *op)
{
	model_software(op->actor, CLOCK);
	model_software(op->actor, TSC);
}

bool step_work(void)
{
	int rounds = 1 + random_below(one_in(16) ? 20000 : 1000);

	note_step("works for %d instructions", rounds * WORK_ROUND_INSTRUCTIONS, 0);
	script_work(rounds);
	SCRIPT_SYSCALL(SYS_getpid)->effect = time_passed;
	return true;
}

bool step_fault(void)
{
	note_step("takes a page fault", 0, 0);
	SCRIPT_SYSCALL(SYS_madvise, (long)script_work_page(), PAGE, MADV_DONTNEED)->effect =
		faulted;
	script_work(1);
	return true;
}

/* Tasks */

static void moved(const struct op *op)
{
	struct actor *actor = op->data;
	int cpu = __builtin_ctzl(*(unsigned long *)op->argument[3]);

	step_must_succeed(op);
	if (actor == op->actor && cpu != actor->cpu)
		model_software(actor, SWITCHES);
	actor->moved_asleep |= actor != op->actor && cpu != actor->cpu;
	actor->cpu = cpu;
}

static void move_actor(struct actor *actor, int cpu)
{
	unsigned long *mask = script_buffer(sizeof(*mask));
	struct op *op = SCRIPT_SYSCALL(SYS_sched_setaffinity, actor->tid, sizeof(*mask),
				       (long)mask);

	*mask = 1UL << cpu;
	op->effect = moved;
	op->data = actor;
}

void migrate(struct actor *actor, int cpu)
{
	note_step("moves task %d to CPU %d", actor->index, cpu);
	move_actor(actor, cpu);
}

bool step_migrate(void)
{
	struct actor *actor = one_in(4) ? some_actor() : script_actor();
	int cpu = some_online_cpu();

	if (actor)
		migrate(actor, cpu);
	return actor;
}

void yield_to(struct actor *actor)
{
	struct op *watch;

	if (actor == script_actor())
		return;
	note_step("yields to task %d", actor->index, 0);
	watch = watch_switch();
	script_pass_to(actor);
	end_watch(watch);
}

bool step_yield(void)
{
	struct actor *actor = some_actor();

	if (!actor || actor == script_actor())
		return false;
	yield_to(actor);
	return true;
}

bool step_nap(void)
{
	static const struct timespec moment = { 0, 50000 };
	struct op *watch;

	note_step("sleeps for a moment", 0, 0);
	watch = watch_switch();
	SCRIPT_SYSCALL(SYS_nanosleep, (long)&moment);
	end_watch(watch);
	return true;
}

void create_task(struct actor *child, bool process)
{
	note_step(process ? "forks task %d" : "creates task %d, a thread", child->index, 0);
	script_clone(child, process);
}

bool step_clone(void)
{
	struct actor *child = &model.actor[NR_RESIDENTS + random_below(NR_ACTORS - NR_RESIDENTS)];
	bool process = one_in(2);

	if (child->tid || script_actor()->is_process)
		return false;
	create_task(child, process);
	return true;
}

bool step_end(void)
{
	if (is_resident(script_actor()))
		return false;
	if (script_actor()->is_process && one_in(2)) {
		note_step("executes a program, which exits", 0, 0);
		script_exec();
	} else {
		note_step("exits", 0, 0);
		script_exit();
	}
	return true;
}

/* The machine */

static void plugged(const struct op *op)
{
	int cpu = (int *)op->data - online_fd;

	step_must_succeed(op);
	model_strangers_ran();
	model_plug(cpu);
	model_strangers_ran();
}

/* Sleeping tasks leave the CPU afterwards, so their sets were last loaded on one that is gone. */
static void plug(int cpu, bool online)
{
	struct op *op;

	note_step(online ? "brings CPU %d online" : "takes CPU %d offline", cpu, 0);
	script_run();
	if (script_actor()->cpu == cpu)
		move_actor(script_actor(), 0);
	op = SCRIPT_SYSCALL(SYS_pwrite64, online_fd[cpu], (long)(online ? "1" : "0"), 1, 0);
	op->effect = plugged;
	op->data = &online_fd[cpu];
	for_each_actor(actor)
		if (actor->cpu == cpu)
			move_actor(actor, 0);
	script_run();
}

bool step_offline(void)
{
	if (geteuid() || model.offline)
		return false;
	plug(1 + random_below(model.nr_cpus - 1), false);
	return true;
}

bool step_online(void)
{
	if (!model.offline)
		return false;
	plug(__builtin_ctz(model.offline), true);
	return true;
}

static void resumed(const struct op *op)
{
	step_must_succeed(op);
	model_suspend();
}

/* From CPU 0, which is the one that stays, and where the actor would otherwise end up unseen. */
void take_suspend_step(void)
{
	int fd = open("/sys/power/state", O_WRONLY | O_CLOEXEC);

	note_step("moves to CPU 0 and suspends the machine", 0, 0);
	script_run();
	RUN_OK("rtcwake", "-m", "no", "-s", "60");
	move_actor(script_actor(), 0);
	SCRIPT_SYSCALL(SYS_write, fd, (long)"mem", 3)->effect = resumed;
	script_run();
	close(fd);
}

void task_steps_init(void)
{
	for (int cpu = 1; cpu < model.nr_cpus && !geteuid(); cpu++) {
		set_cpu_online(cpu, true); /* so that it is put back, however the walk ends */
		online_fd[cpu] = open(format("/sys/devices/system/cpu/cpu%d/online", cpu),
				      O_WRONLY | O_CLOEXEC);
		ck_assert_int_ge(online_fd[cpu], 0);
	}
}
