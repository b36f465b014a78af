// SPDX-License-Identifier: LGPL-2.1-or-later
/* What /proc/kallsyms says. */
#include <stdio.h>
#include <stdlib.h>

#include "kernel_symbols.h"

bool find_kernel_text(uint64_t *start, uint64_t *end)
{
	FILE *in = fopen("/proc/kallsyms", "re");
	char line[1024], *rest;

	*start = 0;
	*end = 0;
	if (!in)
		return false;
	while (!*end && fgets(line, sizeof(line), in)) {
		uint64_t address = strtoull(line, &rest, 16);

		if (!strcasecmp(rest, " T _text\n")) {
			*start = address;
			if (!address)
				break;
		} else if (!strcasecmp(rest, " T _etext\n")) {
			*end = address;
		}
	}
	fclose(in);
	return *start && *end;
}

static int compare_addresses(const void *left, const void *right)
{
	const struct kernel_symbol *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

/* The line is "ADDRESS TYPE NAME\t[OWNER]". */
static struct kernel_symbol parse_symbol(char *line)
{
	struct kernel_symbol symbol;
	char *rest;

	line[strcspn(line, "\n")] = '\0';
	symbol.address = strtoull(line, &rest, 16);
	symbol.is_code = strchr("tTwW", rest[1]);
	rest = must(strdup(rest + strlen(" t ")));
	symbol.name = strsep(&rest, "\t");
	symbol.owner = rest;
	return symbol;
}

struct kernel_symbols kernel_symbols_read(void)
{
	FILE *in = fopen("/proc/kallsyms", "re");
	struct kernel_symbols symbols = { 0 };
	size_t room = 0;
	char line[1024];

	if (!in)
		return symbols;
	while (fgets(line, sizeof(line), in)) {
		if (!strchr(line, '\t'))
			continue;
		if (symbols.nr == room) {
			room = 2 * room + 1;
			symbols.symbol =
				must(reallocarray(symbols.symbol, room, sizeof(*symbols.symbol)));
		}
		symbols.symbol[symbols.nr++] = parse_symbol(line);
	}
	fclose(in);
	if (symbols.nr)
		qsort(symbols.symbol, symbols.nr, sizeof(*symbols.symbol), compare_addresses);
	return symbols;
}

const struct kernel_symbol *kernel_symbol_at(const struct kernel_symbols *symbols, uint64_t address)
{
	const struct kernel_symbol key = { .address = address };

	if (!symbols->nr)
		return NULL;
	return bsearch(&key, symbols->symbol, symbols->nr, sizeof(key), compare_addresses);
}

void kernel_symbols_free(struct kernel_symbols *symbols)
{
	while (symbols->nr)
		free(symbols->symbol[--symbols->nr].name);
	free(symbols->symbol);
	symbols->symbol = NULL;
}

void send_kernel_symbol(const struct record_sink *sink, uint16_t type, uint64_t address,
			uint32_t length, const char *name, uint64_t time)
{
	const struct {
		struct perf_event_header header;
		uint64_t address;
		uint32_t length;
		uint16_t type, flags;
	} fields = {
		.header.type = PERF_RECORD_KSYMBOL,
		.address = address,
		.length = length,
		.type = type,
		.flags = name ? 0 : PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER,
	};

	send_named_record(sink, &fields, sizeof(fields), name ?: "gone", time);
}
