/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each set must read. The model follows the ABI's words, and knows nothing of registers.
 *
 * It is told of every instruction that a counted task executes, so its values are exact, with
 * three exceptions: compiled code such as the library's, software events, and whatever else runs on
 * a counted CPU. Those give a value some slack, which the next reading of its row takes away again.
 */
#ifndef ORACLE_MODEL_H
#define ORACLE_MODEL_H

#include <perfctr.h>

#include "harness.h"

#define NR_RESIDENTS 3 /* threads that last for the whole walk */
#define NR_ACTORS 6    /* with the children that come and go */
#define NR_SETS 5
#define MOST_CPUS 4
#define MOST_EVENTS 12
#define MOST_UNITS (NR_ACTORS + 2)

#define ANY_AMOUNT (1ULL << 50)

enum kind {
	INSTRUCTIONS,
	BRANCHES,
	LOADS,
	STORES,
	NR_HARDWARE_KINDS,
	CLOCK = NR_HARDWARE_KINDS,
	TSC,
	SWITCHES,
	MIGRATIONS,
	FAULTS,
	NR_KINDS
};

/* Of a piece of code, by hardware kind. */
struct cost {
	uint64_t of[NR_HARDWARE_KINDS];
};

struct event {
	const char *name;
	enum kind kind;
	uint64_t rate;	   /* what one occurrence adds */
	bool p_cores_only; /* so the value is partial once an E-core has run the target */
};

/* A value lies from `least` to `least + slack`, in occurrences. */
struct expected {
	uint64_t least, slack;
	uint64_t call;	 /* the call of compiled code that all the slack is from, or 0 */
	uint64_t budget; /* for switches and faults: the most that getrusage() allows */
};

/* A task that executes the script. */
struct actor {
	int index;
	pid_t tid; /* 0 if the place is free */
	int cpu;   /* where it is pinned */
	int last_cpu;
	bool moved_asleep; /* since it last ran; the kernel may have moved it already, or not */
	bool may_migrate;  /* so a set that came meanwhile may count one migration, or none */
	bool is_process;
	bool can_call; /* it has a stack and thread-local storage of its own */
	bool lingers;  /* it may be on its CPU: no other actor has run there since it did */
	uint64_t born; /* a process has copies of the sets whose serial is lower */
	uint64_t switches, faults; /* as getrusage() last gave them */
};

/* One row of a set. */
struct unit {
	bool used;
	bool listed; /* it keeps its row when its task exits */
	bool started;
	bool was_started;    /* at some time since its task's last getrusage() */
	struct actor *actor; /* NULL for a CPU, and once the task has exited */
	int id;		     /* -1 for the sum of the tasks that came later and have exited */
	uint64_t read_after; /* a time before its last reading */
	struct expected value[MOST_EVENTS], time;
};

/* What a set was asked to count. */
struct request {
	enum perfctr_target target;
	struct actor *actor; /* unless it counts CPUs */
	unsigned int cpus;   /* a mask */
	uint32_t flags;
	uint64_t period;	/* of the first event, or 0 */
	unsigned int frequency; /* the same */
	int signal;
	unsigned int nr_events;
	const struct event *event[MOST_EVENTS];
};

struct set {
	int index;
	struct perfctr *handle; /* NULL if the place is free */
	int fd;
	uint64_t serial;
	struct request request;
	bool started, starts_on_exec;
	bool ran_on_e_core;
	bool lacks_e_cores; /* in shared mode, it has no perf events for them */
	bool ran_uncounted; /* on an E-core, while it lacked them */
	bool slept;	    /* for part of a suspend, time passes and no event has a counter */
	bool epoch_is_new;  /* the next reading must show another than `epoch` */
	uint32_t epoch;
	uint64_t floor[MOST_EVENTS]; /* the highest exact total that was read in this epoch */
	struct cost on_core_type[2]; /* the least that each has done */
	struct unit unit[MOST_UNITS];
};

struct model {
	struct actor actor[NR_ACTORS];
	struct set set[NR_SETS];
	int nr_cpus;
	unsigned int offline; /* a mask */
	bool hybrid;	      /* the odd CPUs are E-cores */
	bool shared;	      /* the sets count through perf */
	uint64_t serial, calls;
	uint64_t time; /* the latest that a row has shown */
};

extern struct model model;

#define for_each_actor(a)                                                     \
	for (struct actor *a = model.actor; a < model.actor + NR_ACTORS; a++) \
		if (a->tid)
#define for_each_set(s)                                               \
	for (struct set *s = model.set; s < model.set + NR_SETS; s++) \
		if (s->handle)
#define for_each_unit(u, s)                                               \
	for (struct unit *u = (s)->unit; u < (s)->unit + MOST_UNITS; u++) \
		if (u->used)

static inline bool is_resident(const struct actor *actor)
{
	return actor->index < NR_RESIDENTS;
}

static inline bool counts_cpus(const struct set *set)
{
	return set->request.target == PERFCTR_TARGET_CPUS;
}

static inline bool skips_e_cores(const struct set *set, const struct event *event)
{
	return event->p_cores_only || (set->lacks_e_cores && event->kind < NR_HARDWARE_KINDS);
}

/* What happens to sets */

void model_configure(struct set *set, const struct request *request);
void model_start(struct set *set, bool start);
void model_reset(struct set *set);

/* Before a set is read: its clocks and the like have gone on wherever its target may be on a CPU. */
void model_drift(struct set *set);

/* What tasks do */

void model_execute(struct actor *actor, const struct cost *cost, uint64_t times);
void model_call(struct actor *actor, uint64_t most_instructions);
void model_software(struct actor *actor, enum kind kind); /* at least one more of this kind */
void model_clone(struct actor *parent, struct actor *child);
void model_exec(struct actor *actor);
void model_exit(struct actor *actor);

/* What the machine does */

void model_strangers_ran(void); /* tasks that the model doesn't follow, on any CPU */
void model_plug(int cpu);	/* it has gone offline, or come back */
void model_suspend(void);

#endif
