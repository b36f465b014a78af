// SPDX-License-Identifier: LGPL-2.1-or-later
/* `perfctr export`: at each interval, reads the counters and replaces the file. */
#include <locale.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "events.h"
#include "exposition.h"
#include "textfile.h"
#include "workload.h"

/* A trouble that lasts is told when it begins and when it ends, and not at each interval. */
struct exporter {
	struct export_options options;
	struct ledger ledger;
	bool waiting;
	int read_error, write_error;
	uint64_t failed_writes;
};

static void try_to_start(struct exporter *exporter)
{
	struct perfctr_error error;
	struct perfctr *set = export_open_set(&exporter->options, &error);

	if (set)
		ledger_start(&exporter->ledger, set, &exporter->options);
	if (set && exporter->waiting)
		warnx("the counters are free, and counting begins");
	/* What follows the semicolon is advice for a single count. */
	if (!set && !exporter->waiting)
		warnx("%.*s; trying again at each interval", (int)strcspn(error.message, ";"),
		      error.message);
	exporter->waiting = !set;
}

static bool read_counters(struct exporter *exporter)
{
	int error = -ledger_update(&exporter->ledger);

	if (error && error != exporter->read_error)
		warnx("cannot read the counters: %s; trying again at each interval",
		      strerror(error));
	exporter->read_error = error;
	return !error;
}

static void write_file(struct exporter *exporter)
{
	const char *path = exporter->options.file;
	char *text = NULL;
	size_t length;
	FILE *out = must(open_memstream(&text, &length));
	int error;

	exposition_print(out, &exporter->ledger, exporter->failed_writes);
	if (ferror(out) || fclose(out))
		die("out of memory");
	error = -textfile_replace(text, length);
	free(text);

	if (error && error != exporter->write_error)
		warnx("cannot write to %s: %s; counting goes on", path, strerror(error));
	if (!error && exporter->write_error)
		warnx("%s can be written again", path);
	exporter->write_error = error;
	if (error)
		exporter->failed_writes++;
	else
		ledger_note_write(&exporter->ledger);
}

/* Returns false if a signal asks perfctr to end. */
static bool sleep_until(uint64_t deadline)
{
	struct pollfd signals = { workload_signal_fd(), POLLIN, 0 };

	for (;;) {
		uint64_t now = now_ns(), left = deadline > now ? deadline - now : 0;
		struct timespec timeout = { left / NSEC_PER_SEC, left % NSEC_PER_SEC };
		int ready = ppoll(&signals, 1, &timeout, NULL);

		if (!ready)
			return true;
		if (workload_handle_signals(&(struct workload){}))
			return false;
	}
}

int cmd_export(int argc, char **argv)
{
	struct exporter exporter = {};
	uint64_t start, interval;

	setlocale(LC_CTYPE, "C.UTF-8");
	export_parse_options(&exporter.options, argc, argv);
	if (exporter.options.events)
		export_check_events(exporter.options.events);
	/* From here on a signal lets perfctr remove its files. */
	workload_signal_fd();
	textfile_claim(exporter.options.file, EXPOSITION_SIGNATURE);

	start = now_ns();
	interval = exporter.options.interval_ns;
	do {
		if (!exporter.ledger.set)
			try_to_start(&exporter);
		else if (!read_counters(&exporter))
			continue;
		write_file(&exporter);
	} while (sleep_until(start + ((now_ns() - start) / interval + 1) * interval));

	perfctr_close(exporter.ledger.set);
	return EXIT_SUCCESS;
}
