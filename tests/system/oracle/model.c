// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model.h"

struct model model;

static void loosen(struct expected *value, uint64_t slack)
{
	value->slack = value->slack + slack < ANY_AMOUNT ? value->slack + slack : ANY_AMOUNT;
	value->call = 0;
}

static bool is_counting(const struct set *set, const struct unit *unit, const struct actor *actor)
{
	return unit->started && (counts_cpus(set) ? unit->id == actor->cpu : unit->actor == actor);
}

static struct unit *add_unit(struct set *set, struct actor *actor, int id, bool listed)
{
	struct unit *unit = set->unit;

	while (unit->used)
		unit++;
	*unit = (struct unit){ .used = true,
			       .listed = listed,
			       .actor = actor,
			       .id = id,
			       .read_after = model.time };
	return unit;
}

static void start_unit(struct unit *unit, bool start)
{
	unit->started = start;
	unit->was_started |= start;
}

static bool has_online_e_core(void)
{
	for (int cpu = 1; cpu < model.nr_cpus; cpu += 2)
		if (!(model.offline >> cpu & 1))
			return true;
	return false;
}

static bool finds_no_e_core(const struct set *set)
{
	return model.shared && model.hybrid && !counts_cpus(set) && !has_online_e_core();
}

void model_plug(int cpu)
{
	model.offline ^= 1U << cpu;
	for_each_set(set)
		if (set->request.flags & PERFCTR_SET_INHERIT ||
		    set->request.target == PERFCTR_TARGET_PROCESS)
			set->lacks_e_cores |= finds_no_e_core(set);
}

void model_configure(struct set *set, const struct request *request)
{
	memset(set->unit, 0, sizeof(set->unit));
	set->request = *request;
	set->serial = ++model.serial;
	set->started = false;
	set->starts_on_exec = request->flags & PERFCTR_SET_START_ON_EXEC;
	set->lacks_e_cores = finds_no_e_core(set);
	if (counts_cpus(set)) {
		for (int cpu = 0; cpu < model.nr_cpus; cpu++)
			if (request->cpus >> cpu & 1)
				add_unit(set, NULL, cpu, true);
	} else {
		add_unit(set, NULL, -1, false);
		add_unit(set, request->actor, request->actor->tid, true);
		request->actor->may_migrate |= request->actor->moved_asleep;
	}
	model_reset(set);
}

/* Software events that may move at any moment while the unit's target is on a CPU. */
static void drift(struct set *set, struct unit *unit)
{
	if (!unit->started)
		return;
	loosen(&unit->time, ANY_AMOUNT);
	for (unsigned int i = 0; i < set->request.nr_events; i++) {
		enum kind kind = set->request.event[i]->kind;

		if (kind >= NR_HARDWARE_KINDS && (kind != MIGRATIONS || counts_cpus(set)))
			loosen(&unit->value[i], ANY_AMOUNT);
	}
}

void model_drift(struct set *set)
{
	for_each_unit(unit, set)
		if (counts_cpus(set) || (unit->actor && unit->actor->lingers))
			drift(set, unit);
}

static void drift_actor(struct actor *actor)
{
	for_each_set(set)
		for_each_unit(unit, set)
			if (unit->actor == actor)
				drift(set, unit);
}

void model_start(struct set *set, bool start)
{
	model_drift(set);
	set->started = start;
	set->starts_on_exec = false;
	for_each_unit(unit, set)
		if (unit->actor || counts_cpus(set))
			start_unit(unit, start);
}

void model_reset(struct set *set)
{
	for_each_unit(unit, set) {
		memset(unit->value, 0, sizeof(unit->value));
		unit->time = (struct expected){ 0 };
	}
	memset(set->floor, 0, sizeof(set->floor));
	memset(set->on_core_type, 0, sizeof(set->on_core_type));
	set->ran_on_e_core = false;
	set->ran_uncounted = false;
	set->slept = false;
	set->epoch_is_new = true;
}

void model_software(struct actor *actor, enum kind kind)
{
	for_each_set(set) {
		for_each_unit(unit, set) {
			if (!is_counting(set, unit, actor) ||
			    (counts_cpus(set) && kind == MIGRATIONS))
				continue;
			unit->time.least += kind == CLOCK;
			for (unsigned int i = 0; i < set->request.nr_events; i++)
				unit->value[i].least += set->request.event[i]->kind == kind;
		}
	}
}

