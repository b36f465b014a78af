// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr list: the events and metrics that have names, on this CPU or on any type of CPU. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cores.h"
#include "json_tree.h"
#include "list.h"
#include "metrics/listing.h"
#include "pmus.h"

static void print_usage(void)
{
	puts("Usage: perfctr list [OPTION...] [PATTERN...]\n"
	     "       perfctr list [OPTION...] metric|metricgroup [PATTERN]\n"
	     "       perfctr list --types\n"
	     "Shows events' names, encodings, counters and descriptions. It needs no module.\n\n"
	     "      --cpu TYPE   the events of this type of CPU instead of this machine's\n"
	     "  -j, --json       write JSON\n"
	     "  -o, --output F   write to the file F\n"
	     "      --raw-dump   the names alone, on one line\n"
	     "      --no-desc    leave out the descriptions\n"
	     "      --unit PMU   the events of one PMU, such as cpu, cpu_atom, msr or imc\n"
	     "      --cputype T  those of a hybrid CPU's core or atom\n"
	     "      --types      show the CPU types and their tables\n\n"
	     "PATTERN is part of a name, words of a description, a glob, an event as -e takes it, or\n"
	     "one of these kinds: generic, software, cache, mem, topdown, vendor, tool, pmu.\n"
	     "'perfctr import' adds the vendor's events and metrics.");
}

static void print_types(void)
{
	const char *type;

	for (unsigned int i = 0; (type = perfctr_cpu_type_name(i)); i++) {
		for (unsigned int core = 0; core < PERFCTR_MAX_CORE_TYPES; core++) {
			if (!perfctr_event_table(type, core, 0))
				continue;
			printf("%-24s", core ? "" : type);
			if (is_hybrid(type))
				printf("%s: ", core_pmu_name(true, core));
			print_table_chain(type, core);
			putchar('\n');
		}
	}
}

static const struct metric_view {
	const char *word, *plural;
	unsigned int (*show)(const char *cpu_type, const struct pattern *pattern,
			     struct json_object *json, bool descriptions);
} metric_views[] = {
	{ "metric", "metrics", list_metrics },
	{ "metricgroup", "metricgroups", list_metric_groups },
};

static const struct metric_view *metric_view_named(const char *typed)
{
	const struct metric_view *found = NULL;
	struct pattern word;

	pattern_make(&word, typed);
	for (size_t i = 0; i < ARRAY_SIZE(metric_views); i++)
		if (!strcasecmp(word.text, metric_views[i].word) ||
		    !strcasecmp(word.text, metric_views[i].plural))
			found = &metric_views[i];
	pattern_free(&word);
	return found;
}

/* Refuses the kinds of perf's that perfctr lacks, which would else be searched for as words. */
static void check_word(const char *word)
{
	if (!strcasecmp(word, "tracepoint") || !strcasecmp(word, "sdt"))
		die("'list %s' is not supported: perfctr counts no tracepoints or probes", word);
}

/* Each word is a pattern, but one that follows "metric" or "metricgroup" is a pattern for those. */
static void show_words(const struct list_options *options, char **words, struct json_object *root)
{
	if (!*words)
		list_events(options, NULL, root);
	while (*words) {
		const struct metric_view *view = metric_view_named(*words);
		const char *typed;
		struct pattern pattern;

		words += !!view;
		typed = view && (!*words || metric_view_named(*words)) ? NULL : *words++;
		pattern_make(&pattern, typed ?: "");
		check_word(pattern.text);
		if (!view)
			list_events(options, &pattern, root);
		else if (!view->show(choose_cpu_type(options->cpu_type), typed ? &pattern : NULL,
				     root ? add_array(root, view->plural) : NULL,
				     !options->no_descriptions))
			die("no %s matches '%s'", view->word, pattern.text);
		pattern_free(&pattern);
	}
}

/* Prints the name and the alias of everything in the tree's arrays that can be counted. */
static void print_names(struct json_object *root)
{
	json_object_object_foreach(root, key, array) {
		for (size_t i = 0; strcmp(key, "cpu_type") && i < json_object_array_length(array);
		     i++) {
			struct json_object *entry = json_object_array_get_idx(array, i);
			struct json_object *supported = json_object_object_get(entry, "supported");
			struct json_object *alias = json_object_object_get(entry, "alias");

			if (supported && !json_object_get_boolean(supported))
				continue;
			printf("%s ",
			       json_object_get_string(json_object_object_get(entry, "name")));
			if (alias)
				printf("%s ", json_object_get_string(alias));
		}
	}
	putchar('\n');
}

