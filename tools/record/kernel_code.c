// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * perf looks up the functions of a module only if it knows the module from the start of the file. So
 * for a module that is loaded later, the file gets a record for each function.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "kernel_code.h"
#include "kernel_symbols.h"

struct module {
	uint64_t start, end;
	char name[72];
	bool is_live; /* it has finished its initialisation */

	/* Where the records of its functions start. NULL if one record covers the whole module. */
	uint64_t *functions;
	size_t nr_functions;
};

struct modules {
	struct module *module; /* by address */
	size_t nr;
};

struct kernel_code {
	uint64_t text_start, text_end;
	clockid_t clock;
	struct modules known; /* to the file */
	uint64_t known_since;
};

static int compare_starts(const void *left, const void *right)
{
	const struct module *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

static void add_module(struct modules *modules, const char *line)
{
	struct module module = { 0 };
	char name[64], state[16];
	uint64_t size;

	if (sscanf(line, "%63s %" SCNu64 " %*s %*s %15s %" SCNx64, name, &size, state,
		   &module.start) != 4 ||
	    !module.start)
		return;
	snprintf(module.name, sizeof(module.name), "[%s]", name);
	module.end = module.start + size;
	module.is_live = !strcmp(state, "Live");
	modules->module = must(reallocarray(modules->module, modules->nr + 1, sizeof(module)));
	modules->module[modules->nr++] = module;
}

static struct modules read_modules(void)
{
	FILE *in = fopen("/proc/modules", "re");
	struct modules modules = { 0 };
	char *line = NULL;
	size_t room = 0;

	if (!in)
		return modules;
	while (getline(&line, &room, in) > 0)
		add_module(&modules, line);
	free(line);
	fclose(in);
	if (modules.nr)
		qsort(modules.module, modules.nr, sizeof(*modules.module), compare_starts);
	/* The size includes data, which since Linux 6.4 lies apart from the code. */
	for (size_t i = 0; i + 1 < modules.nr; i++)
		modules.module[i].end = MIN(modules.module[i].end, modules.module[i + 1].start);
	return modules;
}

static void free_modules(struct modules *modules)
{
	while (modules->nr)
		free(modules->module[--modules->nr].functions);
	free(modules->module);
}

static struct module *find_module(const struct modules *modules, const struct module *wanted)
{
	struct module *found = modules->nr ? bsearch(wanted, modules->module, modules->nr,
						     sizeof(*wanted), compare_starts) :
					     NULL;

	return found && !strcmp(found->name, wanted->name) ? found : NULL;
}

static void send_range(const struct record_sink *sink, uint64_t start, uint64_t end,
		       uint64_t offset, const char *name, uint64_t time)
{
	const struct mapping_record fields = {
		.header = { PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL, 0 },
		.pid = -1,
		.start = start,
		.length = end - start,
		.offset = offset,
	};

	send_named_record(sink, &fields, offsetof(struct mapping_record, major), name, time);
}

void kernel_code_describe(struct kernel_code *code, const struct record_sink *sink)
{
	free_modules(&code->known);
	code->known_since = clock_now(code->clock);
	code->known = read_modules();

	/* The offset holds the address of _text in this boot, from which perf undoes KASLR. */
	send_range(sink, code->text_start, code->text_end, code->text_start,
		   "[kernel.kallsyms]_text", 0);
	for (size_t i = 0; i < code->known.nr; i++) {
		const struct module *module = &code->known.module[i];

		send_range(sink, module->start, module->end, 0, module->name, 0);
	}
}

/* /proc/kallsyms may still list the code of a module's initialisation, which has been freed. */
static bool is_function_of(const struct kernel_symbol *symbol, const struct module *module)
{
	return symbol->is_code && symbol->address >= module->start &&
	       symbol->address < module->end && !strcmp(symbol->owner, module->name);
}

/* A function ends where the next begins. The last one is taken to end with its page. */
static uint64_t end_of_function(const struct kernel_symbols *symbols, size_t index,
				const struct module *module)
{
	for (size_t i = index + 1; i < symbols->nr && symbols->symbol[i].address < module->end; i++)
		if (is_function_of(&symbols->symbol[i], module))
			return symbols->symbol[i].address;
	return roundup(symbols->symbol[index].address + 1, getpagesize());
}

static void send_functions(struct module *module, const struct kernel_symbols *symbols,
			   const struct record_sink *sink, uint64_t time)
{
	module->functions = must(calloc(symbols->nr + 1, sizeof(*module->functions)));
	for (size_t i = 0; i < symbols->nr; i++) {
		const struct kernel_symbol *symbol = &symbols->symbol[i];
		uint64_t end;
		char *name;

		if (!is_function_of(symbol, module))
			continue;
		end = end_of_function(symbols, i, module);
		if (end == symbol->address)
			continue;
		name = format_text("%s %s", symbol->name, module->name);
		send_kernel_symbol(sink, PERF_RECORD_KSYMBOL_TYPE_UNKNOWN, symbol->address,
				   end - symbol->address, name, time);
		module->functions[module->nr_functions++] = symbol->address;
		free(name);
	}
}

static void withdraw_module(const struct module *module, const struct record_sink *sink,
			    uint64_t time)
{
	if (!module->functions)
		send_kernel_symbol(sink, PERF_RECORD_KSYMBOL_TYPE_UNKNOWN, module->start, 0, NULL,
				   time);
	for (size_t i = 0; i < module->nr_functions; i++)
		send_kernel_symbol(sink, PERF_RECORD_KSYMBOL_TYPE_UNKNOWN, module->functions[i], 0,
				   NULL, time);
}

/* A module's record may reach beyond its code, and perf would put a newer module's names into it. */
static void shorten_module(struct module *module, uint64_t end, const struct record_sink *sink,
			   uint64_t time)
{
	if (module->functions || module->end <= end)
		return;
	module->end = end;
	withdraw_module(module, sink, time);
	send_range(sink, module->start, end, 0, module->name, time);
}

/* Whether a module that `others` lacks has part of its place. */
static bool has_rival(const struct module *module, const struct modules *rivals,
		      const struct modules *others)
{
	for (size_t i = 0; i < rivals->nr; i++) {
		const struct module *rival = &rivals->module[i];

		if (rival->start < module->end && module->start < rival->end &&
		    !find_module(others, rival))
			return true;
	}
	return false;
}

/*
 * A module came or went at some time since the last look. If one took the place of another, nobody
 * knows whose the samples in between are, and they get no name.
 */
void kernel_code_update(struct kernel_code *code, const struct record_sink *sink)
{
	uint64_t before = code->known_since, now = clock_now(code->clock);
	struct modules loaded = read_modules(), next = { 0 };
	struct kernel_symbols symbols = { 0 };

	for (size_t i = 0; i < code->known.nr; i++) {
		const struct module *module = &code->known.module[i];

		if (!find_module(&loaded, module))
			withdraw_module(module, sink,
					has_rival(module, &loaded, &code->known) ? before : now);
	}
	next.module = must(calloc(loaded.nr + 1, sizeof(*next.module)));
	for (size_t i = 0; i < loaded.nr; i++) {
		struct module module = loaded.module[i],
			      *known = find_module(&code->known, &module);

		if (known) {
			shorten_module(known, module.end, sink, before);
			next.module[next.nr++] = *known;
			known->functions = NULL;
		} else if (module.is_live) {
			symbols = symbols.nr ? symbols : kernel_symbols_read();
			send_functions(&module, &symbols, sink,
				       has_rival(&module, &code->known, &loaded) ? now : before);
			next.module[next.nr++] = module;
		}
	}
	kernel_symbols_free(&symbols);
	free_modules(&loaded);
	free_modules(&code->known);
	code->known = next;
	code->known_since = now;
}

struct kernel_code *kernel_code_new(clockid_t clock)
{
	struct kernel_code *code = must(calloc(1, sizeof(*code)));

	code->clock = clock;
	if (find_kernel_text(&code->text_start, &code->text_end))
		return code;
	free(code);
	return NULL;
}

void kernel_code_free(struct kernel_code *code)
{
	if (code)
		free_modules(&code->known);
	free(code);
}