static void allow_migration(struct actor *actor)
{
	for_each_set(set)
		for_each_unit(unit, set)
			for (unsigned int i = 0; i < set->request.nr_events; i++)
				if (unit->actor == actor &&
				    set->request.event[i]->kind == MIGRATIONS)
					loosen(&unit->value[i], unit->started);
}

/* The actor is on its CPU, so every other one has left that CPU. */
static void switch_in(struct actor *actor)
{
	if (actor->may_migrate)
		allow_migration(actor);
	else if (actor->last_cpu >= 0 && actor->last_cpu != actor->cpu)
		model_software(actor, MIGRATIONS);
	actor->last_cpu = actor->cpu;
	actor->lingers = true;
	actor->moved_asleep = false;
	actor->may_migrate = false;
	for_each_actor(other) {
		if (other != actor && other->lingers && other->last_cpu == actor->cpu) {
			drift_actor(other);
			other->lingers = false;
		}
	}
}

void model_execute(struct actor *actor, const struct cost *cost, uint64_t times)
{
	bool on_e_core = model.hybrid && actor->cpu % 2;

	if (!actor->lingers || actor->moved_asleep || actor->last_cpu != actor->cpu)
		switch_in(actor);
	for_each_set(set) {
		for_each_unit(unit, set) {
			if (!is_counting(set, unit, actor))
				continue;
			set->ran_on_e_core |= on_e_core;
			set->ran_uncounted |= on_e_core && set->lacks_e_cores;
			for (int kind = 0; kind < NR_HARDWARE_KINDS; kind++)
				set->on_core_type[on_e_core].of[kind] += cost->of[kind] * times;
			for (unsigned int i = 0; i < set->request.nr_events; i++) {
				const struct event *event = set->request.event[i];

				if (event->kind < NR_HARDWARE_KINDS &&
				    !(skips_e_cores(set, event) && on_e_core))
					unit->value[i].least += cost->of[event->kind] * times;
			}
		}
	}
}

static void loosen_hardware(struct set *set, struct unit *unit, uint64_t slack, uint64_t call)
{
	for (unsigned int i = 0; i < set->request.nr_events; i++) {
		struct expected *value = &unit->value[i];
		bool was_exact = !value->slack;

		if (set->request.event[i]->kind >= NR_HARDWARE_KINDS)
			continue;
		loosen(value, slack);
		if (was_exact && !skips_e_cores(set, set->request.event[i]))
			value->call = call;
	}
}

void model_call(struct actor *actor, uint64_t most_instructions)
{
	model.calls++;
	for_each_set(set)
		for_each_unit(unit, set)
			if (is_counting(set, unit, actor))
				loosen_hardware(set, unit, most_instructions,
						counts_cpus(set) ? 0 : model.calls);
}

void model_clone(struct actor *parent, struct actor *child)
{
	uint32_t flag = child->is_process ? PERFCTR_SET_INHERIT_PROCESSES :
					    PERFCTR_SET_INHERIT_THREADS;

	for_each_set(set) {
		bool inherits = false;

		for_each_unit(unit, set)
			inherits |= unit->actor == parent && set->request.flags & flag;
		if (inherits)
			start_unit(add_unit(set, child, child->tid, false), set->started);
	}
}

void model_exec(struct actor *actor)
{
	for_each_set(set)
		for_each_unit(unit, set)
			if (unit->actor == actor && set->starts_on_exec)
				start_unit(unit, true);
}

static void add_to(struct expected *sum, const struct expected *value)
{
	sum->least += value->least;
	loosen(sum, value->slack);
}

void model_exit(struct actor *actor)
{
	drift_actor(actor);
	for_each_set(set) {
		struct unit *exited = set->unit;

		for_each_unit(unit, set) {
			if (unit->actor != actor)
				continue;
			unit->actor = NULL;
			unit->started = false;
			if (unit->listed)
				continue;
			for (unsigned int i = 0; i < set->request.nr_events; i++)
				add_to(&exited->value[i], &unit->value[i]);
			add_to(&exited->time, &unit->time);
			unit->used = false;
		}
	}
}

void model_strangers_ran(void)
{
	for_each_set(set)
		for_each_unit(unit, set)
			if (counts_cpus(set) && unit->started && !(model.offline >> unit->id & 1))
				loosen_hardware(set, unit, 1ULL << 32, 0);
}

/* Some kernels wake every task as they thaw it. */
void model_suspend(void)
{
	model_strangers_ran();
	for_each_actor(actor) {
		drift_actor(actor);
		if (actor->moved_asleep)
			allow_migration(actor);
		actor->may_migrate = actor->moved_asleep;
	}
	for_each_set(set)
		set->slept |= set->started;
}
