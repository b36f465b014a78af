// SPDX-License-Identifier: LGPL-2.1-or-later
#include <stdlib.h>
#include <string.h>

#include "flags.h"

/* An index into the table of that kind is added to each of these. */
enum {
	SWITCH_ON = FLAGS_FIRST_NUMBER,
	SWITCH_OFF = SWITCH_ON + 0x100,
	REFUSED = SWITCH_OFF + 0x100,
};

struct option *flags_long_options(const struct flags *flags, const struct option *more,
				  size_t nr_more)
{
	size_t most = flags->nr_plain + 2 * flags->nr_switches + flags->nr_refused + nr_more;
	struct option *all = must(calloc(most + 1, sizeof(*all)));
	struct option *next = mempcpy(all, flags->plain, flags->nr_plain * sizeof(*all));

	for (int i = 0; i < (int)flags->nr_switches; i++) {
		const struct flag_switch *flag = &flags->switches[i];

		if (flag->on)
			*next++ = (struct option){ .name = flag->on, .val = SWITCH_ON + i };
		if (flag->off)
			*next++ = (struct option){ .name = flag->off, .val = SWITCH_OFF + i };
	}
	for (int i = 0; i < (int)flags->nr_refused; i++)
		*next++ = (struct option){ flags->refused[i].name, optional_argument, NULL,
					   REFUSED + i };
	for (size_t i = 0; i < nr_more; i++)
		*next++ = more[i];
	return all;
}

static _Noreturn void refuse(const struct refused_flag *flag)
{
	if (flag->letter)
		die("option '-%c' or '--%s' is not supported: %s", flag->letter, flag->name,
		    flag->reason);
	die("option '--%s' is not supported: %s", flag->name, flag->reason);
}

bool flags_take(const struct flags *flags, int option, void *settings)
{
	for (int i = 0; i < (int)flags->nr_refused; i++)
		if (option == REFUSED + i || option == flags->refused[i].letter)
			refuse(&flags->refused[i]);

	for (int i = 0; i < (int)flags->nr_switches; i++) {
		const struct flag_switch *flag = &flags->switches[i];
		bool on = option == SWITCH_ON + i || option == flag->on_letter;

		if (on || option == SWITCH_OFF + i || option == flag->off_letter) {
			*(bool *)((char *)settings + flag->field) = on;
			return true;
		}
	}
	return false;
}

void flags_refuse(const struct flags *flags, const char *name)
{
	const struct refused_flag *flag = flags->refused;

	while (strcmp(flag->name, name))
		flag++;
	refuse(flag);
}
