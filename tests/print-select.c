// SPDX-License-Identifier: GPL-2.0
/* Prints an event's select word. It links the library statically, so that it can be set-group-ID. */
#include <err.h>
#include <stdio.h>

#include <perfctr.h>

int main(int argc, char **argv)
{
	struct perfctr_error error;
	struct perfctr_events *events = perfctr_parse(argc > 1 ? argv[1] : "", NULL, 0, &error);

	if (!events)
		errx(1, "%s", error.message);
	printf("%llx\n", events->event[0].code[0].config);
	perfctr_events_free(events);
	return 0;
}
