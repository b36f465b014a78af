// SPDX-License-Identifier: LGPL-2.1-or-later
/* The feature sections of a perf.data file, which describe the events, the machine and the command. */
#include <cpuid.h>
#include <stdlib.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>

#include "build_id.h"
#include "sections.h"
#include "topology.h"

struct builder {
	struct blob *features;
	FILE *out;
};

static FILE *begin_feature(struct builder *builder, enum perf_feature number)
{
	if (builder->out)
		blob_close(builder->out);
	builder->out = blob_open(&builder->features[number]);
	return builder->out;
}

static void put_cpu_description(FILE *out)
{
	unsigned int words[13] = { 0 };
	const char *brand = (const char *)words;

	for (unsigned int i = 0; i < 3; i++)
		__get_cpuid(0x80000002 + i, &words[4 * i], &words[4 * i + 1], &words[4 * i + 2],
			    &words[4 * i + 3]);
	put_string(out, brand + strspn(brand, " "));
}

/* perf annotate reads the family and model from this: "GenuineIntel,6,85,4". */
static void put_cpu_signature(FILE *out)
{
	unsigned int vendor[4] = { 0 }, signature, unused, family, model;
	char text[64];

	__cpuid(0, unused, vendor[0], vendor[2], vendor[1]);
	__cpuid(1, signature, unused, unused, unused);
	family = signature >> 8 & 0xf;
	model = signature >> 4 & 0xf;
	if (family >= 6)
		model |= signature >> 12 & 0xf0;
	if (family == 0xf)
		family += signature >> 20 & 0xff;
	snprintf(text, sizeof(text), "%s,%u,%u,%u", (const char *)vendor, family, model,
		 signature & 0xf);
	put_string(out, text);
}

/* /proc has the whole command line as it was typed. Our argv has been changed since. */
static void put_command_line(FILE *out)
{
	FILE *in = fopen("/proc/self/cmdline", "re");
	char *word = NULL;
	size_t room = 0;
	uint32_t nr = 0;

	while (in && getdelim(&word, &room, '\0', in) > 0)
		nr++;
	put_u32(out, nr);
	if (!in)
		return;
	rewind(in);
	while (nr--)
		put_string(out, getdelim(&word, &room, '\0', in) > 0 ? word : "");
	free(word);
	fclose(in);
}

static void add_system(struct builder *builder, const struct perfctr_info *info)
{
	struct utsname system;
	struct sysinfo memory;
	FILE *out;

	uname(&system);
	sysinfo(&memory);
	put_string(begin_feature(builder, FEATURE_HOSTNAME), system.nodename);
	put_string(begin_feature(builder, FEATURE_OSRELEASE), system.release);
	put_string(begin_feature(builder, FEATURE_ARCH), system.machine);
	out = begin_feature(builder, FEATURE_NRCPUS);
	put_u32(out, info->cpus_available);
	put_u32(out, info->cpus_online);
	put_cpu_description(begin_feature(builder, FEATURE_CPUDESC));
	put_cpu_signature(begin_feature(builder, FEATURE_CPUID));
	put_u64(begin_feature(builder, FEATURE_TOTAL_MEM),
		(uint64_t)memory.totalram * memory.mem_unit / 1024);

	put_cpu_topology(begin_feature(builder, FEATURE_CPU_TOPOLOGY), info->cpus_available);
	put_numa_topology(begin_feature(builder, FEATURE_NUMA_TOPOLOGY));
	put_pmu_mappings(begin_feature(builder, FEATURE_PMU_MAPPINGS));
	put_caches(begin_feature(builder, FEATURE_CACHE));
	put_memory_topology(begin_feature(builder, FEATURE_MEM_TOPOLOGY));
	put_hybrid_topology(begin_feature(builder, FEATURE_HYBRID_TOPOLOGY));
}

static void add_times(struct builder *builder, clockid_t clock)
{
	struct timespec resolution;
	FILE *out;

	put_zeros(begin_feature(builder, FEATURE_SAMPLE_TIME), sizeof(struct sample_times));
	clock_getres(clock, &resolution);
	put_u64(begin_feature(builder, FEATURE_CLOCKID),
		resolution.tv_sec * NSEC_PER_SEC + resolution.tv_nsec);

	/* One moment on both clocks, with which perf script shows the time of day. */
	out = begin_feature(builder, FEATURE_CLOCK_DATA);
	put_u32(out, 1); /* the layout's version */
	put_u32(out, clock);
	put_u64(out, clock_now(CLOCK_REALTIME));
	put_u64(out, clock_now(clock));
}

void features_build(struct blob features[NR_FEATURES], const struct perf_description *description)
{
	const struct record_request *request = description->request;
	const struct compression compression = { 0, COMPRESSION_ZSTD, request->compression, 1,
						 COMPRESSION_CHUNK_SIZE };
	struct builder builder = { features, NULL };
	char version[64];

	memset(features, 0, NR_FEATURES * sizeof(*features));
	if (description->kernel_build_ids)
		put_kernel_build_ids(begin_feature(&builder, FEATURE_BUILD_ID));
	snprintf(version, sizeof(version), "perfctr %s", perfctr_version());
	put_string(begin_feature(&builder, FEATURE_VERSION), version);
	put_command_line(begin_feature(&builder, FEATURE_CMDLINE));
	put_event_names(begin_feature(&builder, FEATURE_EVENT_DESC), description);
	put_groups(begin_feature(&builder, FEATURE_GROUP_DESC), description);
	add_system(&builder, description->info);
	add_times(&builder, request->clock);
	if (request->compression)
		fwrite(&compression, sizeof(compression), 1,
		       begin_feature(&builder, FEATURE_COMPRESSED));
	blob_close(builder.out);
}

void features_free(struct blob features[NR_FEATURES])
{
	for (unsigned int i = 0; i < NR_FEATURES; i++)
		free(features[i].bytes);
}
