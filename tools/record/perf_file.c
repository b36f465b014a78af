// SPDX-License-Identifier: LGPL-2.1-or-later
/* Gathers a recording's records, compresses them if asked, and hands them to their container. */
#include <stdlib.h>
#include <sys/param.h>
#include <zstd.h>

#include "perf_file.h"

#define BUFFER_SIZE (256 * 1024)

/* So many bytes fit one compressed record, even if they don't shrink at all. */
#define CHUNK_SIZE (60 * 1024)

struct compressed_record {
	struct perf_event_header header;
	char bytes[UINT16_MAX - sizeof(struct perf_event_header)];
};

struct perf_file {
	struct container *container;
	uint64_t samples_appended, samples_written;
	struct sample_times times;

	/* One zstd stream runs through all the compressed records. It is flushed at the end of each. */
	ZSTD_CCtx *zstd;
	uint64_t raw_bytes, compressed_bytes;
	struct compressed_record compressed;

	size_t used;
	char buffer[BUFFER_SIZE] __attribute__((aligned(8)));
};

static uint64_t count_samples(const char *records, size_t size)
{
	const struct perf_event_header *record;
	uint64_t nr = 0;

	for (size_t offset = 0; offset < size; offset += record->size) {
		record = (const void *)(records + offset);
		nr += record->type == PERF_RECORD_SAMPLE;
	}
	return nr;
}

/* Returns false if the chunk found no room. */
static bool put_chunk(struct perf_file *file, const char *bytes, size_t size)
{
	struct compressed_record *record = &file->compressed;
	ZSTD_outBuffer out = { record->bytes, sizeof(record->bytes), 0 };
	ZSTD_inBuffer in = { bytes, size, 0 };
	size_t ret = ZSTD_compressStream2(file->zstd, &out, &in, ZSTD_e_flush);

	if (ret)
		die("cannot compress the recording: %s", ZSTD_getErrorName(ret));
	record->header = (struct perf_event_header){ PERF_RECORD_COMPRESSED, 0,
						     sizeof(record->header) + out.pos };
	file->raw_bytes += size;
	file->compressed_bytes += record->header.size;
	return file->container->ops->put(file->container, (const char *)record,
					 record->header.size);
}

/* perf joins a record that is split between two chunks. */
static size_t put_compressed(struct perf_file *file)
{
	size_t done = 0;

	while (done < file->used) {
		size_t size = MIN(file->used - done, CHUNK_SIZE);

		if (!put_chunk(file, file->buffer + done, size))
			return whole_records(file->buffer, done);
		done += size;
	}
	return done;
}

static void empty_buffer(struct perf_file *file)
{
	struct container *container = file->container;
	size_t kept;

	if (!file->used)
		return;
	kept = file->zstd ? put_compressed(file) :
			    container->ops->put(container, file->buffer, file->used);
	file->samples_written += count_samples(file->buffer, kept);
	file->used = 0;
}

bool perf_file_flush(struct perf_file *file)
{
	struct container *container = file->container;
	uint32_t ratio = 0;

	empty_buffer(file);
	if (file->compressed_bytes)
		ratio = (file->raw_bytes + file->compressed_bytes / 2) / file->compressed_bytes;
	if (container->ops->commit)
		container->ops->commit(container, &file->times, ratio);
	return !container->failed;
}

static void note_sample(struct perf_file *file, uint64_t time)
{
	if (!file->samples_appended++ || time < file->times.first)
		file->times.first = time;
	file->times.last = MAX(file->times.last, time);
}

void perf_file_append(struct perf_file *file, const struct perf_event_header *record)
{
	if (file->used + record->size > BUFFER_SIZE)
		empty_buffer(file);
	if (record->type == PERF_RECORD_SAMPLE)
		note_sample(file, record_time(record));
	if (file->container->failed)
		return;
	memcpy(file->buffer + file->used, record, record->size);
	file->used += record->size;
}

void perf_file_put_build_ids(struct perf_file *file, const struct blob *ids)
{
	if (perf_file_flush(file) && ids->size && file->container->ops->put_build_ids)
		file->container->ops->put_build_ids(file->container, ids);
}

struct perf_file *perf_file_start(const struct destination *output,
				  const struct perf_description *description)
{
	static const struct perf_event_header first = { PERF_RECORD_FINISHED_ROUND, 0,
							sizeof(first) };
	struct perf_file *file = must(calloc(1, sizeof(*file)));
	int level = description->request->compression;

	file->container = output->is_stream ? pipe_container_new(output, description) :
					      file_container_new(output, description);
	if (level) {
		file->zstd = must(ZSTD_createCCtx());
		ZSTD_CCtx_setParameter(file->zstd, ZSTD_c_compressionLevel, level);
	}
	/* perf takes a file with no records at all for a damaged one. */
	perf_file_append(file, &first);
	return file;
}

uint64_t perf_file_size(const struct perf_file *file)
{
	return file->container->size + (file->zstd ? 0 : file->used);
}

uint64_t perf_file_samples(const struct perf_file *file)
{
	return file->samples_written;
}

uint64_t perf_file_dropped(const struct perf_file *file)
{
	return file->samples_appended - file->samples_written;
}

void perf_file_free(struct perf_file *file)
{
	ZSTD_freeCCtx(file->zstd);
	free(file->container);
	free(file);
}
