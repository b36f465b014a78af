// SPDX-License-Identifier: LGPL-2.1-or-later
/* Build ids: reading them from ELF files and from the kernel, and writing them for perf. */
#include <dirent.h>
#include <gelf.h>
#include <sys/param.h>

#include "build_id.h"
#include "text.h"

#define NAME_ALIGN 64
#define MISC_BUILD_ID_SIZE (1 << 15) /* the entry's id_size is valid */

/* An entry of the FEATURE_BUILD_ID section. The file's name follows it. */
struct build_id_entry {
	struct perf_event_header header;
	int32_t machine; /* -1 for the host */
	uint8_t id[BUILD_ID_MAX_SIZE];
	uint8_t id_size;
	uint8_t reserved[3];
};

/* Like perf, this keeps only the start of an id that is too long. */
static struct build_id find_id_in_notes(const char *notes, size_t size)
{
	struct build_id id = { 0 };
	uint64_t at = 0;
	Elf32_Nhdr note;

	while (at + sizeof(note) <= size) {
		uint64_t name_at = at + sizeof(note), contents_at;

		memcpy(&note, notes + at, sizeof(note));
		contents_at = name_at + roundup((uint64_t)note.n_namesz, 4);
		if (contents_at + note.n_descsz > size)
			break;
		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(notes + name_at, ELF_NOTE_GNU, note.n_namesz) && note.n_descsz > 1) {
			id.size = MIN(note.n_descsz, BUILD_ID_MAX_SIZE);
			memcpy(id.bytes, notes + contents_at, id.size);
			break;
		}
		at = contents_at + roundup((uint64_t)note.n_descsz, 4);
	}
	return id;
}

/* perf looks in these sections alone, and rejects a file in which it can't find the id again. */
static bool perf_reads_notes_in(const char *section)
{
	return section && (!strcmp(section, ".note.gnu.build-id") || !strcmp(section, ".notes") ||
			   !strcmp(section, ".note"));
}

bool read_elf_identity(int fd, struct elf_identity *identity)
{
	Elf_Scn *section = NULL;
	size_t names;
	bool is_elf;
	Elf *elf;

	*identity = (struct elf_identity){ 0 };
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	is_elf = elf_kind(elf) == ELF_K_ELF;

	while (is_elf && !elf_getshdrstrndx(elf, &names) && (section = elf_nextscn(elf, section))) {
		const Elf_Data *notes;
		GElf_Shdr header;

		if (!gelf_getshdr(section, &header))
			continue;
		identity->has_symbol_table |= header.sh_type == SHT_SYMTAB;
		if (header.sh_type != SHT_NOTE || identity->id.size ||
		    !perf_reads_notes_in(elf_strptr(elf, names, header.sh_name)))
			continue;
		notes = elf_getdata(section, NULL);
		if (notes)
			identity->id = find_id_in_notes(notes->d_buf, notes->d_size);
	}
	elf_end(elf);
	return is_elf;
}

/* sysfs shows the notes of the kernel and of each module with no ELF file around them. */
static struct build_id read_sysfs_id(const char *path)
{
	FILE *in = fopen(path, "re");
	char notes[4096];
	size_t size = 0;

	if (in) {
		size = fread(notes, 1, sizeof(notes), in);
		fclose(in);
	}
	return find_id_in_notes(notes, size);
}

struct build_id kernel_build_id(void)
{
	return read_sysfs_id("/sys/kernel/notes");
}

char *format_build_id(const struct build_id *id, char text[BUILD_ID_TEXT_SIZE])
{
	text[0] = '\0';
	for (unsigned int i = 0; i < id->size; i++)
		sprintf(text + 2 * i, "%02x", id->bytes[i]);
	return text;
}

static void put_entry(FILE *out, uint16_t mode, const char *name, const struct build_id *id)
{
	static const char zeros[NAME_ALIGN];
	size_t length = strlen(name), padding = NAME_ALIGN - length % NAME_ALIGN;
	struct build_id_entry entry = {
		.header = { 0, mode | MISC_BUILD_ID_SIZE, sizeof(entry) + length + padding },
		.machine = -1,
		.id_size = id->size,
	};

	if (!id->size || length >= PATH_MAX)
		return;
	memcpy(entry.id, id->bytes, id->size);
	fwrite(&entry, sizeof(entry), 1, out);
	fputs(name, out);
	fwrite(zeros, 1, padding, out);
}

void put_user_build_id(FILE *out, const char *name, const struct build_id *id)
{
	put_entry(out, PERF_RECORD_MISC_USER, name, id);
}

void put_kernel_build_ids(FILE *out)
{
	struct build_id id = kernel_build_id();
	DIR *modules = opendir("/sys/module");
	const struct dirent *module;

	put_entry(out, PERF_RECORD_MISC_KERNEL, "[kernel.kallsyms]", &id);
	if (!modules)
		return;
	while ((module = readdir(modules))) {
		char text[PATH_MAX];

		snprintf(text, sizeof(text), "/sys/module/%s/notes/.note.gnu.build-id",
			 module->d_name);
		id = read_sysfs_id(text);
		snprintf(text, sizeof(text), "[%s]", module->d_name);
		put_entry(out, PERF_RECORD_MISC_KERNEL, text, &id);
	}
	closedir(modules);
}