struct request {
	struct list_options options;
	const char *output;
	bool json, names_only, types;
};

static void show_list(const struct request *request, char **words)
{
	bool as_tree = request->json || request->names_only;
	struct json_object *root = as_tree ? must(json_object_new_object()) : NULL;

	if (root)
		add_text(root, "cpu_type", choose_cpu_type(request->options.cpu_type));
	show_words(&request->options, words, root);
	if (request->json)
		puts(must((void *)json_object_to_json_string_ext(
			root, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_NOSLASHESCAPE)));
	else if (root)
		print_names(root);
	json_object_put(root);
}

static void show(const struct request *request, char **words)
{
	if (request->types)
		print_types();
	else
		show_list(request, words);
}

/* The list is made in memory first, so that a wrong pattern leaves the file as it was. */
static void show_in_file(const struct request *request, char **words)
{
	int memory = memfd_create("list", MFD_CLOEXEC), terminal = dup(STDOUT_FILENO);
	size_t length;
	FILE *file;
	char *text;

	if (dup2(memory, STDOUT_FILENO) < 0)
		die_errno("cannot make the list");
	show(request, words);
	if (fflush(stdout) || ferror(stdout))
		die_errno("cannot make the list");
	length = lseek(memory, 0, SEEK_CUR);
	text = must(malloc(length + 1));
	if (pread(memory, text, length, 0) != (ssize_t)length)
		die_errno("cannot make the list");
	dup2(terminal, STDOUT_FILENO);

	file = fopen(request->output, "we");
	if (!file || fwrite(text, 1, length, file) != length || fclose(file))
		die_errno("cannot write to %s", request->output);
	free(text);
}

enum {
	OPT_CPU = 256,
	OPT_CPUTYPE,
	OPT_NO_DESC,
	OPT_NO_EFFECT,
	OPT_RAW_DUMP,
	OPT_TYPES,
	OPT_UNIT,
};

static bool take_option(struct request *request, int option)
{
	switch (option) {
	case 'd':
	case 'v':
	case OPT_NO_DESC:
		request->options.no_descriptions = option == OPT_NO_DESC;
		return true;
	case 'h':
		print_usage();
		exit(EXIT_SUCCESS);
	case 'j':
		request->json = true;
		return true;
	case 'o':
		request->output = optarg;
		return true;
	case OPT_CPU:
		request->options.cpu_type = optarg;
		return true;
	case OPT_CPUTYPE:
		request->options.unit = is_core_pmu(optarg) ? optarg :
							      format_text("cpu_%s", optarg);
		return true;
	case OPT_RAW_DUMP:
		request->names_only = true;
		return true;
	case OPT_TYPES:
		request->types = true;
		return true;
	case OPT_UNIT:
		request->options.unit = optarg;
		return true;
	default:
		return option == OPT_NO_EFFECT;
	}
}

int cmd_list(int argc, char **argv)
{
	static const struct option options[] = {
		{ "cpu", required_argument, NULL, OPT_CPU },
		{ "cputype", required_argument, NULL, OPT_CPUTYPE },
		{ "desc", no_argument, NULL, 'd' },
		{ "help", no_argument, NULL, 'h' },
		{ "json", no_argument, NULL, 'j' },
		{ "long-desc", no_argument, NULL, 'v' },
		{ "no-desc", no_argument, NULL, OPT_NO_DESC },
		{ "output", required_argument, NULL, 'o' },
		{ "raw-dump", no_argument, NULL, OPT_RAW_DUMP },
		{ "types", no_argument, NULL, OPT_TYPES },
		{ "unit", required_argument, NULL, OPT_UNIT },
		/* The list always has the encodings and the deprecated names. */
		{ "debug", no_argument, NULL, OPT_NO_EFFECT },
		{ "deprecated", no_argument, NULL, OPT_NO_EFFECT },
		{ "details", no_argument, NULL, OPT_NO_EFFECT },
		{},
	};
	struct request request = {};
	int option;

	while ((option = getopt_long(argc, argv, "dhjo:v", options, NULL)) != -1)
		if (!take_option(&request, option))
			bad_usage(argv[0]);
	if (request.types && (request.options.cpu_type || request.options.unit || request.json ||
			      request.names_only || optind < argc)) {
		warnx("--types takes no other argument");
		bad_usage(argv[0]);
	}
	if (request.output)
		show_in_file(&request, argv + optind);
	else
		show(&request, argv + optind);
	return 0;
}
