/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The flags of `perfctr record`, which are those of perf record. */
#ifndef RECORD_OPTIONS_H
#define RECORD_OPTIONS_H

#include "record.h"

#define RECORD_SHORT_OPTIONS "+Bbc:D:de:F:G:ghI::j:k:m:Nno:PqRr:S::sTu:vWz::" TARGET_SHORT_OPTIONS

/* The first number that a subcommand may give to long options of its own. */
#define OPTION_OF_SUBCOMMAND 0x1c0

extern const char record_help[];

/* `viewer` is the command that shows the file. */
void request_init(struct record_request *request, const char *viewer);

/* The table for getopt_long(), with a subcommand's own options added. */
const struct option *record_long_options(const struct option *own, size_t nr_own);

/* Takes one of getopt's results, or returns false if it is not ours. Exits on a bad argument. */
bool record_option(struct record_request *request, int option, const char *argument);

/* Takes what follows the options, and exits if the options don't go together. */
void request_finish(struct record_request *request, char **rest);

/* Exits, saying why the long flag of this name is not supported. */
_Noreturn void refuse_flag_by_name(const char *name);

#endif
