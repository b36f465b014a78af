/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The events that `perfctr export` counts, and the set for them. */
#ifndef EXPORT_EVENTS_H
#define EXPORT_EVENTS_H

#include "options.h"

/* Exits unless each event of the list can be a series of counts. */
void export_check_events(const char *list);

/*
 * Opens a stopped set. Returns NULL, with the reason, while other users of the PMU are in the way.
 * Exits on a refusal that waiting won't end.
 */
struct perfctr *export_open_set(const struct export_options *options, struct perfctr_error *error);

#endif
