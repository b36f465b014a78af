/* SPDX-License-Identifier: GPL-2.0 */
/* Random requests, out of the events that the rig counts exactly and the software events. */
#ifndef ORACLE_REQUESTS_H
#define ORACLE_REQUESTS_H

#include "model.h"

/* A request as the library takes it. */
struct spelling {
	char events[512];
	char cpus[16];
	struct perfctr_options options;
};

#define FREQUENCY 2000 /* samples a second */

void requests_init(void);

/* For the actor itself: instructions, and perhaps one more event that every model counts plainly. */
struct request plain_request(struct actor *actor, uint32_t flags);
void add_software(struct request *request, enum kind kind);

/* For a set that the actor opens or configures. `signal` is the one to use, if it wants one. */
struct request choose_request(struct actor *actor, int signal);

void spell_request(const struct request *request, struct spelling *spelling);
char *describe_request(const struct request *request);

/* Whether the module may have no counters for it. `replaced` is the set that it is meant for. */
bool request_may_not_fit(const struct request *request, const struct set *replaced);

#endif
