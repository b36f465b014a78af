// SPDX-License-Identifier: LGPL-2.1-or-later
/* The command line of `perfctr regions` and `perfctr regions report`. */
#include <stdio.h>
#include <string.h>

#include "options.h"
#include "regions/environment.h"

#define LETTERS "d:e:hjM:o:x:"
#define PER_PROCESS 256

static void print_usage(void)
{
	fputs("Usage: perfctr regions [OPTION...] [--] COMMAND [ARGUMENT...]\n"
	      "       perfctr regions report [OPTION...] DIR|FILE...\n\n"
	      "Counts the regions that a program marks with perfctr_region_begin() and\n"
	      "perfctr_region_end(). 'report' merges the files that its processes have written.\n\n"
	      "What to count:\n"
	      "  -e, --event LIST        events (" REGIONS_DEFAULT_EVENTS ")\n"
	      "  -M, --metrics LIST      metrics; a report computes them from the files' events\n"
	      "  -d, --dir DIR           keep each process's file in DIR, for a report\n\n"
	      "Output:\n"
	      "      --per-process       compare whole processes, not threads\n"
	      "  -x, --field-separator S CSV\n"
	      "  -j, --json              JSON, an object a line\n"
	      "  -o, --output FILE       in place of standard error, or a report's standard output\n\n"
	      "Without this command, as in a batch job, set " REGIONS_DIR_VARIABLE
	      " or\n" REGIONS_EVENTS_VARIABLE ". They are also the defaults of -d and -e.\n",
	      stdout);
}

static const char *parse_separator(const char *text)
{
	if (!*text || strpbrk(text, "\"\r\n"))
		die("-x takes a separator, such as a comma, with no quote or newline in it");
	return strcmp(text, "\\t") ? text : "\t";
}

static bool parse_words(struct regions_options *options, int argc, char **argv, const char *letters)
{
	static const struct option names[] = {
		{ "dir", required_argument, NULL, 'd' },
		{ "event", required_argument, NULL, 'e' },
		{ "field-separator", required_argument, NULL, 'x' },
		{ "help", no_argument, NULL, 'h' },
		{ "json", no_argument, NULL, 'j' },
		{ "metrics", required_argument, NULL, 'M' },
		{ "output", required_argument, NULL, 'o' },
		{ "per-process", no_argument, NULL, PER_PROCESS },
		{},
	};

	for (optind = 0;;) {
		switch (getopt_long(argc, argv, letters, names, NULL)) {
		case -1:
			options->operands = argv + optind;
			return true;
		case 'd':
			options->folder = optarg;
			break;
		case 'e':
			list_append(&options->events, optarg);
			break;
		case 'h':
			print_usage();
			return false;
		case 'j':
			options->json = true;
			break;
		case 'M':
			list_append(&options->metrics, optarg);
			break;
		case 'o':
			options->output = optarg;
			break;
		case 'x':
			options->separator = parse_separator(optarg);
			break;
		case PER_PROCESS:
			options->per_process = true;
			break;
		default:
			bad_usage(argv[0]);
		}
	}
}

static const char *find_fault(const struct regions_options *options)
{
	if (options->json && options->separator)
		return "give -x or -j, not both";
	if (options->report && (options->events || options->folder))
		return "-e and -d are for running a command; a report shows the events of its files";
	if (*options->operands)
		return NULL;
	return options->report ? "a report needs a folder" : "regions needs a command to run";
}

bool regions_parse_options(struct regions_options *options, int argc, char **argv)
{
	char **word;

	*options = (struct regions_options){};
	if (!parse_words(options, argc, argv, "+" LETTERS))
		return false;

	/* After "--", the word is the name of a program. */
	word = options->operands;
	options->report = *word && !strcmp(*word, "report") && strcmp(word[-1], "--");
	if (options->report) {
		*word = argv[0];
		if (!parse_words(options, argc - (word - argv), word, LETTERS))
			return false;
	}
	if (find_fault(options)) {
		warnx("%s", find_fault(options));
		bad_usage(argv[0]);
	}
	return true;
}
