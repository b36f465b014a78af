// SPDX-License-Identifier: GPL-2.0
/*
 * A region's begin and end, with PAPI's high-level pair in the place of perf's. Both libraries take
 * their settings from the environment, once, and report at exit. So each side has its own process.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench.h"
#include "regions/perfctr_regions.h"

#ifdef HAVE_PAPI
#include <papi.h>

#define CHECK_INSTRUCTIONS 10000000

static bool uses_papi;

static void papi_pair(void)
{
	PAPI_hl_region_begin("solve");
	PAPI_hl_region_end("solve");
}

static void our_pair(void)
{
	perfctr_region_begin("solve");
	perfctr_region_end("solve");
}

static void begin(const char *name)
{
	if (uses_papi)
		require(PAPI_hl_region_begin(name) == PAPI_OK, "PAPI_hl_region_begin failed");
	else
		perfctr_region_begin(name);
}

static void end(const char *name)
{
	if (uses_papi)
		require(PAPI_hl_region_end(name) == PAPI_OK, "PAPI_hl_region_end failed");
	else
		perfctr_region_end(name);
}

int run_region_worker(char **words)
{
	bool nested = !strcmp(words[1], "nested");
	struct cost cost;

	uses_papi = !strcmp(words[0], perf_side.name);
	meter_init(!strcmp(words[2], "cycles"));
	begin("check");
	spin(CHECK_INSTRUCTIONS);
	end("check");

	if (nested)
		begin("outer");
	cost = measure(uses_papi ? papi_pair : our_pair);
	if (nested)
		end("outer");
	printf("%f %f %f\n", cost.work, cost.wrmsr, cost.rdmsr);
	return 0;
}

/* The first number after `label` in the output of a shell's command, which gets `folder` as $0. */
static double find_number(const char *script, const char *folder, const char *label)
{
	FILE *output = run_tool(WORDS("sh", "-c", script, folder), 0);
	char line[256], *found = NULL;

	rewind(output);
	while (!found && fgets(line, sizeof(line), output))
		found = strstr(line, label);
	fclose(output);
	require(found, "the report has no %s", label);
	return atof(found + strlen(label));
}

static void require_reported(const struct side *side, const char *folder)
{
	const char *papi = "cat $0/papi_hl_output/*", *ours = "perfctr regions report -x, $0";
	double counted, pairs;

	if (side == &perf_side) {
		counted = find_number(papi, folder, "\"perf::INSTRUCTIONS\":\"");
		pairs = find_number("echo n=$(cat $0/papi_hl_output/* | grep -c solve)", folder,
				    "n=");
	} else {
		counted = find_number(ours, folder, "check,instructions:u,inclusive,1,");
		pairs = find_number(ours, folder, "solve,calls,,1,");
	}
	require(counted >= CHECK_INSTRUCTIONS && counted < CHECK_INSTRUCTIONS * 1.1 &&
			pairs == RUNS,
		"%s reported %.0f instructions and %.0f pairs", side->name, counted, pairs);
}

static struct cost measure_regions(const struct side *side, const char *place)
{
	char folder[] = "/tmp/perfctr-bench.XXXXXX", *self = realpath("/proc/self/exe", NULL);
	const char *variable = side == &perf_side ? "PAPI_OUTPUT_DIRECTORY" : "PERFCTR_REGIONS_DIR";
	const char *events = side == &perf_side ? "PAPI_EVENTS=" USUAL_PAPI_NAMES :
						  "PERFCTR_REGIONS_EVENTS=" USUAL_NAMES;
	struct cost cost;
	char setting[64];
	FILE *output;

	require(self && mkdtemp(folder), "cannot make a folder");
	snprintf(setting, sizeof(setting), "%s=%s", variable, folder);
	output = run_tool(WORDS("env", setting, events, self, "--region-worker", side->name, place,
				meter_counts_instructions() ? "instructions" : "cycles"),
			  0);
	rewind(output);
	require(fscanf(output, "%lf %lf %lf", &cost.work, &cost.wrmsr, &cost.rdmsr) == 3,
		"%s's regions gave no figure", side->name);
	fclose(output);
	require_reported(side, folder);
	fclose(run_tool(WORDS("rm", "-r", folder), 0));
	free(self);
	return cost;
}

static struct cost measure_if_papi_counts(const struct side *side, const char *place)
{
	const char *lack = side == &perf_side ? what_papi_lacks() : NULL;

	return lack ? skipped(lack) : measure_regions(side, place);
}
#else
int run_region_worker(char **words __attribute__((unused)))
{
	errx(2, "built without libpapi-dev");
}

static struct cost measure_if_papi_counts(const struct side *side __attribute__((unused)),
					  const char *place __attribute__((unused)))
{
	return left_out("built without libpapi-dev");
}
#endif

struct cost row_region(const struct side *side)
{
	return measure_if_papi_counts(side, "outermost");
}

struct cost row_region_nested(const struct side *side)
{
	return measure_if_papi_counts(side, "nested");
}
